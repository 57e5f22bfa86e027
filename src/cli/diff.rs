//! `clinfo diff`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;

use super::{Console, Status, parse_count};
use crate::diff::{self, Machine, Normalizer};
use crate::fields::Field;
use crate::import::Choice;
use crate::terminal::write_json;
use crate::{files, probe, report};

const EXAMPLES: &str = "\
Examples:
  clinfo diff before.json
  clinfo diff old.txt new.txt --ignore driver,clock
  clinfo diff --fleet nodes/

Exit status: 0 the same, 1 different, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Snapshots or reports: one against this machine, old and new, or a fleet; - is stdin
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Group the files, however few; a folder stands for the files in it
    #[arg(long)]
    fleet: bool,

    /// Read report N where a file holds several; give it once, or once for each FILE
    #[arg(long, value_name = "N", value_parser = parse_count)]
    report: Vec<usize>,

    /// Leave these fields out, joined by commas (repeatable)
    #[arg(long, value_name = "FIELD", value_delimiter = ',', value_parser = parse_ignored)]
    ignore: Vec<Field>,

    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let stdins = self.files.iter().filter(|path| files::is_stdin(path)).count();
        ensure!(stdins < 2, "stdin can be read only once");
        let paths = Vec::from_iter(self.files.iter().map(PathBuf::as_path).zip(self.choices()?));
        let is_fleet =
            self.fleet || paths.len() > 2 || self.files.iter().any(|path| files::is_folder(path));
        let normalizer = &mut Normalizer::new(report::parameters(), &self.ignore, is_fleet);
        let mut read = |(path, choice)| diff::read(path, choice, normalizer);
        match paths[..] {
            [old] if !is_fleet => {
                let (old, plan) = (read(old)?, diff::plan());
                let here = probe::gather(&plan, console.options)?.finish();
                let status = console.conclude(&here, &plan.selection, |_| Ok(()))?;
                Ok(status.with_verdict(self.print(&old, &normalizer.normalize(&here), console)?))
            }
            [old, new] if !is_fleet => {
                let (old, new) = (read(old)?, read(new)?);
                Ok(Status::Done.with_verdict(self.print(&old, &new, console)?))
            }
            _ => {
                let fleet = diff::group(&paths, normalizer);
                console.print(|out| match self.json {
                    true => write_json(out, &fleet.to_json()),
                    false => fleet.write_text(out),
                })?;
                let status =
                    if fleet.unreadable.is_empty() { Status::Done } else { Status::Trouble };
                Ok(status.with_verdict(fleet.is_same()))
            }
        }
    }

    /// One for each file.
    fn choices(&self) -> anyhow::Result<Vec<Choice>> {
        Ok(match (&self.report[..], self.files.len()) {
            ([], files) => vec![Choice::Fullest; files],
            (each, files) if each.len() == files => {
                each.iter().map(|&n| Choice::Number(n)).collect()
            }
            (&[number], files) => vec![Choice::NumberIfSeveral(number); files],
            _ => bail!("give --report once, or once for each file"),
        })
    }

    /// Prints the differences, and returns whether there are none.
    fn print(&self, old: &Machine, new: &Machine, console: &mut Console) -> anyhow::Result<bool> {
        let comparison = diff::compare(old, new)?;
        console.print(|out| match self.json {
            true => write_json(out, &comparison.to_json()),
            false => comparison
                .write_differences(out, "")
                .and_then(|()| writeln!(out, "{}", comparison.summary())),
        })?;
        Ok(comparison.is_same())
    }
}

/// Refuses `fp64` and `fp16`: they come from the extension list, so all of it would be ignored.
fn parse_ignored(text: &str) -> Result<Field, String> {
    let field: Field = text.parse()?;
    let refusal = "it is one of the extensions, which are ignored only as a whole";
    if matches!(field.name, "fp64" | "fp16") { Err(refusal.into()) } else { Ok(field) }
}
