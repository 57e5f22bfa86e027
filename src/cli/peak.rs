//! `clinfo peak`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::filter::Filter;
use super::source::shown;
use super::{Console, Status};
use crate::fields::Field;
use crate::files;
use crate::peak::baseline::{self, Comparison};
use crate::peak::{Candidate, DeviceResults, PARAMS, Results, subtests, text};
use crate::probe;
use crate::probe::Probe;
use crate::protocol::Test;
use crate::snapshot::{Fault, Selection};
use crate::terminal::{note, write_json};

const EXAMPLES: &str = "\
Examples:
  clinfo peak -d 0:0 --compute-sp --global-bandwidth
  clinfo peak --json > healthy.json
  clinfo peak --baseline healthy.json --tolerance 15

Without a flag that names a test, all are run.
Exit status: 0 done, 1 a test failed or slowed down, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Measure reads of global memory
    #[arg(long)]
    global_bandwidth: bool,
    /// Measure single precision
    #[arg(long)]
    compute_sp: bool,
    /// Measure half precision
    #[arg(long)]
    compute_hp: bool,
    /// Measure double precision
    #[arg(long)]
    compute_dp: bool,
    /// Measure 32-bit integers
    #[arg(long)]
    compute_integer: bool,
    /// Measure 24-bit integers
    #[arg(long)]
    compute_intfast: bool,
    /// Measure copies to and from the host
    #[arg(long)]
    transfer_bandwidth: bool,
    /// Measure the round trip of a launch
    #[arg(long)]
    kernel_latency: bool,
    /// Measure everything
    #[arg(long)]
    all_tests: bool,

    /// Print the results as JSON, at the end
    #[arg(long)]
    json: bool,

    /// Fail on a slowdown since this earlier --json output
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// How much slower than the baseline a figure may be
    #[arg(long, value_name = "PERCENT", default_value = "10", requires = "baseline", value_parser = parse_percent)]
    tolerance: f64,

    #[command(flatten)]
    filter: Filter,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let tests = self.tests();
        let baseline = self.read_baseline(&tests)?;
        let plan = self.filter.plan(&PARAMS.map(Field::of));
        let mut probe = probe::start(&plan, console.options)?;
        let results = self.measure(&mut probe, &plan.selection, &tests, console)?;
        let snapshot = probe.finish();

        let present = snapshot.devices(&plan.selection).map(|(id, d)| DeviceResults::of(id, d));
        let unchosen = Vec::from_iter(
            present.filter(|device| results.devices.iter().all(|other| other.id != device.id)),
        );
        let unchosen = plan.selection.is_everything().then_some(&unchosen[..]);
        let comparison =
            baseline.map(|old| Comparison::of(&old, &results, unchosen, self.tolerance));
        let status = console.conclude(&snapshot, &plan.selection, |out| {
            if !self.json {
                return Ok(());
            }
            let mut json = json!(results);
            json["faults"] = snapshot.faults.iter().map(Fault::to_json).collect();
            json["baseline"] = json!(comparison);
            write_json(out, &json)
        })?;
        if let Some(Comparison { compared, regressions }) = &comparison {
            regressions.iter().for_each(note);
            note(format_args!(
                "figures compared with the baseline: {compared}; regressions: {}",
                regressions.len()
            ));
        }
        if results.devices.is_empty() && snapshot.devices(&plan.selection).next().is_some() {
            note("no device meets the requirements");
        }
        let passed = !results.devices.is_empty()
            && snapshot.missing(&plan.selection).is_empty()
            && !results.devices.iter().any(DeviceResults::has_failures)
            && comparison.is_none_or(|comparison| comparison.passed());
        Ok(status.with_verdict(passed))
    }

    /// In the order that they run.
    fn tests(&self) -> Vec<Test> {
        let tests = [
            (self.global_bandwidth, Test::GlobalBandwidth),
            (self.compute_sp, Test::ComputeSp),
            (self.compute_hp, Test::ComputeHp),
            (self.compute_dp, Test::ComputeDp),
            (self.compute_integer, Test::ComputeInteger),
            (self.compute_intfast, Test::ComputeIntfast),
            (self.transfer_bandwidth, Test::TransferBandwidth),
            (self.kernel_latency, Test::KernelLatency),
        ];
        let all = self.all_tests || !tests.iter().any(|(is_named, _)| *is_named);
        tests.into_iter().filter_map(|(is_named, test)| (all || is_named).then_some(test)).collect()
    }

    /// The baseline's rows for these tests.
    fn read_baseline(&self, tests: &[Test]) -> anyhow::Result<Option<Results>> {
        let Some(path) = &self.baseline else { return Ok(None) };
        let mut old = files::read(path)
            .and_then(|text| baseline::parse(&text))
            .with_context(|| format!("cannot use {} as a baseline", shown(path)))?;
        old.devices
            .iter_mut()
            .for_each(|device| device.results.retain(|row| tests.contains(&row.test)));
        Ok(Some(old))
    }

    /// Prints the text as it goes. It stops if the reader has left and no baseline needs the rest.
    fn measure(
        &self,
        probe: &mut Probe,
        selection: &Selection,
        tests: &[Test],
        console: &mut Console,
    ) -> anyhow::Result<Results> {
        let devices = self.filter.choose(&probe.snapshot, selection).into_iter();
        let devices: Vec<_> =
            devices.map(|(id, d)| (id, Candidate::of(id, d), DeviceResults::of(id, d))).collect();
        let rows: usize =
            tests.iter().flat_map(|&test| subtests(test)).map(|(_, rows)| rows.len()).sum();
        let style =
            ProgressStyle::with_template("[{bar:30}] {pos}/{len} {msg}")?.progress_chars("=> ");
        let bar = ProgressBar::new((devices.len() * rows) as u64).with_style(style);
        let mut show = |text: String| {
            let text = if self.json { "" } else { &text };
            bar.suspend(|| console.print(|out| out.write_all(text.as_bytes())))?;
            anyhow::Ok(console.has_reader() || self.baseline.is_some())
        };

        let (mut measured, mut platform) = (Vec::new(), None);
        for (id, candidate, mut device) in devices {
            if platform.replace(id.platform) != Some(id.platform) {
                show(text::platform(&device))?;
            }
            show(text::device(&device))?;
            for &test in tests {
                bar.set_message(format!("{id} {}", text::title(test)));
                for row in candidate.rows(probe, test) {
                    bar.inc(1);
                    let goes_on = show(text::row(&row))?;
                    device.results.push(row);
                    if !goes_on {
                        measured.push(device);
                        return Ok(Results::new(measured));
                    }
                }
            }
            show("\n".into())?;
            measured.push(device);
        }
        Ok(Results::new(measured))
    }
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..100.0).contains(percent)).ok_or("expected from 0 to below 100")
}
