//! `clinfo devices`.

use clap::Args;

use super::console::Console;
use super::filter;
use super::hints;
use super::source::{Gathered, Source};
use super::status::Status;
use crate::devices::{Columns, Format, Header, Listing};
use crate::fields::Field;
use crate::import::choice;
use crate::streams::note;

const EXAMPLES: &str = "\
Examples:
  clinfo devices
  clinfo devices name,pci,driver --format csv
  clinfo devices id,board,opencl-c,spirv
  clinfo devices all --json
  clinfo devices id --type gpu --format tsv --no-header
  clinfo devices host,time,name,driver --from nodes/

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
        let readings = match self.source.gather(&filter.plan(&columns.fields()), console)? {
            Gathered::One(snapshot) => {
                let listing = Listing::of(filter.choose(&snapshot), &columns, header);
                let write = |out: &mut _| listing.write(out, format, width);
                return console.conclude(&snapshot, &filter.selection, write);
            }
            Gathered::Several(readings) => choice::inventory(readings),
        };
        let count = readings.len();
        let columns =
            if count > 1 && self.fields.is_empty() { columns.with_host() } else { columns };
        let mut snapshots = Vec::new();
        for reading in readings {
            match reading.open_snapshot() {
                Ok(snapshot) => snapshots.push(snapshot),
                Err(error) => note(format_args!("{error:#}")),
            }
        }
        let devices = snapshots.iter().flat_map(|snapshot| filter.choose(snapshot)).collect();
        let listing = Listing::of(devices, &columns, header);
        console.print(|out| listing.write(out, format, width))?;
        for snapshot in
            snapshots.iter().filter(|own| own.devices(&filter.selection).next().is_none())
        {
            note(format_args!("{} has no device to list", hints::host(snapshot)));
        }
        let status = hints::explain_faults(&snapshots);
        Ok(if snapshots.len() < count { Status::Trouble } else { status })
    }

    fn columns(&self, format: Format) -> Columns {
        if self.fields.is_empty() {
            return if format == Format::Table { Columns::usual_table() } else { Columns::usual() };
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
