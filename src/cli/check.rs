//! `clinfo check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::filter::Filter;
use super::source::Source;
use super::{Console, Status};
use crate::catalog::CL_DEVICE_NAME;
use crate::check::{Judgement, Verdict, junit};
use crate::fields::Requirement;
use crate::files;
use crate::probe;
use crate::probe::Probe;
use crate::protocol::RunTestKernel;
use crate::snapshot::{Precision, Snapshot};
use crate::sys;
use crate::terminal::{note, write_json};

const EXAMPLES: &str = "\
Examples:
  clinfo check --type gpu --count 8 --min-memory 80GB --run
  clinfo check --require fp64 --require 'driver>=550.54'

4G and 4GiB are 4 * 1024^3 bytes, and 4GB is 4 * 1000^3. 'clinfo fields' lists the fields.
Exit status: 0 met, 1 unmet, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// How many available devices must meet every requirement
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    count: usize,

    #[command(flatten)]
    filter: Filter,

    /// Also run a test kernel, which must pass on every matching device
    #[arg(long, conflicts_with = "from")]
    run: bool,

    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,

    /// Also write the verdict to FILE, as JUnit XML; - is stdout
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    source: Source,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let prints_junit = self.junit.as_deref().is_some_and(files::is_stdout);
        ensure!(!(prints_junit && self.json), "--json and --junit cannot both use stdout");
        let requirements = self.filter.requirements();
        let mut plan = self.filter.plan(&[]);
        plan.queries.push(CL_DEVICE_NAME.into());
        let judge = |snapshot: &Snapshot| -> Vec<_> {
            let devices = snapshot.devices(&plan.selection);
            devices.map(|(id, device)| Judgement::of(id, device, &requirements)).collect()
        };
        let (devices, snapshot) = if self.run {
            // Each test kernel is new, so a periodic check would fill them.
            sys::disable_kernel_caches();
            let mut probe = probe::start(&plan, console.options)?;
            let mut devices = judge(&probe.snapshot);
            run_kernels(&mut probe, &mut devices, &requirements);
            (devices, probe.finish())
        } else {
            let snapshot = self.source.gather(&plan, console)?;
            (judge(&snapshot), snapshot)
        };
        let (missing, faults) = (snapshot.missing(&plan.selection), snapshot.faults.clone());
        let verdict = Verdict { devices, wanted: self.count, missing, faults };

        let status = console.conclude(&snapshot, &plan.selection, |out| match self.json {
            true => write_json(out, &verdict.to_json()),
            false if prints_junit => out.write_all(junit::report(&verdict).as_bytes()),
            false => verdict.write_text(out),
        });
        if !verdict.passed() {
            note(format_args!("check failed: {}", verdict.summary()));
        }
        if let Some(path) = self.junit.as_ref().filter(|_| !prints_junit) {
            files::replace(path, junit::report(&verdict).as_bytes())?;
        }
        Ok(status?.with_verdict(verdict.passed()))
    }
}

fn parse_count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1 up")
}

fn run_kernels(probe: &mut Probe, devices: &mut [Judgement], requirements: &[Requirement]) {
    let [double, half] = [Precision::Double, Precision::Half]
        .map(|precision| requirements.iter().any(|given| given.precision() == Some(precision)));
    let matching: Vec<_> = devices.iter_mut().filter(|device| device.matches()).collect();
    let ids: Vec<_> = matching.iter().map(|device| device.id).collect();
    let answers = probe.ask_each(&ids, |device| RunTestKernel { device, double, half });
    for (device, answer) in matching.into_iter().zip(answers) {
        device.run = Some(answer);
    }
}
