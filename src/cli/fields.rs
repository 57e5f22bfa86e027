//! `clinfo fields`.

use clap::Args;

use super::console::Console;
use super::status::Status;
use crate::fields::list::{self, Values};
use crate::fields::search;
use crate::streams::note;
use crate::text::write_json;

const EXAMPLES: &str = "\
Examples:
  clinfo fields subgroup
  clinfo fields cl_nv_device_attribute_query
  clinfo fields local memory --json

Exit status: 0 done, 1 no field matches, 2 trouble.";

#[derive(Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Flags {
    /// List only the fields with these words, and show their bits
    ///
    /// A word may be in the name, id, description, bits or label in the report, or be an extension
    /// that the field needs.
    #[arg(value_name = "WORD")]
    words: Vec<String>,

    /// Print them as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let (fields, width) = (search(&self.words), console.width());
        if self.json {
            let described: Vec<_> = fields.iter().copied().map(list::to_json).collect();
            console.print(|out| write_json(out, &described))?;
        } else {
            // The whole list is long enough without them.
            let values = if self.words.is_empty() { Values::Hidden } else { Values::Shown };
            console.print(|out| list::write_text(out, &fields, values, width))?;
        }
        if fields.is_empty() {
            note(format_args!("no field matches '{}'", self.words.join(" ")));
        }
        Ok(Status::Done.with_verdict(!fields.is_empty()))
    }
}
