//! `clinfo peak`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::{Console, Status, filter};
use crate::peak::{Baseline, Peak};
use crate::protocol::Test;
use crate::terminal::write_json;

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
    filter: filter::Flags,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let tests = self.tests();
        let baseline =
            self.baseline.as_ref().map(|path| Baseline::read(path, &tests, self.tolerance));
        let peak = Peak { filter: self.filter.to_filter(), tests, baseline: baseline.transpose()? };
        let verdict = peak.run(console.options, &mut |text| {
            let text = if self.json { "" } else { text };
            console.print(|out| out.write_all(text.as_bytes())).map(|()| console.has_reader())
        })?;
        let status = console.conclude(&verdict.snapshot, &peak.filter.selection, |out| {
            if self.json { write_json(out, &verdict.to_json()) } else { Ok(()) }
        })?;
        verdict.explain();
        Ok(status.with_verdict(verdict.passed()))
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
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..100.0).contains(percent)).ok_or("expected from 0 to below 100")
}
