//! `clinfo devices`.

use clap::Args;

use super::console::Console;
use super::filter;
use super::source::Source;
use super::status::Status;
use crate::devices::{Columns, Format, Header, Listing};
use crate::fields::Field;

const EXAMPLES: &str = "\
Examples:
  clinfo devices
  clinfo devices name,pci,driver --format csv
  clinfo devices id,board,opencl-c,spirv
  clinfo devices all --json
  clinfo devices id --type gpu --format tsv --no-header

Exit status: 0 done, even with no device, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// The columns, joined by commas, or all; 'clinfo fields' lists them
    #[arg(value_name = "FIELD", value_delimiter = ',', value_parser = parse_column)]
    fields: Vec<Column>,

    /// A table has readable units, and the others bare values
    #[arg(long, default_value = "table")]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Leave out the line of field names
    #[arg(long)]
    no_header: bool,

    #[command(flatten)]
    filter: filter::Flags,

    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy)]
enum Column {
    One(Field),
    All,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let format = if self.json { Format::Json } else { self.format };
        let columns = self.columns(format);
        let header = if self.no_header { Header::Hidden } else { Header::Shown };
        let (filter, width) = (self.filter.to_filter()?, console.width());
        let snapshot = self.source.gather(&filter.plan(&columns.fields()), console)?;
        let listing = Listing::of(filter.choose(&snapshot), &columns, header);
        console.conclude(&snapshot, &filter.selection, |out| listing.write(out, format, width))
    }

    fn columns(&self, format: Format) -> Columns {
        if self.fields.is_empty() {
            return if format == Format::Table { Columns::UsualTable } else { Columns::usual() };
        }
        let mut fields = Vec::new();
        for column in &self.fields {
            match *column {
                Column::One(field) => fields.push(field),
                Column::All => return Columns::All,
            }
        }
        Columns::Named(fields)
    }
}

fn parse_column(text: &str) -> Result<Column, String> {
    if text.trim().eq_ignore_ascii_case("all") {
        Ok(Column::All)
    } else {
        text.parse().map(Column::One)
    }
}
