//! A device's image formats as text: channel orders across, and data types down.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::Param;
use crate::catalog::images::*;
use crate::snapshot::{Subject, Value};

const LEGEND: &str = "r: read, w: write, b: both in one kernel";
pub const TYPES_LABEL: &str = "Images:";
pub const COUNT_LABEL: &str = "Formats:";
const LINE_WIDTH: usize = 100;
/// The indentation, and the longest name of a data type.
const FIRST_COLUMN: usize = 30;

/// For each format, the letters of its kinds of access, as in `rw-`.
type Matrix = BTreeMap<ImageFormat, [char; 3]>;

/// Image types with the same formats share a matrix. `None` if no list is known.
pub fn cell(device: Subject) -> Option<String> {
    LISTS.iter().find_map(|list| device.value(list))?;
    let mut groups = Vec::<(Matrix, Vec<&str>)>::new();
    for (name, lists) in IMAGE_TYPES.into_iter().zip(LISTS.chunks(ACCESSES.len())) {
        let matrix = matrix(device, lists);
        match groups.iter_mut().find(|(other, _)| *other == matrix) {
            Some((_, names)) => names.push(name),
            None if matrix.is_empty() => {}
            None => groups.push((matrix, vec![name])),
        }
    }
    let mut text = String::from(if groups.is_empty() { "" } else { LEGEND });
    for (matrix, names) in groups {
        text += &format!("\n      {TYPES_LABEL} {}", names.join(", "));
        text.extend(bands(&matrix).iter().map(|orders| band(&matrix, orders)));
    }
    Some(text)
}

fn matrix(device: Subject, lists: &[&Param]) -> Matrix {
    let mut matrix = Matrix::new();
    for (access, list) in lists.iter().enumerate() {
        let Some(Value::Texts(formats)) = device.value(list) else { continue };
        for format in formats.iter().filter_map(|format| ImageFormat::parse(format)) {
            matrix.entry(format).or_insert(['-'; 3])[access] = ACCESSES[access];
        }
    }
    matrix
}

fn column_width(order: u32) -> usize {
    1 + order_name(order).len().max(ACCESSES.len())
}

/// The channel orders, in runs that fit on a line.
fn bands(matrix: &Matrix) -> Vec<Vec<u32>> {
    let (mut bands, mut room) = (Vec::<Vec<u32>>::new(), 0);
    for order in BTreeSet::from_iter(matrix.keys().map(|format| format.order)) {
        match bands.last_mut() {
            Some(band) if column_width(order) <= room => band.push(order),
            _ => {
                bands.push(vec![order]);
                room = LINE_WIDTH - FIRST_COLUMN;
            }
        }
        room -= column_width(order);
    }
    bands
}

/// Its corner has the count of the whole matrix.
fn band(matrix: &Matrix, orders: &[u32]) -> String {
    let line = |label: String, cell: &dyn Fn(u32) -> String| {
        let cells = orders.iter().map(|&order| format!("{:<1$}", cell(order), column_width(order)));
        let line =
            format!("{:<FIRST_COLUMN$} {}", format!("        {label}"), String::from_iter(cells));
        format!("\n{}", line.trim_end())
    };
    let first = ImageFormat { order: orders[0], data_type: 0 };
    let own = matrix.range(first..).take_while(|(format, _)| orders.contains(&format.order));
    let rows = BTreeSet::from_iter(own.map(|(format, _)| format.data_type)).into_iter();
    let rows = rows.map(|data_type| {
        let letters = |order| matrix.get(&ImageFormat { order, data_type });
        line(data_type_name(data_type), &|order| {
            letters(order).map_or(".".into(), String::from_iter)
        })
    });
    line(format!("{COUNT_LABEL} {}", matrix.len()), &order_name) + &String::from_iter(rows)
}
