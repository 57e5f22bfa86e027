//! `clinfo fields`.

use clap::Args;

use super::console::Console;
use super::status::Status;
use crate::fields::list;
use crate::streams::note;
use crate::text::write_json;

const EXAMPLES: &str = "\
Examples:
  clinfo fields svm
  clinfo fields local memory --json

Exit status: 0 done, 1 no field matches, 2 trouble.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// List only the fields with these words in their name, description or label in the report
    #[arg(value_name = "WORD")]
    words: Vec<String>,

    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let (fields, width) = (list::search(&self.words), console.width());
        if self.json {
            let described: Vec<_> = fields.iter().copied().map(list::describe).collect();
            console.print(|out| write_json(out, &described))?;
        } else {
            console.print(|out| list::write_text(out, &fields, width))?;
        }
        if fields.is_empty() {
            note(format_args!("no field matches '{}'", self.words.join(" ")));
        }
        Ok(Status::Done.with_verdict(!fields.is_empty()))
    }
}
