//! One statement as answers: the reverse of `report::human`, and of a raw line.

use std::slice;

use itertools::Itertools;

use super::meaning::{Dialect, Meaning};
use super::statement::{Ending, Statement, is_word_list};
use super::{amd, gaps, matrix};
use crate::catalog::names::{self, Names};
use crate::catalog::*;
use crate::import::words;
use crate::report::layout::{DEVICE, Row, Style};
use crate::snapshot::{Answer, Value};

pub const EMPTY: &str = "(n/a)";

type ParamAnswer = (&'static Param, Answer);

/// `None` if it is not understood. A parameter that it says nothing of is left out.
pub fn answers(statement: &Statement) -> Option<Vec<ParamAnswer>> {
    let params = match &statement.label.meaning {
        Meaning::Row(row) => row.params,
        Meaning::Param(param) => slice::from_ref(param),
        _ => return None,
    };
    let Some(&first) = params.first() else { return Some(Vec::new()) };
    if let Some(failure) = words::failure(first.kind, &statement.cell.replace('\n', " ")) {
        let named = params.iter().find(|param| failure.step.queried() == Some(param.symbol));
        return Some(vec![(named.unwrap_or(&first), Err(failure))]);
    }
    // C clinfo's raw names for these bits run together, and do not tell local from global.
    if matches!(first.kind, Kind::Bits(_)) && statement.cell.contains("CL_GLOBAL_FP_ATOMIC") {
        return Some(Vec::new());
    }
    let values = match (statement.label.meaning, statement.label.dialect) {
        _ if statement.is_clipped => clipped(first, statement).into_iter().collect(),
        (Meaning::Row(Row { style: Style::Matrix, .. }), _) => {
            return Some(matrix::answers(&statement.cell));
        }
        (Meaning::Row(row), _) => styled(row, statement)?,
        (_, Dialect::Amd) if first == CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => {
            return amd_dimensions(statement);
        }
        (_, Dialect::Amd) if statement.details.is_empty() => amd_values(first, statement)?,
        (_, Dialect::Amd) => styled(DEVICE.iter().find(|row| row.params == params)?, statement)?,
        _ => vec![plain(first, statement)?],
    };
    let mut answers = Vec::new();
    for (&param, value) in params.iter().zip(values) {
        let is_open = may_go_on(param, &value, statement);
        answers.push((param, Ok(if is_open { value.partial(0) } else { value })));
    }
    Some(answers)
}

/// What is certain of a value whose end is lost.
fn clipped(param: &Param, statement: &Statement) -> Option<Value> {
    let (whole_words, _) = statement.cell.rsplit_once(' ').unwrap_or_default();
    match param.kind {
        _ if param.lists_extensions() => Some(Value::Text(word_list(whole_words)).partial(0)),
        Kind::Text => Some(Value::Text(statement.cell.clone()).partial(0)),
        Kind::Ulong | Kind::Size if statement.cell.contains(" (") => {
            words::value(param.kind, whole_words)
        }
        _ => None,
    }
}

/// Whether it is a list whose end may be lost. What is there is a part of it, and no wrong value.
fn may_go_on(param: &Param, value: &Value, statement: &Statement) -> bool {
    match statement.ending {
        Ending::Followed => false,
        Ending::MidLine if param.lists_extensions() => true,
        _ => statement.label.dialect == Dialect::Text && gaps::has_a_line_an_item(value),
    }
}

/// Any line of AMD's clinfo that has no lines under it.
fn amd_values(param: &'static Param, statement: &Statement) -> Option<Vec<Value>> {
    let cell = statement.cell.trim();
    if matches!(param.kind, Kind::Text) {
        return Some(vec![plain(param, statement)?]);
    }
    // Other programs have this label too.
    if param == CL_DEVICE_TYPE && !cell.starts_with("CL_") {
        return None;
    }
    if cell.is_empty() { Some(Vec::new()) } else { Some(vec![amd::value(param, cell)?]) }
}

/// AMD's clinfo lists the work-item sizes under their count.
fn amd_dimensions(statement: &Statement) -> Option<Vec<ParamAnswer>> {
    let count = words::number(&statement.cell)?;
    let mut answers = vec![(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, Ok(Value::Number(count)))];
    if let Some(sizes) = nested_numbers(statement, words::number, count as usize) {
        answers.push((CL_DEVICE_MAX_WORK_ITEM_SIZES, Ok(sizes)));
    }
    Some(answers)
}

fn plain(param: &Param, statement: &Statement) -> Option<Value> {
    let (cell, dialect) = (statement.cell.as_str(), statement.label.dialect);
    let marks_empty = dialect == Dialect::Text && param.object == Object::Device;
    let cell = if marks_empty && cell.trim() == EMPTY { "" } else { cell };
    if param.lists_extensions() {
        return Some(gaps::extensions(word_list(cell), statement));
    }
    let intact = match (param.kind, dialect) {
        (Kind::Text, _) if is_word_list(param) => Some(Value::Text(word_list(cell))),
        (Kind::Text, _) => Some(Value::Text(cell.lines().collect())),
        (Kind::NameVersions, Dialect::Text) if statement.is_intact => words::intact_versions(cell),
        (Kind::NameVersions, Dialect::Raw) if statement.is_intact => {
            words::intact_raw_versions(cell)
        }
        _ if param.object == Object::Context => Some(image_formats(cell)),
        _ => None,
    };
    intact.or_else(|| words::value(param.kind, cell))
}

/// On one line, a list has its tabs and line breaks spelled out. On several, a backslash may end each.
fn word_list(cell: &str) -> String {
    if cell.contains('\n') {
        cell.split([' ', '\t', '\n', '\\']).filter(|word| !word.is_empty()).join(" ")
    } else {
        cell.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r")
    }
}

/// A word that is no format shows that the list was shortened.
fn image_formats(cell: &str) -> Value {
    let mut formats = Vec::new();
    let mut is_whole = true;
    for word in cell.split_whitespace() {
        match images::ImageFormat::parse(word) {
            Some(format) => formats.push(format.to_string()),
            None => is_whole = false,
        }
    }
    if is_whole { Value::Texts(formats) } else { Value::Texts(formats).partial(0) }
}

/// The values of the row's parameters, as far as the cell gives them.
fn styled(row: &Row, statement: &Statement) -> Option<Vec<Value>> {
    let (param, cell) = (row.params[0], statement.cell.trim());
    let value = match (row.style, param.kind) {
        (style, Kind::Bits(names) | Kind::NarrowBits(names)) if style.listed_bits() > 0 => {
            let bits = checklist(names, style.listed_bits(), &statement.details);
            return Some(bits.into_iter().collect());
        }
        (Style::Fields(labels), _) => nested_numbers(statement, words::number, labels.len())?,
        (_, Kind::DotProductAcceleration) => {
            nested_numbers(statement, words::boolean, names::DOT_PRODUCT_ACCELERATION.known.len())?
        }
        (Style::Kibibytes, _) => {
            let exact = cell.split_whitespace().filter(|word| !word.starts_with('('));
            Value::Numbers(exact.map(words::number).collect::<Option<_>>()?)
        }
        (Style::Ranges, _) => Value::Number(ranges(cell.trim_start_matches(EMPTY))?),
        _ if row.params.len() > 1 => {
            return Some(several_numbers(row, cell)?.into_iter().map(Value::Number).collect());
        }
        _ => plain(param, statement)?,
    };
    Some(vec![value])
}

/// Those of a row that has several parameters, in their order.
fn several_numbers(row: &Row, cell: &str) -> Option<Vec<u64>> {
    let mut numbers = Vec::new();
    match row.style {
        Style::VectorWidths(_) => {
            let (preferred, native) = cell.split_once('/')?;
            numbers.push(words::number(preferred)?);
            numbers.extend(words::number(native));
        }
        Style::ImageSize => {
            numbers = joined_numbers(cell, 'x', row.params.len())?;
            numbers.swap(0, 1);
        }
        Style::Dotted => numbers = joined_numbers(cell, '.', 2)?,
        Style::Architecture => {
            let order = ["Big-Endian", "Little-Endian"].iter().position(|name| cell.contains(name));
            numbers.push(words::number(cell)?);
            numbers.extend(order.map(|is_little| is_little as u64));
        }
        Style::NvidiaAddress => {
            let address = words::pci(cell)?;
            numbers = vec![address.bus, (address.device & 0xff) << 3 | address.function & 7];
            numbers.extend(address.domain);
        }
        _ => return None,
    }
    Some(numbers)
}

/// The numbers in the first word, if there are this many.
fn joined_numbers(cell: &str, separator: char, count: usize) -> Option<Vec<u64>> {
    let parts = cell.split_whitespace().next()?.split(separator);
    let numbers: Vec<u64> = parts.map(words::number).collect::<Option<_>>()?;
    if numbers.len() == count { Some(numbers) } else { None }
}

/// The values of the lines under the statement, if there are this many.
fn nested_numbers(
    statement: &Statement,
    read: fn(&str) -> Option<u64>,
    count: usize,
) -> Option<Value> {
    let values = statement.details.iter().map(|(_, value)| read(value));
    let numbers: Vec<u64> = values.collect::<Option<_>>()?;
    if numbers.len() == count { Some(Value::Numbers(numbers)) } else { None }
}

/// `None` if no line of it is there.
fn checklist(names: &Names, count: usize, lines: &[(&str, &str)]) -> Option<Value> {
    let (mut set, mut seen) = (0, 0);
    for (label, answer) in lines {
        // C clinfo prints the global atomics again in place of the local ones.
        if let Some(bit) = words::name(names, label)
            && seen & bit == 0
            && let Some(answer) = words::boolean(answer)
        {
            seen |= bit;
            if answer != 0 {
                set |= bit;
            }
        }
    }
    if seen == 0 {
        return None;
    }
    let is_whole = names.known[..count].iter().all(|name| seen & name.value != 0);
    Some(if is_whole { Value::Number(set) } else { Value::Number(set).partial(seen & !set) })
}

fn ranges(cell: &str) -> Option<u64> {
    let mut bits = 0;
    for run in cell.split_terminator(',') {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        for bit in words::number(first)?..=words::number(last).filter(|&last| last < 64)? {
            bits |= 1 << bit;
        }
    }
    Some(bits)
}
