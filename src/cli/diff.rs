//! `clinfo diff`.

use std::io::Write;
use std::path::PathBuf;
use std::slice;

use anyhow::{bail, ensure};
use clap::Args;

use super::console::Console;
use super::filter;
use super::status::Status;
use super::values::parse_count;
use crate::diff::{self, Baseline, Fleet, Groups, Identity, Machine, Normalizer, Side, Sorted};
use crate::fields::Field;
use crate::import::{self, Reading, choice};
use crate::snapshot::{DeviceId, Selection};
use crate::streams::{input, note};
use crate::text::write_json;
use crate::{probe, report};

const EXAMPLES: &str = "\
Examples:
  clinfo diff before.json
  clinfo diff old.txt new.txt --ignore driver,clock
  clinfo diff --fleet nodes/ --baseline golden.json
  clinfo diff -d 0:0 -d 1:0
  clinfo diff -d 0:0 -d 0:3 laptop.txt server.json

Exit status: 0 the same, 1 different, 2 trouble, 3 a driver crashed or hung.";

const COMPARED: &str = "What is compared";
const STREAMS: &str = "Input and output";

#[derive(Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Flags {
    /// Snapshots or reports: old and new, a fleet, or one against this machine; - is stdin
    #[arg(value_name = "FILE", required_unless_present = "device")]
    files: Vec<PathBuf>,

    /// Compare two devices, side by side
    ///
    /// Give it twice, for devices of this machine, of one file, or of two files in this order. With
    /// two files, once stands for both.
    #[arg(short, long, value_name = "P:D", conflicts_with = "fleet", value_parser = filter::parse_device)]
    #[arg(help_heading = COMPARED)]
    device: Vec<DeviceId>,

    /// Group the machines, however few
    ///
    /// A folder stands for the files in it.
    #[arg(long, help_heading = COMPARED)]
    fleet: bool,

    /// Compare a fleet with this, and not its largest group
    #[arg(long, value_name = "FILE", conflicts_with = "device", help_heading = COMPARED)]
    baseline: Option<PathBuf>,

    /// Leave these fields out, joined by commas (repeatable)
    #[arg(long, value_name = "FIELD", value_delimiter = ',', value_parser = parse_ignored)]
    #[arg(help_heading = COMPARED)]
    ignore: Vec<Field>,

    /// With -d, the same as one FILE
    #[arg(long, value_name = "FILE", requires = "device", conflicts_with = "files")]
    #[arg(hide_short_help = true, help_heading = STREAMS)]
    from: Option<PathBuf>,

    /// Read report N where a file holds several
    ///
    /// Give it once, or once for each FILE.
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = STREAMS)]
    report: Vec<usize>,

    /// Print the differences as JSON
    #[arg(long, help_heading = STREAMS)]
    json: bool,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let files: Vec<PathBuf> = self.files.iter().chain(&self.from).cloned().collect();
        input::refuse_second_stdin(&[&files[..], self.baseline.as_slice()].concat())?;
        let is_device = |path: &&PathBuf| filter::parse_device(&path.to_string_lossy()).is_ok();
        if let Some(path) = files.iter().filter(is_device).find(|path| !path.exists()) {
            bail!("there is no file {0}; to compare that device, write -d {0}", path.display());
        }
        let is_fleet = self.fleet
            || self.baseline.is_some()
            || files.len() > 2
            || files.iter().any(|path| input::is_folder(path));
        ensure!(
            self.report.len() < 2 || self.report.len() == files.len(),
            "give --report once, or once for each file"
        );
        if !self.device.is_empty() {
            self.compare_devices(&files, console)
        } else if is_fleet {
            self.compare_fleet(&files, console)
        } else {
            self.compare_machines(&files, console)
        }
    }

    /// Two files, or one with this machine.
    fn compare_machines(&self, files: &[PathBuf], console: &mut Console) -> anyhow::Result<Status> {
        let normalizer = &mut self.normalizer(Identity::Compared);
        let old = self.read_one(files, 0, normalizer)?;
        let (new, status) = if files.len() > 1 {
            (self.read_one(files, 1, normalizer)?, Status::Done)
        } else {
            this_machine(Selection::default(), normalizer, console)?
        };
        let comparison = match diff::compare(&old, &new) {
            // A driver's fault here says more than the doubt that it leaves.
            Err(doubt) if status == Status::DriverFault => {
                note(doubt);
                return Ok(status);
            }
            outcome => outcome?,
        };
        if self.json {
            console.print(|out| write_json(out, &comparison.to_json()))?;
        } else {
            console.print(|out| comparison.write_differences(out, ""))?;
            console.print(|out| writeln!(out, "{}", comparison.summary()))?;
        }
        Ok(status.with_verdict(comparison.is_same()))
    }

    fn compare_fleet(&self, files: &[PathBuf], console: &mut Console) -> anyhow::Result<Status> {
        let mut normalizer = self.normalizer(Identity::Ignored);
        let mut baseline = None;
        if let Some(path) = &self.baseline {
            let mut readings =
                import::read(slice::from_ref(path), |own| normalizer.normalize(&own));
            ensure!(
                readings.len() == 1,
                "the baseline must be one machine, not {}",
                readings.len()
            );
            let machine = diff::open(readings.remove(0))?;
            baseline = Some(Baseline { file: input::shown(path), machine });
        }
        let mut groups = Groups::default();
        let readings = import::read(files, |snapshot| {
            let machine = normalizer.normalize(&snapshot);
            let faults = machine.faults.clone();
            Sorted { group: groups.find(machine), time: snapshot.origin.time, faults }
        });
        let mut chosen = Vec::new();
        for own in choice::by_file(readings) {
            let index = own[0].argument;
            chosen.extend(self.choose(own, index, files.len())?);
        }
        let fleet = Fleet::of(chosen, groups, baseline);
        console
            .print(|out| if self.json { fleet.write_json(out) } else { fleet.write_text(out) })?;
        let status = if fleet.is_whole() { Status::Done } else { Status::Trouble };
        Ok(status.with_verdict(fleet.is_same()))
    }

    fn compare_devices(&self, paths: &[PathBuf], console: &mut Console) -> anyhow::Result<Status> {
        let ids = match (&self.device[..], paths.len()) {
            (&[left, right], ..=2) => [left, right],
            (&[both], 2) => [both, both],
            _ => bail!("give -d twice, and at most two files"),
        };
        let normalizer = &mut self.normalizer(Identity::Ignored);
        let (mut machines, mut status) = (Vec::new(), Status::Done);
        for (index, path) in paths.iter().enumerate() {
            machines.push((self.read_one(paths, index, normalizer)?, input::shown(path)));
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

    fn read_one(
        &self,
        files: &[PathBuf],
        index: usize,
        normalizer: &mut Normalizer,
    ) -> anyhow::Result<Machine> {
        let readings = import::read(&files[index..=index], |own| normalizer.normalize(&own));
        diff::open(choice::only(self.choose(readings, index, files.len())?)?)
    }

    /// Those of one file's machines that `--report` leaves. Given once for several files, it spares
    /// those that have only one.
    fn choose<T>(
        &self,
        readings: Vec<Reading<T>>,
        index: usize,
        files: usize,
    ) -> anyhow::Result<Vec<Reading<T>>> {
        let number = match self.report[..] {
            [] => return Ok(readings),
            [number] if files > 1 && readings.len() == 1 => {
                if number > 1 {
                    note(format_args!("{}: it holds 1 report, which is read", readings[0].file));
                }
                return Ok(readings);
            }
            [number] => number,
            _ => self.report[index],
        };
        Ok(vec![choice::numbered(readings, number)?])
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
pub fn parse_ignored(text: &str) -> Result<Field, String> {
    let field: Field = text.parse()?;
    let refusal = "it is one of the extensions, which are ignored only as a whole";
    if matches!(field.name, "fp64" | "fp16") { Err(refusal.into()) } else { Ok(field) }
}
