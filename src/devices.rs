//! A row for each device, as a table or for machines.

use std::io::{self, Write};

use clap::ValueEnum;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, Width, presets};
use serde_json::{Map, Value, json};

use crate::fields::{Datum, Field, FieldType};
use crate::snapshot::{DeviceId, Subject};
use crate::terminal::{printable, write_json};
use crate::text::joined;

pub const AT_A_GLANCE: [&str; 6] = ["id", "name", "type", "opencl", "memory", "compute-units"];
const NARROWEST_PROSE: u16 = 16;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Tsv,
    Csv,
    Json,
}

pub struct Listing<'a> {
    fields: &'a [Field],
    /// A value for each field, where it is known.
    rows: Vec<Vec<Option<Datum>>>,
    header: bool,
}

impl<'a> Listing<'a> {
    pub fn of(devices: Vec<(DeviceId, Subject)>, fields: &'a [Field], header: bool) -> Self {
        let row =
            |(id, device)| fields.iter().map(|field| field.read_or_warn(id, device)).collect();
        Listing { fields, rows: devices.into_iter().map(row).collect(), header }
    }

    /// A table wraps its text to fit `width`.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: Format,
        width: Option<u16>,
    ) -> io::Result<()> {
        match format {
            Format::Table => {
                self.table(width).lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
            }
            Format::Tsv => self
                .lines(|_, datum| datum.map(Datum::bare).unwrap_or_default())
                .try_for_each(|cells| writeln!(out, "{}", joined(cells, "\t"))),
            Format::Csv => {
                // Through memory, because the crate's errors would hide a closed pipe.
                let mut csv = csv::Writer::from_writer(Vec::new());
                self.lines(|_, datum| datum.map(inert).unwrap_or_default())
                    .try_for_each(|cells| csv.write_record(cells))?;
                out.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
            Format::Json => {
                let object = |row: &Vec<Option<Datum>>| {
                    let members = self.fields.iter().zip(row);
                    Map::from_iter(members.map(|(field, datum)| (field.name.into(), json!(datum))))
                };
                write_json(out, &Value::from_iter(self.rows.iter().map(object)))
            }
        }
    }

    /// The header and the rows, with nothing in a cell that could end it.
    fn lines(
        &self,
        cell: fn(Field, Option<&Datum>) -> String,
    ) -> impl Iterator<Item = Vec<String>> {
        let header = self.header.then(|| self.fields.iter().map(|f| f.name.into()).collect());
        header.into_iter().chain(self.rows.iter().map(move |row| {
            let cells = self.fields.iter().zip(row).map(|(&f, datum)| cell(f, datum.as_ref()));
            cells.map(|text| printable(&text).into_owned()).collect()
        }))
    }

    fn table(&self, width: Option<u16>) -> Table {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).add_rows(
            self.lines(|field, datum| datum.map_or("-".into(), |d| d.readable(field.field_type()))),
        );
        if let Some(width) = width {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        }
        let (last, widths) = (self.fields.len() - 1, table.column_max_content_widths());
        for (index, (column, field)) in table.column_iter_mut().zip(self.fields).enumerate() {
            column.set_padding((0, if index == last { 0 } else { 2 }));
            // Only prose may wrap: a number that is broken across lines reads as another number.
            use FieldType::{List, Names, Text, VersionText};
            let is_prose = matches!(field.field_type(), Text | VersionText | List | Names(_));
            column.set_constraint(match is_prose && widths[index] > NARROWEST_PROSE {
                true => ColumnConstraint::LowerBoundary(Width::Fixed(NARROWEST_PROSE)),
                false => ColumnConstraint::ContentWidth,
            });
            if field.field_type().is_number() {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table
    }
}

/// A CSV cell that no spreadsheet takes for a formula.
fn inert(datum: &Datum) -> String {
    let text = datum.bare();
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !matches!(datum, Datum::Number(_)) { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::terminal::is_unsafe;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_stays_one_harmless_cell(start in "[ \t=+@\"-]{0,2}", rest: Vec<char>) {
            let name = start + &String::from_iter(rest);
            let fields = ["name", "clock"].map(|name| name.parse().unwrap());
            let rows = vec![vec![Some(Datum::Text(name.clone())), Some(Datum::Number(-1))]];
            let listing = Listing { fields: &fields, rows, header: false };
            let [table, tsv, csv, json] = [Format::Table, Format::Tsv, Format::Csv, Format::Json].map(|format| {
                let mut out = Vec::new();
                listing.write(&mut out, format, None).unwrap();
                String::from_utf8(out).unwrap()
            });

            prop_assert_eq!(table.matches(is_unsafe).collect::<String>(), "\n");
            prop_assert_eq!(tsv.matches(is_unsafe).collect::<String>(), "\t\n");
            prop_assert_eq!(csv.matches(is_unsafe).collect::<String>(), "\n");
            let record = csv::Reader::from_reader(csv.as_bytes()).headers()?.clone();
            prop_assert_eq!((record.len(), &record[1]), (2, "-1"));
            prop_assert!(!record[0].trim_start().starts_with(['=', '+', '-', '@']));
            prop_assert!(json.matches(is_unsafe).all(|found| found == "\n"));
            prop_assert_eq!(&serde_json::from_str::<Value>(&json)?[0]["name"], &json!(name));
        }
    }
}
