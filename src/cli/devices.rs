//! `clinfo devices`.

use std::io::Write;

use anyhow::bail;
use clap::Args;

use super::console::Console;
use super::filter;
use super::hints;
use super::source::{Gathered, Source};
use super::status::Status;
use crate::devices::{self, Column, Columns, Format, Header, Listing, NoValue};
use crate::fields::Field;
use crate::import::choice;
use crate::snapshot::{DeviceId, Subject};
use crate::streams::note;

const EXAMPLES: &str = "\
Examples:
  clinfo devices
  clinfo devices name,pci,driver --format csv
  clinfo devices name,compute_units --json
  clinfo devices memory -d 0:0 --value
  clinfo devices all
  clinfo devices id --type gpu --format tsv --no-header
  clinfo devices host,time,name,driver --from nodes/

Exit status: 0 done, even with no device, 1 --value has no device or no value,
2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Flags {
    /// The columns, joined by commas, or all; see 'clinfo fields'
    #[arg(value_name = "FIELD", value_delimiter = ',', value_parser = parse_choice)]
    fields: Vec<Choice>,

    #[command(flatten, next_help_heading = "Devices")]
    filter: filter::Flags,

    #[command(flatten, next_help_heading = "Input and output")]
    source: Source,

    /// Print a table (the default), tsv, csv or json
    ///
    /// A table has readable units, and the others have bare values.
    #[arg(long, default_value = "table", hide_default_value = true, hide_possible_values = true)]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Print one field of one device, bare, or fail
    ///
    /// The status is 1 if no device matches or it has no such value, and 2 if several match.
    #[arg(long, conflicts_with_all = ["format", "json"])]
    value: bool,

    /// Leave out the line of field names
    #[arg(long)]
    no_header: bool,
}

#[derive(Clone)]
pub enum Choice {
    One(Column),
    All,
}

/// What is printed of the chosen devices.
enum Output {
    Listing(Columns, Format),
    Value(Field),
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let (mut output, filter) = (self.output()?, self.filter.to_filter()?);
        let fields = match &output {
            Output::Listing(columns, _) => columns.fields(),
            Output::Value(field) => vec![*field],
        };
        let readings = match self.source.gather(&filter.plan(&fields), console)? {
            Gathered::One(snapshot) => {
                let printed = self.print(&output, filter.choose(&snapshot), console);
                let status = console.conclude(&snapshot, &filter.selection, |_| Ok(()))?;
                return Ok(status.with_verdict(printed?));
            }
            Gathered::Several(readings) => choice::inventory(readings),
        };
        let count = readings.len();
        if let Output::Listing(columns, _) = &mut output
            && count > 1
            && self.fields.is_empty()
        {
            columns.add_host();
        }
        let mut snapshots = Vec::new();
        for reading in readings {
            match reading.open_snapshot() {
                Ok(snapshot) => snapshots.push(snapshot),
                Err(error) => note(format_args!("{error:#}")),
            }
        }
        let devices = snapshots.iter().flat_map(|snapshot| filter.choose(snapshot)).collect();
        let printed = self.print(&output, devices, console)?;
        for snapshot in
            snapshots.iter().filter(|own| own.devices(&filter.selection).next().is_none())
        {
            note(format_args!("{} has no device to list", hints::host(snapshot)));
        }
        let status = hints::explain_faults(&snapshots).with_verdict(printed);
        Ok(if snapshots.len() < count { Status::Trouble } else { status })
    }

    fn output(&self) -> anyhow::Result<Output> {
        if self.value {
            let [Choice::One(column)] = &self.fields[..] else {
                bail!("--value needs one field, as in 'clinfo devices memory -d 0:0 --value'");
            };
            if self.filter.device.len() > 1 {
                bail!("--value is for one device, so give -d once");
            }
            return Ok(Output::Value(column.field));
        }
        let format = if self.json { Format::Json } else { self.format };
        let columns = match format {
            _ if !self.fields.is_empty() => columns(&self.fields),
            Format::Table => Columns::usual_table(),
            _ => Columns::usual(),
        };
        Ok(Output::Listing(columns, format))
    }

    /// Returns whether there was something to print.
    fn print(
        &self,
        output: &Output,
        devices: Vec<(DeviceId, Subject)>,
        console: &mut Console,
    ) -> anyhow::Result<bool> {
        match output {
            Output::Listing(columns, format) => {
                let header = if self.no_header { Header::Hidden } else { Header::Shown };
                let (listing, width) = (Listing::of(devices, columns, header), console.width());
                console.print(|out| listing.write(out, *format, width))?;
            }
            Output::Value(field) => match devices::value(*field, &devices) {
                Ok(value) => console.print(|out| writeln!(out, "{value}"))?,
                Err(NoValue::Ambiguous(why)) => bail!(why),
                Err(NoValue::Absent(why)) => {
                    note(why);
                    return Ok(false);
                }
            },
        }
        Ok(true)
    }
}

pub fn columns(choices: &[Choice]) -> Columns {
    let mut columns = Vec::new();
    for choice in choices {
        match choice {
            Choice::One(column) => columns.push(column.clone()),
            Choice::All => return Columns::All,
        }
    }
    Columns::Named(columns)
}

pub fn parse_choice(text: &str) -> Result<Choice, String> {
    if text.trim().eq_ignore_ascii_case("all") {
        Ok(Choice::All)
    } else {
        text.parse().map(Choice::One)
    }
}
