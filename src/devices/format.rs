//! Writing a listing in each format.

use std::io::{self, Write};

use clap::ValueEnum;

use super::listing::Listing;
use super::{json, table};
use crate::fields::Datum;
use crate::text::write_json;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Tsv,
    Csv,
    Json,
}

impl Listing {
    /// A table is made to fit `width`.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: Format,
        width: Option<u16>,
    ) -> io::Result<()> {
        match format {
            Format::Table => {
                for line in table::lines(self, width.map(usize::from)) {
                    writeln!(out, "{}", line.trim_end())?;
                }
            }
            Format::Tsv => {
                for cells in self.lines(|_, datum| datum.map(tsv_cell).unwrap_or_default()) {
                    writeln!(out, "{}", cells.join("\t"))?;
                }
            }
            Format::Csv => {
                // Through memory, because the crate's errors would hide a closed pipe.
                let mut csv = csv::Writer::from_writer(Vec::new());
                for cells in self.lines(|_, datum| datum.map(inert).unwrap_or_default()) {
                    csv.write_record(cells)?;
                }
                out.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)?;
            }
            Format::Json => write_json(out, &json::devices(self))?,
        }
        Ok(())
    }
}

/// A cell that starts with a quote is quoted, or a reader would look for its end in the next cells.
fn tsv_cell(datum: &Datum) -> String {
    let text = inert(datum);
    if text.starts_with('"') { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// A cell that no spreadsheet takes for a formula.
fn inert(datum: &Datum) -> String {
    let text = datum.bare();
    let is_formula = text.trim_start_matches(is_invisible).starts_with(['=', '+', '-', '@']);
    if is_formula && !matches!(datum, Datum::Number(_)) { format!("'{text}") } else { text }
}

fn is_invisible(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::devices::{Column, Header};
    use crate::text::is_unsafe;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_stays_one_harmless_cell(start in "[ \t=+@\"-]{0,2}", rest: Vec<char>) {
            let name = start + &String::from_iter(rest);
            let columns = ["name", "clock"].map(|name| name.parse().unwrap());
            let rows = vec![vec![Some(Datum::Text(name.clone())), Some(Datum::Number(-1))]];
            let listing = Listing { columns: columns.into(), rows, header: Header::Hidden, is_all: false };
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
            let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(tsv.as_bytes());
            let cells = reader.headers()?;
            let [own, other] = [cells, &record].map(|cells| cells[0].trim_start_matches('\u{feff}'));
            prop_assert_eq!((cells.len(), own), (2, other));
            prop_assert!(json.matches(is_unsafe).all(|found| found == "\n"));
            prop_assert_eq!(&serde_json::from_str::<Value>(&json)?[0]["name"], &json!(name));
        }

        #[test]
        fn a_table_fits_the_terminal_and_breaks_no_word(
            texts in prop::collection::vec("[a-z_显]{1,18}( [a-z_-]{1,36}){0,5}", 6),
            width in 40..160u16,
        ) {
            let columns = ["name", "vendor", "extensions"].map(Column::named).into();
            let row = |texts: &[String]| texts.iter().cloned().map(Datum::Text).map(Some).collect();
            let listing = Listing { columns, rows: texts.chunks(3).map(row).collect(), header: Header::Shown, is_all: false };
            let lines = table::lines(&listing, Some(width.into()));
            prop_assert!(lines.iter().all(|line| unicode_width::UnicodeWidthStr::width(line.trim_end()) <= width.into()));
            let is_shown = |word| lines.iter().any(|line| line.split(' ').any(|own| own == word));
            prop_assert!(texts.iter().flat_map(|text| text.split(' ')).all(is_shown));
        }
    }
}
