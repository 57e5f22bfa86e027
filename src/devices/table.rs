//! The listing for people: a table, or a block for each device where that cannot fit.

use comfy_table::{CellAlignment, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::column::Column;
use super::listing::Listing;
use crate::fields::{Datum, Field, FieldType};
use crate::text::columns::{labelled, longest_word, wrapped};
use crate::text::printable;

const GAP: usize = 2;
const NARROWEST_PROSE: usize = 16;

/// Without a width, a device has one line. With every field, which nobody could read so, a field has.
pub fn lines(listing: &Listing, width: Option<usize>) -> Vec<String> {
    if listing.is_all {
        return blocks(listing, width.unwrap_or(usize::MAX));
    }
    let mut rows = listing.lines(readable);
    if let Some(width) = width
        && !listing.rows.is_empty()
    {
        let Some(widths) = fit(&listing.columns, &rows, width) else {
            return blocks(listing, width);
        };
        for (cell, &width) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&widths)) {
            *cell = wrapped(cell, width).join("\n");
        }
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for (column, Column { field, .. }) in table.column_iter_mut().zip(&listing.columns) {
        column.set_padding((0, GAP as u16));
        if field.field_type().is_number() {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().collect()
}

fn readable(field: Field, datum: Option<&Datum>) -> String {
    datum.map_or("-".into(), |datum| datum.readable(field.field_type()))
}

/// The columns' widths, narrowed from the widest down. `None` if they cannot fit.
fn fit(columns: &[Column], rows: &[Vec<String>], width: usize) -> Option<Vec<usize>> {
    let mut ranges = Vec::new();
    for (index, Column { field, .. }) in columns.iter().enumerate() {
        let cells = rows.iter().map(|row| row[index].as_str());
        let whole = cells.clone().map(UnicodeWidthStr::width).max()?;
        let longest_word = cells.map(longest_word).max()?;
        let least =
            if may_wrap(*field) { longest_word.max(NARROWEST_PROSE).min(whole) } else { whole };
        ranges.push((least, whole));
    }
    for cap in (0..=width).rev() {
        let widths: Vec<usize> =
            ranges.iter().map(|&(least, whole)| cap.clamp(least, whole)).collect();
        if widths.iter().map(|own| own + GAP).sum::<usize>() <= width + GAP {
            return Some(widths);
        }
    }
    None
}

/// Only prose may: a number that is parted from its unit reads as another number.
fn may_wrap(field: Field) -> bool {
    use FieldType::{List, Names, Text, VersionText};
    matches!(field.field_type(), Text | VersionText | List | Names(_))
}

fn blocks(listing: &Listing, width: usize) -> Vec<String> {
    let is_shown = |column: &Column| !listing.is_all || column.field.alias_of().is_none();
    let names = listing.columns.iter().filter(|own| is_shown(own)).map(|own| own.name.len());
    let start = (names.max().unwrap_or(0) + GAP).min(width / 5 * 3);
    let mut lines = Vec::new();
    for (index, row) in listing.rows.iter().enumerate() {
        if index > 0 {
            lines.push(String::new());
        }
        for (column, datum) in listing.cells(row).filter(|(column, _)| is_shown(column)) {
            let value = readable(column.field, datum);
            lines.extend(labelled(&column.name, &printable(&value), start, width));
        }
    }
    lines
}
