//! `clinfo devices`.

use clap::Args;

use super::source::Source;
use super::{Console, Status, filter};
use crate::devices::{Columns, Format, Listing};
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
        let field = |&column| if let Column::One(field) = column { Some(field) } else { None };
        let columns = match self.fields.iter().map(field).collect::<Option<Vec<_>>>() {
            Some(fields) if fields.is_empty() => Columns::usual(format),
            Some(fields) => Columns::Named(fields),
            None => Columns::All,
        };
        let (filter, width) = (self.filter.to_filter()?, console.width());
        let snapshot = self.source.gather(&filter.plan(&columns.fields()), console)?;
        let listing = Listing::of(filter.choose(&snapshot), &columns, !self.no_header);
        console.conclude(&snapshot, &filter.selection, |out| listing.write(out, format, width))
    }
}

fn parse_column(text: &str) -> Result<Column, String> {
    if text.trim().eq_ignore_ascii_case("all") {
        Ok(Column::All)
    } else {
        text.parse().map(Column::One)
    }
}
