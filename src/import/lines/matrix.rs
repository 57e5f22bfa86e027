//! Lists of image formats from their matrices: the reverse of `report::matrix`.

use std::collections::BTreeMap;

use crate::catalog::Param;
use crate::catalog::images::{ACCESSES, IMAGE_TYPES, ImageFormat, LISTS};
use crate::report::matrix::{COUNT_LABEL, TYPES_LABEL};
use crate::snapshot::{Answer, Value};

pub fn has_line(line: &str) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [TYPES_LABEL | COUNT_LABEL, ..] => true,
        [_, ref cells @ ..] => !cells.is_empty() && cells.iter().all(|cell| is_cell(cell)),
        [] => false,
    }
}

fn is_cell(word: &str) -> bool {
    let fits = |(letter, access)| letter == access || letter == '-';
    word == "." || (word.len() == ACCESSES.len() && word.chars().zip(ACCESSES).all(fits))
}

/// A matrix that is damaged says nothing, and so does an access that has no letter in one.
pub fn answers(cell: &str) -> Vec<(&'static Param, Answer)> {
    let mut answers = BTreeMap::new();
    for (names, lines) in cell.split(TYPES_LABEL).filter_map(|group| group.split_once('\n')) {
        let formats = formats(lines).unwrap_or_default();
        let is_named = |name: &str| names.split(',').any(|own| own.trim() == name);
        let types = IMAGE_TYPES.into_iter().zip(LISTS.chunks(ACCESSES.len()));
        for (_, lists) in types.filter(|(name, _)| is_named(name)) {
            for (&list, access) in lists.iter().zip(ACCESSES) {
                let own = formats.iter().filter(|(_, letters)| letters.contains(access));
                let own: Vec<String> = own.map(|(format, _)| format.to_string()).collect();
                if !own.is_empty() {
                    answers.insert(list.id, (list, Ok(Value::Texts(own))));
                }
            }
        }
    }
    answers.into_values().collect()
}

/// Each with its letters. `None` unless there are as many as the corner says.
fn formats(lines: &str) -> Option<BTreeMap<ImageFormat, &str>> {
    let (mut formats, mut orders, mut count) = (BTreeMap::new(), Vec::new(), None);
    for line in lines.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [COUNT_LABEL, number, ref names @ ..] => {
                (count, orders) = (number.parse().ok(), names.to_vec());
            }
            [data_type, ref cells @ ..] if cells.len() == orders.len() => {
                for (order, &cell) in orders.iter().zip(cells).filter(|(_, cell)| **cell != ".") {
                    formats.insert(ImageFormat::parse(&format!("{order}/{data_type}"))?, cell);
                }
            }
            _ => return None,
        }
    }
    if count == Some(formats.len()) { Some(formats) } else { None }
}
