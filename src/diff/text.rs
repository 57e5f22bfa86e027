//! A comparison for people.

use std::hash::Hash;
use std::io::{self, Write};

use indexmap::IndexMap;
use itertools::join;

use super::comparison::{Comparison, Difference};
use super::machine::Component;
use super::values::{Change, Detail};
use crate::catalog::{Object, Param, by_id};
use crate::fields::{Datum, Field, FieldType};
use crate::text::{binary_size, counted, printable, titled};

/// A longer list of items is summarised. Lost extensions are always all named.
const MAX_ITEMS: usize = 8;

impl Comparison<'_> {
    pub fn write_differences(&self, out: &mut impl Write, indent: &str) -> io::Result<()> {
        for section in self.differences.chunk_by(|a, b| a.change() == b.change()) {
            let heading = match section[0].change() {
                Change::Lost => "Lost",
                Change::Changed => "Changed",
                Change::Gained => "Gained",
            };
            writeln!(out, "{indent}{heading}:")?;
            for line in lines(section) {
                writeln!(out, "{indent}  {}", printable(&line))?;
            }
        }
        Ok(())
    }

    pub fn summary(&self) -> String {
        let mut summary = match self.differences.len() {
            0 => "no differences".into(),
            count => counted(count, "difference"),
        };
        let skipped = [(self.skipped_devices, "device"), (self.values.skipped, "value")];
        let skipped = skipped.into_iter().filter(|(count, _)| *count > 0);
        let skipped = join(skipped.map(|(count, noun)| counted(count, noun)), " and ");
        if !skipped.is_empty() {
            summary += &format!("; could not compare {skipped} (unknown or volatile)");
        }
        summary
    }
}

/// Devices with the same differences are listed together.
fn lines(section: &[Difference]) -> Vec<String> {
    let mut lines = Vec::new();
    // First, which components have each difference.
    let mut owners = IndexMap::<_, Vec<&str>>::new();
    for difference in section {
        let component = difference.component();
        match &difference.detail {
            None => lines.push(whole(component)),
            Some(own) => {
                let key = (component.noun(), component.name.as_deref(), own.param.id, detail(own));
                owners.entry(key).or_default().push(&component.id);
            }
        }
    }
    // Then, which differences each such set of components has.
    let mut shared = IndexMap::<_, Vec<_>>::new();
    for ((noun, name, id, text), ids) in owners {
        shared.entry((noun, name, ids)).or_default().extend(by_id(id).map(|param| (param, text)));
    }
    for ((noun, name, ids), details) in shared {
        let plural = if ids.len() > 1 { "s" } else { "" };
        lines.push(format!("in {noun}{plural} {}", titled(summarised(&ids), name)));
        for (label, text) in by_label(details.into_iter()) {
            lines.push(format!("  {label}: {text}"));
        }
    }
    lines
}

fn whole(component: &Component) -> String {
    let title =
        format!("{} {}", component.noun(), titled(&component.id, component.name.as_deref()));
    let whereabouts =
        join([&component.platform, &component.pci, &component.uuid].into_iter().flatten(), ", ");
    let is_located = component.is_device && !whereabouts.is_empty();
    if is_located { format!("{title} ({whereabouts})") } else { title }
}

fn detail(Detail { change, param, old, new }: &Detail) -> String {
    let is_lost_extension = param.lists_extensions() && *change == Change::Lost;
    let items = if is_lost_extension { Items::All } else { Items::Summarised };
    join(old.iter().chain(new).map(|datum| shown(param, datum, items)), " -> ")
}

/// How a long list is shown.
#[derive(Clone, Copy)]
pub enum Items {
    All,
    Summarised,
}

pub fn shown(param: &'static Param, datum: &Datum, items: Items) -> String {
    match (datum, Field::of(param).field_type()) {
        (Datum::List(list), _) => {
            let list: Vec<String> = list.iter().map(Datum::bare).collect();
            match items {
                Items::All => list.join(", "),
                Items::Summarised => summarised(&list),
            }
        }
        (Datum::Number(bytes @ 1025..), FieldType::Bytes) => {
            format!("{bytes} ({})", binary_size(*bytes as f64))
        }
        (Datum::Number(bytes), FieldType::Bytes) => bytes.to_string(),
        (Datum::Text(text), _) if text.is_empty() => "(empty)".into(),
        (_, field_type) => datum.readable(field_type),
    }
}

/// Labels each difference. Lists of image formats that differ in the same way are named once.
pub fn by_label<T: Eq + Hash>(
    differences: impl Iterator<Item = (&'static Param, T)>,
) -> Vec<(String, T)> {
    let mut groups = IndexMap::<_, Vec<&str>>::new();
    for (param, what) in differences {
        let own_id = if param.object == Object::Context { None } else { Some(param.id) };
        groups.entry((own_id, what)).or_default().push(param.symbol);
    }
    let mut labelled = Vec::new();
    for ((_, what), symbols) in groups {
        let label = match symbols.len() - 1 {
            0 => symbols[0].into(),
            more => format!("{} and {more} more", symbols[0]),
        };
        labelled.push((label, what));
    }
    labelled
}

pub fn summarised(items: &[impl ToString]) -> String {
    let shown = join(items.iter().take(MAX_ITEMS).map(ToString::to_string), ", ");
    match items.len().saturating_sub(MAX_ITEMS) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
