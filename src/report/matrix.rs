//! A device's image formats as text: channel orders across, and data types down.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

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
    if LISTS.iter().all(|list| device.value(list).is_none()) {
        return None;
    }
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
        for orders in bands(&matrix) {
            text += &band(&matrix, &orders);
        }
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
    for order in matrix.keys().map(|format| format.order).dedup() {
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
    let mut text = band_line(&format!("{COUNT_LABEL} {}", matrix.len()), orders, order_name);
    let first = ImageFormat { order: orders[0], data_type: 0 };
    let own = matrix.range(first..).take_while(|(format, _)| orders.contains(&format.order));
    let data_types: BTreeSet<u32> = own.map(|(format, _)| format.data_type).collect();
    for data_type in data_types {
        text += &band_line(&data_type_name(data_type), orders, |order| {
            match matrix.get(&ImageFormat { order, data_type }) {
                Some(letters) => letters.iter().collect(),
                None => ".".into(),
            }
        });
    }
    text
}

fn band_line(label: &str, orders: &[u32], cell: impl Fn(u32) -> String) -> String {
    let mut line = format!("\n{:<FIRST_COLUMN$} ", format!("        {label}"));
    for &order in orders {
        line += &format!("{:<1$}", cell(order), column_width(order));
    }
    line.trim_end().into()
}
