//! The rows of all the devices, for people: each failure, and then the rest in brief.

use comfy_table::{Table, presets};
use indexmap::IndexMap;
use itertools::Itertools;

use super::problem::Outcome;
use super::row::Row;
use crate::snapshot::DeviceId;
use crate::text::columns::wrapped;
use crate::text::printable;

const WIDTH: usize = 100;

type Devices<'a> = [(DeviceId, &'a [Row])];

/// Paragraphs, each after an empty line.
pub fn lines(devices: &Devices) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in [failures(devices), table(devices), lists(devices)].concat() {
        lines.push(String::new());
        lines.extend(paragraph.iter().map(|line| printable(line).into_owned()));
    }
    lines
}

type Paragraph = Vec<String>;

/// Features and devices that fail in the same words share a paragraph.
fn failures(devices: &Devices) -> Vec<Paragraph> {
    let mut by_device: IndexMap<_, Vec<&str>> = IndexMap::new();
    for &(id, rows) in devices {
        for row in rows.iter().filter(|row| row.outcome().is_failure()) {
            by_device.entry((id, row.outcome().word(), row.lines())).or_default().push(&row.name);
        }
    }
    let mut shared: IndexMap<_, Vec<DeviceId>> = IndexMap::new();
    for ((id, word, lines), names) in by_device {
        shared.entry((names, word, lines)).or_default().push(id);
    }
    let mut paragraphs = Vec::new();
    for ((names, word, lines), ids) in shared {
        let mut paragraph =
            vec![format!("{}: {word} on {}", names.join(", "), ids.iter().join(", "))];
        paragraph.extend(lines.iter().map(|line| format!("  {line}")));
        paragraphs.push(paragraph);
    }
    paragraphs
}

/// For each feature, its row on each device that claims it.
fn by_feature<'a>(devices: &Devices<'a>) -> IndexMap<&'a str, Vec<Option<&'a Row>>> {
    let mut features = IndexMap::new();
    for (column, (_, rows)) in devices.iter().enumerate() {
        for row in *rows {
            features.entry(row.name.as_str()).or_insert(vec![None; devices.len()])[column] =
                Some(row);
        }
    }
    features
}

fn works_on_all(rows: &[Option<&Row>]) -> bool {
    rows.iter().all(|row| row.is_some_and(|row| row.outcome() == Outcome::Works))
}

/// Several devices side by side, in the features that were tested and do not work on all.
fn table(devices: &Devices) -> Vec<Paragraph> {
    let mut features = by_feature(devices);
    features.retain(|_, rows| {
        !works_on_all(rows) && rows.iter().flatten().any(|row| row.outcome() != Outcome::Untested)
    });
    if devices.len() == 1 || features.is_empty() {
        return Vec::new();
    }
    features.sort_by_key(|_, rows| !rows.iter().flatten().any(|row| row.outcome().is_failure()));
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_row(
        ["feature".into()].into_iter().chain(devices.iter().map(|(id, _)| id.to_string())),
    );
    for (name, rows) in features {
        let words = rows.iter().map(|row| row.map_or("-", |row| row.outcome().word()));
        table.add_row([&*printable(name)].into_iter().chain(words));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    vec![table.lines().map(|line| line.trim_end().into()).collect()]
}

/// What works on every device, and what is untested for each reason.
fn lists(devices: &Devices) -> Vec<Paragraph> {
    let works = if devices.len() == 1 { "works" } else { "works on all" };
    let mut lists: IndexMap<String, Vec<&str>> = IndexMap::from([(works.into(), Vec::new())]);
    for (name, rows) in by_feature(devices) {
        if works_on_all(&rows) {
            lists[0].push(name);
        }
        let untested = rows.iter().flatten().filter(|row| row.outcome() == Outcome::Untested);
        for reason in untested.map(|row| row.detail()).unique() {
            lists.entry(format!("untested, since {reason}")).or_default().push(name);
        }
    }
    let mut paragraphs = Vec::new();
    for (title, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
        let mut paragraph = vec![format!("{title}:")];
        paragraph
            .extend(wrapped(&names.join(" "), WIDTH - 2).iter().map(|line| format!("  {line}")));
        paragraphs.push(paragraph);
    }
    paragraphs
}
