//! A comparison for people.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};

use super::comparison::{Comparison, Difference};
use super::machine::Component;
use super::values::{Change, Detail};
use crate::fields::{Datum, Field, FieldType};
use crate::terminal::printable;
use crate::text::{binary_size, counted, joined, titled};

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
        let skipped = joined(skipped.map(|(count, noun)| counted(count, noun)), " and ");
        if !skipped.is_empty() {
            summary += &format!("; could not compare {skipped} (unknown or volatile)");
        }
        summary
    }
}

/// Devices with the same differences are listed together.
fn lines(section: &[Difference]) -> Vec<String> {
    let mut lines: Vec<_> =
        section.iter().filter(|d| d.detail.is_none()).map(|d| whole(d.component())).collect();
    let details = section.iter().filter_map(|difference| {
        let component = difference.component();
        let line = detail(difference.detail.as_ref()?);
        Some(((component.noun(), component.name.as_deref(), line), component.id.as_str()))
    });
    let by_components =
        grouped(details).into_iter().map(|((noun, name, line), ids)| ((noun, name, ids), line));
    for ((noun, name, ids), details) in grouped(by_components) {
        let plural = if ids.len() > 1 { "s" } else { "" };
        lines.push(format!("in {noun}{plural} {}", titled(summarised(&ids), name)));
        lines.extend(details.iter().map(|line| format!("  {line}")));
    }
    lines
}

/// The values of each key, in the order that the keys first appear.
fn grouped<K: Clone + Eq + Hash, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut indices) = (Vec::new(), HashMap::new());
    for (key, value) in pairs {
        let index = *indices.entry(key.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[index].1.push(value);
    }
    groups
}

fn whole(component: &Component) -> String {
    let title =
        format!("{} {}", component.noun(), titled(&component.id, component.name.as_deref()));
    let whereabouts =
        joined([&component.platform, &component.pci, &component.uuid].into_iter().flatten(), ", ");
    let is_located = component.is_device && !whereabouts.is_empty();
    if is_located { format!("{title} ({whereabouts})") } else { title }
}

fn detail(Detail { change, param, old, new }: &Detail) -> String {
    let field_type = Field::of(param).field_type();
    let show = |datum: &Datum| match (datum, field_type) {
        (Datum::List(items), _) => {
            let items = Vec::from_iter(items.iter().map(Datum::bare));
            let names_all = param.lists_extensions() && *change == Change::Lost;
            if names_all { items.join(", ") } else { summarised(&items) }
        }
        (Datum::Number(bytes @ 1025..), FieldType::Bytes) => {
            format!("{bytes} ({})", binary_size(*bytes as f64))
        }
        (Datum::Number(bytes), FieldType::Bytes) => bytes.to_string(),
        (Datum::Text(text), _) if text.is_empty() => "(empty)".into(),
        _ => datum.readable(field_type),
    };
    format!("{}: {}", param.symbol, joined(old.iter().chain(new).map(show), " -> "))
}

pub fn summarised(items: &[impl ToString]) -> String {
    let shown = joined(items.iter().take(MAX_ITEMS).map(ToString::to_string), ", ");
    match items.len().saturating_sub(MAX_ITEMS) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
