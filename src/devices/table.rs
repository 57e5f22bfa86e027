//! The listing for people: a table, or a block for each device where that cannot fit.

use comfy_table::{CellAlignment, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::Listing;
use crate::fields::{Datum, Field, FieldType};
use crate::text::columns::{labelled, longest_word, wrapped};
use crate::text::printable;

const GAP: usize = 2;
const NARROWEST_PROSE: usize = 16;

/// Without a width, a device has one line.
pub fn lines(listing: &Listing, width: Option<usize>) -> Vec<String> {
    let mut rows = Vec::from_iter(listing.lines(readable));
    if let Some(width) = width.filter(|_| !listing.rows.is_empty()) {
        let Some(widths) = fit(&listing.fields, &rows, width) else {
            return blocks(listing, width);
        };
        for (cell, &width) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&widths)) {
            *cell = wrapped(cell, width).join("\n");
        }
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for (column, field) in table.column_iter_mut().zip(&listing.fields) {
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
fn fit(fields: &[Field], rows: &[Vec<String>], width: usize) -> Option<Vec<usize>> {
    let range = |(index, field): (usize, &Field)| {
        let most = |measure: fn(&str) -> usize| rows.iter().map(|row| measure(&row[index])).max();
        let whole = most(UnicodeWidthStr::width)?;
        // Only prose may wrap: a number that is parted from its unit reads as another number.
        use FieldType::{List, Names, Text, VersionText};
        let is_prose = matches!(field.field_type(), Text | VersionText | List | Names(_));
        Some((
            if is_prose { most(longest_word)?.max(NARROWEST_PROSE).min(whole) } else { whole },
            whole,
        ))
    };
    let ranges: Vec<_> = fields.iter().enumerate().map(range).collect::<Option<_>>()?;
    let capped =
        |cap: usize| Vec::from_iter(ranges.iter().map(|&(least, whole)| cap.clamp(least, whole)));
    let fits =
        |widths: &Vec<usize>| widths.iter().map(|own| own + GAP).sum::<usize>() <= width + GAP;
    (0..=width).rev().map(capped).find(fits)
}

fn blocks(listing: &Listing, width: usize) -> Vec<String> {
    let longest = listing.fields.iter().map(|field| field.name.len()).max().unwrap_or(0);
    let column = (longest + GAP).min(width * 3 / 5);
    let block = |row: &Vec<Option<Datum>>| {
        let lines = |(field, datum): (Field, _)| {
            labelled(field.name, &printable(&readable(field, datum)), column, width)
        };
        Vec::from_iter(listing.cells(row).flat_map(lines))
    };
    Vec::from_iter(listing.rows.iter().map(block)).join(&String::new())
}
