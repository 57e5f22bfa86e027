//! `clinfo diff`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::Args;

use super::console::Console;
use super::filter;
use super::status::Status;
use super::values::parse_count;
use crate::diff::{self, Identity, Machine, Normalizer, Side};
use crate::fields::Field;
use crate::import::Choice;
use crate::snapshot::{DeviceId, Selection};
use crate::streams::files;
use crate::text::write_json;
use crate::{probe, report};

const EXAMPLES: &str = "\
Examples:
  clinfo diff before.json
  clinfo diff old.txt new.txt --ignore driver,clock
  clinfo diff --fleet nodes/
  clinfo diff -d 0:0 -d 1:0
  clinfo diff -d 0:0 -d 0:3 laptop.txt server.json

Exit status: 0 the same, 1 different, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Snapshots or reports: one against this machine, old and new, or a fleet; - is stdin
    #[arg(value_name = "FILE", required_unless_present = "device")]
    files: Vec<PathBuf>,

    /// Compare two devices: of this machine, of one file, or of two in this order
    #[arg(short, long, value_name = "P:D", conflicts_with = "fleet", value_parser = filter::parse_device)]
    device: Vec<DeviceId>,

    /// With -d, the same as one FILE
    #[arg(long, value_name = "FILE", requires = "device", conflicts_with = "files")]
    from: Option<PathBuf>,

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
        let files: Vec<&Path> = self.files.iter().chain(&self.from).map(PathBuf::as_path).collect();
        let paths: Vec<(&Path, Choice)> =
            files.iter().copied().zip(self.choices(files.len())?).collect();
        if !self.device.is_empty() {
            self.compare_devices(&paths, console)
        } else if self.fleet || paths.len() > 2 || files.iter().any(|path| files::is_folder(path)) {
            self.compare_fleet(&paths, console)
        } else {
            self.compare_machines(&paths, console)
        }
    }

    /// Two files, or one with this machine.
    fn compare_machines(
        &self,
        paths: &[(&Path, Choice)],
        console: &mut Console,
    ) -> anyhow::Result<Status> {
        let normalizer = &mut self.normalizer(Identity::Compared);
        let (path, choice) = paths[0];
        let old = diff::read(path, choice, normalizer)?;
        let (new, status) = match paths.get(1) {
            Some(&(path, choice)) => (diff::read(path, choice, normalizer)?, Status::Done),
            None => this_machine(Selection::default(), normalizer, console)?,
        };
        let comparison = diff::compare(&old, &new)?;
        if self.json {
            console.print(|out| write_json(out, &comparison.to_json()))?;
        } else {
            console.print(|out| comparison.write_differences(out, ""))?;
            console.print(|out| writeln!(out, "{}", comparison.summary()))?;
        }
        Ok(status.with_verdict(comparison.is_same()))
    }

    fn compare_fleet(
        &self,
        paths: &[(&Path, Choice)],
        console: &mut Console,
    ) -> anyhow::Result<Status> {
        let fleet = diff::group(paths, &mut self.normalizer(Identity::Ignored));
        console
            .print(|out| if self.json { fleet.write_json(out) } else { fleet.write_text(out) })?;
        let status = if fleet.unreadable.is_empty() { Status::Done } else { Status::Trouble };
        Ok(status.with_verdict(fleet.is_same()))
    }

    fn compare_devices(
        &self,
        paths: &[(&Path, Choice)],
        console: &mut Console,
    ) -> anyhow::Result<Status> {
        let ids = match (&self.device[..], paths.len()) {
            (&[left, right], ..=2) => [left, right],
            (&[both], 2) => [both, both],
            _ => bail!("give -d twice, and at most two files"),
        };
        let normalizer = &mut self.normalizer(Identity::Ignored);
        let (mut machines, mut status) = (Vec::new(), Status::Done);
        for &(path, choice) in paths {
            machines.push((diff::read(path, choice, normalizer)?, files::shown(path)));
        }
        if machines.is_empty() {
            let here;
            (here, status) = this_machine(Selection(ids.into()), normalizer, console)?;
            machines.push((here, "this machine".into()));
        }
        let (first, first_name) = &machines[0];
        let (last, last_name) = &machines[machines.len() - 1];
        let sides = diff::compare_devices(
            Side { id: ids[0], machine: first, name: first_name },
            Side { id: ids[1], machine: last, name: last_name },
        )?;
        let width = console.width();
        console.print(|out| {
            if self.json {
                write_json(out, &sides.comparison.to_json())
            } else {
                sides.write_text(out, width)
            }
        })?;
        Ok(status.with_verdict(sides.comparison.is_same()))
    }

    /// One for each file.
    fn choices(&self, files: usize) -> anyhow::Result<Vec<Choice>> {
        Ok(match (&self.report[..], files) {
            ([], files) => vec![Choice::Fullest; files],
            (each, files) if each.len() == files => {
                each.iter().map(|&n| Choice::Number(n)).collect()
            }
            (&[number], files) => vec![Choice::NumberIfSeveral(number); files],
            _ => bail!("give --report once, or once for each file"),
        })
    }

    fn normalizer(&self, identity: Identity) -> Normalizer {
        Normalizer::new(report::parameters(), &self.ignore, identity)
    }
}

fn this_machine(
    selection: Selection,
    normalizer: &mut Normalizer,
    console: &mut Console,
) -> anyhow::Result<(Machine, Status)> {
    let plan = diff::plan(selection);
    let snapshot = probe::gather(&plan, console.options)?;
    Ok((normalizer.normalize(&snapshot), console.conclude(&snapshot, &plan.selection, |_| Ok(()))?))
}

/// Refuses `fp64` and `fp16`: they come from the extension list, so all of it would be ignored.
fn parse_ignored(text: &str) -> Result<Field, String> {
    let field: Field = text.parse()?;
    let refusal = "it is one of the extensions, which are ignored only as a whole";
    if matches!(field.name, "fp64" | "fp16") { Err(refusal.into()) } else { Ok(field) }
}
