//! A comparison for people.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};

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
    let mut lines: Vec<_> =
        section.iter().filter(|d| d.detail.is_none()).map(|d| whole(d.component())).collect();
    let details = section.iter().filter_map(|difference| {
        let component = difference.component();
        let own = difference.detail.as_ref()?;
        let line = (own.param.id, detail(own));
        Some(((component.noun(), component.name.as_deref(), line), component.id.as_str()))
    });
    let by_components =
        grouped(details).into_iter().map(|((noun, name, line), ids)| ((noun, name, ids), line));
    for ((noun, name, ids), details) in grouped(by_components) {
        let plural = if ids.len() > 1 { "s" } else { "" };
        lines.push(format!("in {noun}{plural} {}", titled(summarised(&ids), name)));
        let details = details.into_iter().filter_map(|(id, text)| Some((by_id(id)?, text)));
        lines.extend(by_label(details).iter().map(|(label, text)| format!("  {label}: {text}")));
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
        join([&component.platform, &component.pci, &component.uuid].into_iter().flatten(), ", ");
    let is_located = component.is_device && !whereabouts.is_empty();
    if is_located { format!("{title} ({whereabouts})") } else { title }
}

fn detail(Detail { change, param, old, new }: &Detail) -> String {
    let names_all = param.lists_extensions() && *change == Change::Lost;
    join(old.iter().chain(new).map(|datum| shown(param, datum, names_all)), " -> ")
}

pub fn shown(param: &'static Param, datum: &Datum, names_all: bool) -> String {
    match (datum, Field::of(param).field_type()) {
        (Datum::List(items), _) => {
            let items = Vec::from_iter(items.iter().map(Datum::bare));
            if names_all { items.join(", ") } else { summarised(&items) }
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
pub fn by_label<T: Clone + Eq + Hash>(
    differences: impl Iterator<Item = (&'static Param, T)>,
) -> Vec<(String, T)> {
    let key = |(param, what): (&Param, T)| {
        (((param.object != Object::Context).then_some(param.id), what), param.symbol)
    };
    let label = |((_, what), symbols): ((_, T), Vec<&str>)| match symbols.len() - 1 {
        0 => (symbols[0].into(), what),
        more => (format!("{} and {more} more", symbols[0]), what),
    };
    grouped(differences.map(key)).into_iter().map(label).collect()
}

pub fn summarised(items: &[impl ToString]) -> String {
    let shown = join(items.iter().take(MAX_ITEMS).map(ToString::to_string), ", ");
    match items.len().saturating_sub(MAX_ITEMS) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
