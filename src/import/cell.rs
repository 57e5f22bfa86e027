//! One statement as answers: the reverse of `report::human`, and of a raw line.

use itertools::join;

use super::meaning::{Dialect, Meaning};
use super::scan::{Ending, Statement};
use super::{amd, matrix, words};
use crate::catalog::names::{self, Names};
use crate::catalog::*;
use crate::report::layout::{DEVICE, Row, Style};
use crate::snapshot::{Answer, Failure, Value};

type ParamAnswer = (&'static Param, Answer);

/// `None` if it is not understood. A parameter that it says nothing of is left out.
pub fn answers(statement: &Statement) -> Option<Vec<ParamAnswer>> {
    let params = match &statement.label.meaning {
        Meaning::Row(row) => row.params,
        Meaning::Param(param) => std::slice::from_ref(param),
        _ => return None,
    };
    let Some(&first) = params.first() else { return Some(Vec::new()) };
    if let Some(failure) = Failure::parse(&statement.cell.replace('\n', " ")) {
        let named = params.iter().find(|param| failure.step.queried() == Some(param.symbol));
        return Some(vec![(named.unwrap_or(&first), Err(failure))]);
    }
    // C clinfo's raw names for these bits run together, and do not tell local from global.
    if statement.cell.contains("CL_GLOBAL_FP_ATOMIC") {
        return Some(Vec::new());
    }
    if statement.is_clipped {
        return Some(Vec::from_iter(clipped(first, statement).map(|value| (first, Ok(value)))));
    }
    if let Meaning::Row(Row { style: Style::Matrix, .. }) = statement.label.meaning {
        return Some(matrix::answers(&statement.cell));
    }
    let dialect = statement.label.dialect;
    let mut values = match (statement.label.meaning, dialect) {
        (Meaning::Row(row), _) => styled(row, statement)?,
        (_, Dialect::Amd)
            if statement.details.is_empty() || first == CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS =>
        {
            return amd_answers(first, statement);
        }
        (_, Dialect::Amd) => styled(DEVICE.iter().find(|row| row.params == params)?, statement)?,
        _ => vec![plain(first, &statement.cell)?],
    };
    let is_open = match (statement.ending, &values[..]) {
        (Ending::Followed, _) => false,
        (_, [Value::Versions(_) | Value::QueueFamilies(_)]) if dialect == Dialect::Text => true,
        // The start of such a list is a part of its value, rather than a wrong value.
        (ending, _) => ending == Ending::MidLine && first.lists_extensions(),
    };
    if is_open {
        values = values.into_iter().map(|value| value.partial(0)).collect();
    }
    Some(params.iter().copied().zip(values.into_iter().map(Ok)).collect())
}

/// What is certain of a value whose end is lost.
fn clipped(param: &Param, Statement { cell, .. }: &Statement) -> Option<Value> {
    let (whole_words, _) = cell.rsplit_once(' ').unwrap_or_default();
    match param.kind {
        _ if param.lists_extensions() => Some(extensions(whole_words).partial(0)),
        Kind::Text => Some(Value::Text(cell.clone()).partial(0)),
        Kind::Ulong | Kind::Size if cell.contains(" (") => words::value(param.kind, whole_words),
        _ => None,
    }
}

/// Any line of AMD's clinfo but a checklist.
fn amd_answers(param: &'static Param, statement: &Statement) -> Option<Vec<ParamAnswer>> {
    let value = match statement.cell.trim() {
        _ if param.lists_extensions() && statement.ending == Ending::MidLine => {
            plain(param, &statement.cell)?.partial(0)
        }
        _ if matches!(param.kind, Kind::Text) => plain(param, &statement.cell)?,
        // Other programs have this label too.
        other if param == CL_DEVICE_TYPE && !other.starts_with("CL_") => return None,
        "" => return Some(Vec::new()),
        other => amd::value(param, other)?,
    };
    let sizes = statement.details.iter().map(|(_, size)| words::number(size));
    let sizes: Option<Vec<_>> = sizes.collect();
    let sizes = sizes.filter(|sizes| value.number() == Some(sizes.len() as u64));
    let sizes = sizes.filter(|_| param == CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
    let sizes = sizes.map(|sizes| (CL_DEVICE_MAX_WORK_ITEM_SIZES, Ok(Value::Numbers(sizes))));
    Some([(param, Ok(value))].into_iter().chain(sizes).collect())
}

fn plain(param: &Param, cell: &str) -> Option<Value> {
    match param.kind {
        _ if param.lists_extensions() => Some(extensions(cell)),
        Kind::Text => Some(Value::Text(cell.lines().collect())),
        _ if param.object == Object::Context => Some(image_formats(cell)),
        kind => words::value(kind, cell),
    }
}

/// Any word that is no name, such as `...` or a pager's `>`, shows that the list was shortened.
fn extensions(cell: &str) -> Value {
    let is_name = |word: &&str| {
        word.contains('_') && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let words = || cell.split([' ', '\t', '\n', '\\']).filter(|word| !word.is_empty());
    let names = Value::Text(join(words().filter(is_name), " "));
    match words().all(|word| is_name(&word)) {
        true if cell.contains(['\n', '\\']) => names,
        true => Value::Text(cell.into()),
        false => names.partial(0),
    }
}

/// The same for a raw list of image formats.
fn image_formats(cell: &str) -> Value {
    let words = || cell.split_whitespace().map(images::ImageFormat::parse);
    let formats = Value::Texts(words().flatten().map(|format| format.to_string()).collect());
    if words().all(|format| format.is_some()) { formats } else { formats.partial(0) }
}

/// The values of the row's parameters, as far as the cell gives them.
fn styled(row: &Row, statement: &Statement) -> Option<Vec<Value>> {
    let (param, cell) = (row.params[0], statement.cell.trim());
    let numbers = |numbers: &[u64]| numbers.iter().copied().map(Value::Number).collect();
    let split = |text: &str, separator| {
        text.split(separator).map(words::number).collect::<Option<Vec<_>>>()
    };
    let first_word = cell.split_whitespace().next().unwrap_or_default();
    let details = |read: fn(&str) -> Option<u64>, count| {
        let list =
            statement.details.iter().map(|(_, value)| read(value)).collect::<Option<Vec<_>>>()?;
        (list.len() == count).then(|| vec![Value::Numbers(list)])
    };
    Some(match (row.style, param.kind) {
        (style, Kind::Bits(names) | Kind::NarrowBits(names)) if style.listed_bits() > 0 => {
            Vec::from_iter(checklist(names, style.listed_bits(), &statement.details))
        }
        (Style::Fields(labels), _) => details(words::number, labels.len())?,
        (_, Kind::DotProductAcceleration) => {
            details(words::boolean, names::DOT_PRODUCT_ACCELERATION.known.len())?
        }
        (Style::Kibibytes, _) => {
            let exact = cell.split_whitespace().filter(|word| !word.starts_with('('));
            vec![Value::Numbers(exact.map(words::number).collect::<Option<_>>()?)]
        }
        (Style::Ranges, _) => numbers(&[ranges(cell.trim_start_matches("(n/a)"))?]),
        (Style::VectorWidths(_), _) => {
            let (preferred, native) = cell.split_once('/')?;
            numbers(&[&[words::number(preferred)?], words::number(native).as_slice()].concat())
        }
        (Style::ImageSize, _) => {
            let mut sides =
                split(first_word, 'x').filter(|sides| sides.len() == row.params.len())?;
            sides.swap(0, 1);
            numbers(&sides)
        }
        (Style::Dotted, _) => numbers(&split(first_word, '.').filter(|parts| parts.len() == 2)?),
        (Style::Architecture, _) => {
            let order =
                ["Big-Endian", "Little-Endian"].iter().position(|order| cell.contains(order));
            numbers(&[&[words::number(cell)?], order.map(|at| at as u64).as_slice()].concat())
        }
        (Style::NvidiaAddress, _) => {
            let address = words::pci(cell)?;
            let slot = (address.device & 0xff) << 3 | address.function & 7;
            numbers(&Vec::from_iter([address.bus, slot].into_iter().chain(address.domain)))
        }
        _ if cell == "(n/a)" && param.object == Object::Device => vec![plain(param, "")?],
        _ => vec![plain(param, &statement.cell)?],
    })
}

/// `None` if no line of it is there.
fn checklist(names: &Names, count: usize, lines: &[(&str, &str)]) -> Option<Value> {
    let listed = || names.known[..count].iter().map(|name| name.value);
    let (mut set, mut seen) = (0, 0);
    for (label, answer) in lines {
        // C clinfo prints the global atomics again in place of the local ones.
        let bit = words::name(names, label).filter(|bit| seen & bit == 0);
        if let (Some(bit), Some(answer)) = (bit, words::boolean(answer)) {
            (set, seen) = (set | if answer == 0 { 0 } else { bit }, seen | bit);
        }
    }
    let unknown = listed().fold(0, |all, bit| all | bit) & !seen;
    let value = Value::Number(set);
    (seen != 0).then(|| if unknown == 0 { value } else { value.partial(seen & !set) })
}

fn ranges(cell: &str) -> Option<u64> {
    cell.split_terminator(',').try_fold(0, |bits, run| {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        let run = words::number(first)?..=words::number(last).filter(|&last| last < 64)?;
        Some(run.fold(bits, |bits, bit| bits | 1 << bit))
    })
}
