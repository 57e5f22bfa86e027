//! `clinfo devices` and `clinfo fields`.

use std::io::Write;

use clap::Args;

use super::source::Source;
use super::{Console, Status, filter};
use crate::devices::{AT_A_GLANCE, Format, Listing};
use crate::fields::Field;

const EXAMPLES: &str = "\
Examples:
  clinfo devices
  clinfo devices name,pci,driver --format csv
  clinfo devices id --type gpu --format tsv --no-header

Exit status: 0 done, even with no device, 2 trouble, 3 a driver crashed or hung.";

pub const FIELD_EXAMPLES: &str = "\
Examples:
  clinfo fields | grep -i memory

Exit status: 0 done, 2 trouble.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// The columns, joined by commas; 'clinfo fields' lists them
    #[arg(value_name = "FIELD", value_delimiter = ',')]
    fields: Vec<Field>,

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

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let usual = AT_A_GLANCE.map(Field::named);
        let (fields, width) = match self.fields.as_slice() {
            [] => (&usual[..], console.width().or(Some(80))),
            chosen => (chosen, console.width()),
        };
        let format = if self.json { Format::Json } else { self.format };
        let filter = self.filter.to_filter();
        let snapshot = self.source.gather(&filter.plan(fields), console)?;
        let listing = Listing::of(filter.choose(&snapshot), fields, !self.no_header);
        console.conclude(&snapshot, &filter.selection, |out| listing.write(out, format, width))
    }
}

pub fn list_fields(console: &mut Console) -> anyhow::Result<Status> {
    console.print(|out| {
        Field::all().try_for_each(|field| {
            let (name, kind) = (field.name, field.field_type().name());
            writeln!(out, "{name:<46}  {kind:<7}  {}", field.description())
        })
    })?;
    Ok(Status::Done)
}
