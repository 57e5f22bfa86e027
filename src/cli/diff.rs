//! `clinfo diff`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Args;
use serde_json::json;

use super::source::{self, shown};
use super::{Console, Status};
use crate::diff::{Comparison, Examiner, Fleet, Machine};
use crate::fields::Field;
use crate::files;
use crate::probe;
use crate::terminal::{note, write_json};

const EXAMPLES: &str = "\
Examples:
  clinfo diff before.json
  clinfo diff old.txt new.txt --ignore driver,clock
  clinfo diff nodes/*.json

Exit status: 0 the same, 1 different, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Snapshots or reports: one against this machine, old and new, or a fleet; - is stdin
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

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
        let examiner = &mut Examiner::new(&self.ignore, self.files.len() > 2);
        match &self.files[..] {
            [old] => {
                let (old, plan) = (examine(old, examiner)?, Examiner::plan());
                let here = probe::start(&plan, console.options)?.finish();
                let drivers = console.conclude(&here, &plan.selection, |_| Ok(()))?;
                Ok(drivers.with_verdict(self.compare(&old, &examiner.examine(&here), console)?))
            }
            [old, new] => {
                let (old, new) = (examine(old, examiner)?, examine(new, examiner)?);
                Ok(Status::Done.with_verdict(self.compare(&old, &new, console)?))
            }
            _ => self.group(examiner, console),
        }
    }

    /// Returns whether they are the same.
    fn compare(&self, old: &Machine, new: &Machine, console: &mut Console) -> anyhow::Result<bool> {
        let comparison = Comparison::of(old, new);
        ensure!(!comparison.is_void(), "the reports have no device in common to compare");
        console.print(|out| match self.json {
            true => write_json(out, &comparison.to_json()),
            false => comparison
                .write_differences(out, "")
                .and_then(|()| writeln!(out, "{}", comparison.summary())),
        })?;
        Ok(comparison.is_same())
    }

    fn group(&self, examiner: &mut Examiner, console: &mut Console) -> anyhow::Result<Status> {
        let (mut fleet, mut unreadable) = (Fleet::default(), Vec::new());
        for path in &self.files {
            match examine(path, examiner) {
                Ok(machine) => fleet.add(shown(path), machine),
                Err(error) => {
                    note(format_args!("{error:#}"));
                    unreadable.push(json!({ "file": shown(path), "error": format!("{error:#}") }));
                }
            }
        }
        fleet.settle();
        console.print(|out| {
            if !self.json {
                return fleet.write_text(out);
            }
            let mut json = fleet.to_json();
            json["unreadable"] = json!(unreadable);
            write_json(out, &json)
        })?;
        Ok(if unreadable.is_empty() {
            Status::Done.with_verdict(fleet.is_same())
        } else {
            Status::Trouble
        })
    }
}

/// Leaving out one extension must not hide the loss of the others.
fn parse_ignored(text: &str) -> Result<Field, String> {
    let field: Field = text.parse()?;
    match field.name {
        "fp64" | "fp16" => {
            Err("it is one of the extensions, which are ignored only as a whole".into())
        }
        _ => Ok(field),
    }
}

fn examine(path: &Path, examiner: &mut Examiner) -> anyhow::Result<Machine> {
    let snapshot = source::read(path)?;
    snapshot.faults.iter().for_each(|fault| note(format_args!("{}: {fault}", shown(path))));
    Ok(examiner.examine(&snapshot))
}
