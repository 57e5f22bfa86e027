//! One row of the indented text, from the answers to its parameters.

use itertools::join;

use super::layout::{Row, Style};
use super::matrix;
use super::notation::{self, Notation, nested};
use super::view::View;
use crate::catalog::names::QUEUE_THREAD_LOCAL;
use crate::catalog::*;
use crate::snapshot::{Failure, PciAddress, Subject, Value};
use crate::text::binary_size;

const NOT_AVAILABLE: &str = "(n/a)";

/// What follows the row's label, or `None` if the row is left out.
pub fn cell(view: &View, row: &Row, subject: Subject) -> Option<String> {
    let failure = first_failure(row, subject);
    let shown = view.shows(subject, &row.gate, &row.shows_refusal, failure);
    if let Style::Precision(extensions) = row.style
        && (!shown || subject.meets(&extensions) == Some(false))
        && !failure.is_some_and(Failure::is_fault)
    {
        return Some(NOT_AVAILABLE.into());
    }
    if !shown || (row.params.is_empty() && heads_nothing(row, subject)) {
        return None;
    }
    if let Some(failure) = failure {
        return Some(failure.to_string());
    }
    let text = styled(row, subject)?;
    let marks_empty =
        |param: &&Param| param.object == Object::Device && *param != CL_DEVICE_EXTENSIONS;
    let is_absent = text.is_empty() && row.params.first().is_some_and(marks_empty);
    Some(if is_absent { NOT_AVAILABLE.into() } else { text })
}

/// The failure that stands in place of the row's values.
fn first_failure<'a>(row: &Row, subject: Subject<'a>) -> Option<&'a Failure> {
    for (index, param) in row.params.iter().enumerate() {
        if let Some(Err(failure)) = subject.answer(param)
            && (index == 0 || !is_dispensable(param, failure, subject))
        {
            return Some(failure);
        }
    }
    None
}

/// Whether a heading applies, but a pasted report had none of its rows.
fn heads_nothing(heading: &Row, subject: Subject) -> bool {
    let mut params = heading.rows_below().flat_map(|row| row.params);
    params.all(|param| subject.answer(param).is_none())
        && subject.meets(&heading.gate) != Some(false)
}

/// Whether a line of several parameters is shown without this one: old drivers refuse NVIDIA's
/// domain, and 1.0 devices the native widths.
fn is_dispensable(param: &Param, failure: &Failure, subject: Subject) -> bool {
    let is_new = matches!(param.gate, Gate::Since(..)) && subject.meets(&param.gate) == Some(false);
    failure.code().is_some() && (is_new || param == CL_DEVICE_PCI_DOMAIN_ID_NV)
}

fn styled(row: &Row, subject: Subject) -> Option<String> {
    let number = |index: usize| subject.number(row.params.get(index)?);
    let checks = |bits| checklist(row, subject, bits);
    Some(match row.style {
        Style::Plain => {
            let param = row.params[0];
            notation::value(param.kind, subject.value(param)?, Notation::Human)
                + param.unit.suffix()
        }
        Style::Memory => match number(0)? {
            bytes @ 0..=1024 => bytes.to_string(),
            bytes => with_size(bytes, 1.0),
        },
        Style::Kibibytes => {
            join(numbers(row, subject)?.iter().map(|&kib| with_size(kib, 1024.0)), " ")
        }
        Style::Alignment => format!("{} bits ({} bytes)", number(0)?, number(0)? / 8),
        Style::Timestamp => timestamp(number(0)?),
        Style::Ranges => ranges(number(0)?),
        Style::Fields(labels) => {
            let fields = labels.iter().zip(numbers(row, subject)?);
            fields.map(|(label, number)| nested(label, &number.to_string())).collect()
        }
        Style::Checklist(_) => checks(number(0)?),
        Style::HostQueue => {
            let local = subject.meets(&ext("cl_intel_exec_by_local_thread")) == Some(true);
            checks(number(0)? | if local { QUEUE_THREAD_LOCAL } else { 0 })
        }
        Style::Provided(_, sources) => {
            format!("({}){}", providers(sources, subject), checks(number(0)?))
        }
        Style::Precision(extensions) => match extension(&extensions, subject, number(0)?) {
            Some(name) => format!("({name}){}", checks(number(0)?)),
            None => NOT_AVAILABLE.into(),
        },
        Style::VectorWidths(optional) => {
            let (preferred, native) =
                (number(0)?, number(1).map_or("n/a".into(), |n| n.to_string()));
            let source = optional.map(|gate| extension(&gate, subject, preferred).unwrap_or("n/a"));
            let source = source.map(|name| format!(" ({name})")).unwrap_or_default();
            format!("{preferred:>8} / {native:<8}{source}")
        }
        Style::ImageSize => {
            format!("{} pixels", join([number(1)?, number(0)?].into_iter().chain(number(2)), "x"))
        }
        Style::Dotted => format!("{}.{}", number(0)?, number(1)?),
        Style::Architecture => {
            format!("{}, {}-Endian", number(0)?, if number(1)? == 0 { "Big" } else { "Little" })
        }
        Style::NvidiaAddress => {
            // C clinfo takes the slot for a device and a function.
            let address = subject.nvidia_address()?;
            let (device, function) = (address.device >> 3 & 0xff, address.device & 7);
            format!("PCI-E, {}", PciAddress { device, function, ..address })
        }
        Style::Heading(sources) => match providers(sources, subject) {
            none if none.is_empty() => NOT_AVAILABLE.into(),
            names => format!("({names})"),
        },
        Style::Matrix => matrix::cell(subject)?,
        Style::Caption(text) => text.into(),
    })
}

fn numbers<'a>(row: &Row, subject: Subject<'a>) -> Option<&'a [u64]> {
    match subject.value(row.params[0])? {
        Value::Numbers(numbers) => Some(numbers),
        _ => None,
    }
}

/// A count of units of this many bytes, and then the whole in binary units.
fn with_size(count: u64, unit: f64) -> String {
    format!("{count} ({})", binary_size(count as f64 * unit))
}

/// Yes or No for each bit that the row lists, unless a report left it unknown, and then the other
/// bits that are set.
fn checklist(row: &Row, subject: Subject, bits: u64) -> String {
    let (Kind::Bits(names) | Kind::NarrowBits(names)) = row.params[0].kind else {
        return String::new();
    };
    let clear = subject.clear_bits(row.params[0]).unwrap_or(u64::MAX);
    let mut text = String::new();
    let mut others = bits;
    for name in &names.known[..row.style.listed_bits()] {
        if bits & name.value != 0 {
            text += &nested(name.label, "Yes");
        } else if clear & name.value != 0 {
            text += &nested(name.label, "No");
        }
        others &= !name.value;
    }
    for label in notation::bits(names, others, Notation::Human) {
        text += &nested(&label, "Yes");
    }
    text
}

/// `core` for a version that is not ruled out, and the name of each extension that is listed.
fn providers(sources: &[Gate], subject: Subject) -> String {
    let mut names = Vec::new();
    for gate in sources {
        match (gate, subject.meets(gate)) {
            (Gate::Lists(_, name), Some(true)) => names.push(*name),
            (Gate::Lists(..), _) | (_, Some(false)) => {}
            _ => names.push("core"),
        }
    }
    names.join(", ")
}

/// The first of the extensions that the device has. If its list was lost, a nonzero
/// `evidence` decides: only a device with the type may report a width or flags for it.
fn extension(gate: &Gate, subject: Subject, evidence: u64) -> Option<&'static str> {
    match *gate {
        Gate::Any(gates) => gates.iter().find_map(|gate| extension(gate, subject, evidence)),
        Gate::Lists(_, name) => subject.meets(gate).unwrap_or(evidence != 0).then_some(name),
        _ => None,
    }
}

fn timestamp(nanoseconds: u64) -> String {
    let time = jiff::Timestamp::from_nanosecond(nanoseconds.into());
    let Ok(time) = time else { return format!("{nanoseconds}ns") };
    let local = jiff::tz::TimeZone::system().to_datetime(time);
    format!("{nanoseconds}ns ({})", local.strftime("%a %b %e %H:%M:%S %Y"))
}

fn ranges(bits: u64) -> String {
    let set: Vec<u32> = (0..u64::BITS).filter(|bit| bits >> bit & 1 == 1).collect();
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        single => join(single, ""),
    };
    join(set.chunk_by(|a, b| a + 1 == *b).map(run), ", ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ranges_name_exactly_the_set_bits(bits: u64) {
            let mut read = 0;
            for run in ranges(bits).split_terminator(", ") {
                let (first, last) = run.split_once('-').unwrap_or((run, run));
                read |= (first.parse::<u32>()?..=last.parse()?).map(|bit| 1u64 << bit).sum::<u64>();
            }
            prop_assert_eq!(read, bits);
        }
    }
}
