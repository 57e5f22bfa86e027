//! A row for each device, as a table or for machines.

mod choice;
mod table;

use std::io::{self, Write};

use clap::ValueEnum;
use serde_json::{Map, Value, json};

pub use choice::{Columns, USUAL};

use crate::fields::{Datum, Field};
use crate::snapshot::{DeviceId, Subject};
use crate::text::{printable, write_json};
use itertools::join;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Tsv,
    Csv,
    Json,
}

pub struct Listing {
    fields: Vec<Field>,
    /// A value for each field, where it is known.
    rows: Vec<Vec<Option<Datum>>>,
    header: bool,
    /// Whether an object or a block leaves out what its device has no value for.
    is_sparse: bool,
}

impl Listing {
    pub fn of(devices: Vec<(DeviceId, Subject)>, columns: &Columns, header: bool) -> Listing {
        let fields = columns.shown(&devices);
        let row = |(id, device)| fields.iter().map(|&f| columns.read(f, id, device)).collect();
        let rows = devices.into_iter().map(row).collect();
        Listing { fields, rows, header, is_sparse: matches!(columns, Columns::All) }
    }

    /// A table is made to fit `width`.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: Format,
        width: Option<u16>,
    ) -> io::Result<()> {
        match format {
            Format::Table => table::lines(self, width.map(usize::from))
                .iter()
                .try_for_each(|line| writeln!(out, "{}", line.trim_end())),
            Format::Tsv => self
                .lines(|_, datum| datum.map(Datum::bare).unwrap_or_default())
                .try_for_each(|cells| writeln!(out, "{}", join(cells, "\t"))),
            Format::Csv => {
                // Through memory, because the crate's errors would hide a closed pipe.
                let mut csv = csv::Writer::from_writer(Vec::new());
                self.lines(|_, datum| datum.map(inert).unwrap_or_default())
                    .try_for_each(|cells| csv.write_record(cells))?;
                out.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
            Format::Json => {
                let object = |row: &Vec<Option<Datum>>| {
                    let members = self.cells(row);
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

    fn cells<'a>(
        &self,
        row: &'a [Option<Datum>],
    ) -> impl Iterator<Item = (Field, Option<&'a Datum>)> {
        let cells = self.fields.iter().copied().zip(row.iter().map(Option::as_ref));
        cells.filter(|(_, datum)| datum.is_some() || !self.is_sparse)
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
    use crate::text::is_unsafe;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_stays_one_harmless_cell(start in "[ \t=+@\"-]{0,2}", rest: Vec<char>) {
            let name = start + &String::from_iter(rest);
            let fields = ["name", "clock"].map(|name| name.parse().unwrap());
            let rows = vec![vec![Some(Datum::Text(name.clone())), Some(Datum::Number(-1))]];
            let listing = Listing { fields: fields.into(), rows, header: false, is_sparse: false };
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

        #[test]
        fn a_table_fits_the_terminal_and_breaks_no_word(
            texts in prop::collection::vec("[a-z_显]{1,18}( [a-z_-]{1,36}){0,5}", 6),
            width in 40..160u16,
        ) {
            let fields = ["name", "vendor", "extensions"].map(Field::named).into();
            let row = |texts: &[String]| texts.iter().cloned().map(Datum::Text).map(Some).collect();
            let listing = Listing { fields, rows: texts.chunks(3).map(row).collect(), header: true, is_sparse: false };
            let lines = table::lines(&listing, Some(width.into()));
            prop_assert!(lines.iter().all(|line| unicode_width::UnicodeWidthStr::width(line.trim_end()) <= width.into()));
            let is_shown = |word| lines.iter().any(|line| line.split(' ').any(|own| own == word));
            prop_assert!(texts.iter().flat_map(|text| text.split(' ')).all(is_shown));
        }
    }
}
