//! How two devices differ, with a column for each.

use std::io::{self, Write};

use itertools::join;

use super::comparison::Comparison;
use super::machine::Component;
use super::text::{Items, by_label, shown};
use super::values::Detail;
use crate::catalog::Object;
use crate::fields::Datum;
use crate::text::columns::{longest_word, up_to, wrapped};
use crate::text::{printable, titled};

/// The width when stdout is no terminal.
const DEFAULT_WIDTH: usize = 140;
/// Where the first device's column begins, if the width is at least [`WIDE`].
const COLUMN: usize = 46;
/// On a narrower terminal, labels stand above their values.
const WIDE: usize = 110;

pub struct SideBySide<'a> {
    pub(super) devices: [&'a Component; 2],
    pub comparison: Comparison<'a>,
}

impl SideBySide<'_> {
    pub fn write_text(&self, out: &mut impl Write, width: Option<u16>) -> io::Result<()> {
        let titles = self.devices.map(|device| titled(&device.id, device.name.as_deref()));
        let platforms = self.devices.map(|device| device.platform.clone().unwrap_or_default());
        let details = self.comparison.differences.iter().filter_map(|d| d.detail.as_ref());
        let details = details.collect::<Vec<_>>();
        let values =
            details.chunk_by(|a, b| a.param == b.param).map(|own| (own[0].param, cells(own)));

        let heading = [titles, platforms].map(|cells| (String::new(), cells));
        for (label, cells) in heading.into_iter().chain(by_label(values)) {
            for line in lines(&label, cells, width.map_or(DEFAULT_WIDTH, usize::from)) {
                writeln!(out, "{}", line.trim_end())?;
            }
        }
        writeln!(out, "{}", self.comparison.summary())
    }
}

/// What each side has of one parameter. Of a list, that is the items which the other lacks.
fn cells(details: &[&Detail]) -> [String; 2] {
    let param = details[0].param;
    let old: Vec<&Datum> = details.iter().filter_map(|detail| detail.old.as_ref()).collect();
    let new: Vec<&Datum> = details.iter().filter_map(|detail| detail.new.as_ref()).collect();
    let is_list = old.iter().chain(&new).all(|datum| matches!(datum, Datum::List(_)));
    let items = if param.object == Object::Context { Items::Summarised } else { Items::All };
    [old, new].map(|side| {
        let text = join(side.into_iter().map(|datum| shown(param, datum, items)), ", ");
        if text.is_empty() {
            "-".into()
        } else if is_list {
            format!("only here: {text}")
        } else {
            text
        }
    })
}

fn lines(label: &str, cells: [String; 2], width: usize) -> Vec<String> {
    let first = if width >= WIDE { COLUMN } else { 2 };
    let half = width.saturating_sub(first) / 2;
    let [left, right] = cells.map(|cell| wrapped(&printable(&cell), half.saturating_sub(2)));
    let (mut left, mut right) = (left.into_iter().peekable(), right.into_iter().peekable());

    let mut lines = Vec::new();
    if !label.is_empty() && label.len() + 2 > first {
        lines.push(label.to_owned());
    }
    while left.peek().or(right.peek()).is_some() {
        let start = up_to(if lines.is_empty() { label } else { "" }, first);
        let own = left.next().unwrap_or_default();
        // A word that runs into the other column has the line to itself.
        let has_room = longest_word(&own) + 2 <= half.max(2);
        let other = if has_room { right.next().unwrap_or_default() } else { String::new() };
        let column = half.min(width.saturating_sub(first + longest_word(&other)));
        lines.push(start + &up_to(&own, column) + &other);
    }
    lines
}
