//! `clinfo peak`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};

use super::console::Console;
use super::filter;
use super::status::Status;
use super::values::parse_duration;
use crate::peak::{Baseline, Peak};
use crate::protocol::Test;
use crate::text::write_json;

const EXAMPLES: &str = "\
Examples:
  clinfo peak -d 0:0 --compute-sp --global-bandwidth
  clinfo peak --json > healthy.json
  clinfo peak --baseline healthy.json --tolerance 15
  clinfo peak --type gpu --compare-siblings
  clinfo peak --type gpu --soak 10m --compare-siblings

Without a flag that names a test, those from --global-bandwidth to --kernel-latency are run.
clpeak 2's names for those flags work too.
Exit status: 0 done, 1 a test failed or slowed down, 2 trouble, 3 a driver crashed or hung.";

const RESULTS: &str = "Results";

#[derive(Args)]
#[command(after_long_help = EXAMPLES, group = ArgGroup::new("comparison").multiple(true))]
pub struct Flags {
    #[command(flatten, next_help_heading = "Devices")]
    filter: filter::Flags,

    /// Take only these platforms, as in clpeak
    #[arg(long, value_name = "P,...", value_delimiter = ',', hide_short_help = true)]
    cl_platform: Vec<u32>,

    /// Take only these devices of each platform, as in clpeak
    #[arg(long, value_name = "D,...", value_delimiter = ',', hide_short_help = true)]
    cl_device: Vec<u32>,

    #[command(flatten, next_help_heading = "Tests")]
    tests: TestFlags,

    /// Instead, load all devices at once, such as for 10m
    #[arg(long, value_name = "DURATION", conflicts_with = "TestFlags", value_parser = parse_duration)]
    soak: Option<Duration>,

    /// Print the results as JSON, at the end
    #[arg(long, help_heading = RESULTS)]
    json: bool,

    /// Fail on a slowdown since this earlier --json output
    #[arg(long, value_name = "FILE", group = "comparison", help_heading = RESULTS)]
    baseline: Option<PathBuf>,

    /// Fail if a device lags the others of its model
    #[arg(long, group = "comparison", help_heading = RESULTS)]
    compare_siblings: bool,

    /// How much slower than the baseline or its siblings a figure may be
    #[arg(long, value_name = "PERCENT", default_value = "10", requires = "comparison", value_parser = parse_percent)]
    #[arg(hide_short_help = true, help_heading = RESULTS)]
    tolerance: f64,
}

#[derive(Args)]
struct TestFlags {
    /// Measure reads of global memory
    #[arg(long, alias = "global-memory-bandwidth")]
    global_bandwidth: bool,
    /// Measure single precision
    #[arg(long, alias = "single-precision-compute")]
    compute_sp: bool,
    /// Measure half precision
    #[arg(long, alias = "half-precision-compute", hide_short_help = true)]
    compute_hp: bool,
    /// Measure double precision
    #[arg(long, alias = "double-precision-compute", hide_short_help = true)]
    compute_dp: bool,
    /// Measure 32-bit integers
    #[arg(long, alias = "integer-compute", hide_short_help = true)]
    compute_integer: bool,
    /// Measure 24-bit integers
    #[arg(long, alias = "integer-compute-fast", hide_short_help = true)]
    compute_intfast: bool,
    /// Measure copies to and from the host
    #[arg(long)]
    transfer_bandwidth: bool,
    /// Measure the round trip of a launch
    #[arg(long, alias = "kernel-launch-latency", hide_short_help = true)]
    kernel_latency: bool,
    /// Measure reads of local memory
    #[arg(long, hide_short_help = true)]
    local_memory_bandwidth: bool,
    /// Measure reads of an image
    #[arg(long, hide_short_help = true)]
    image_memory_bandwidth: bool,
    /// Measure products of halves that are added in single precision
    #[arg(long, hide_short_help = true)]
    mixed_precision_compute: bool,
    /// Measure 8-bit integers
    #[arg(long, hide_short_help = true)]
    integer_compute_char: bool,
    /// Measure 16-bit integers
    #[arg(long, hide_short_help = true)]
    integer_compute_short: bool,
    /// Measure dot products of four 8-bit integers
    #[arg(long, hide_short_help = true)]
    int8_dot_product_compute: bool,
    /// Measure everything, not only the usual eight
    #[arg(long)]
    all_tests: bool,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let tests = if self.soak.is_some() { vec![Test::Soak] } else { self.tests.chosen() };
        let filter = self.filter.to_filter()?;
        let baseline = match &self.baseline {
            Some(path) => Some(Baseline::read(path, &tests)?),
            None => None,
        };
        let peak = Peak {
            filter,
            platforms: self.cl_platform.clone(),
            indices: self.cl_device.clone(),
            baseline,
            tests,
            soak: self.soak,
            compares_siblings: self.compare_siblings,
            tolerance: self.tolerance,
        };
        let (verdict, snapshot) = peak.run(console.options, &mut |text| {
            if !self.json {
                console.print(|out| out.write_all(text.as_bytes()))?;
            }
            Ok(console.has_reader())
        })?;
        let status = console.conclude(&snapshot, &peak.filter.selection, |out| {
            if self.json { write_json(out, &verdict) } else { Ok(()) }
        })?;
        verdict.explain();
        Ok(status.with_verdict(verdict.passed()))
    }
}

impl TestFlags {
    /// In the order that they run.
    fn chosen(&self) -> Vec<Test> {
        let usual = [
            (self.global_bandwidth, Test::GlobalBandwidth),
            (self.compute_sp, Test::ComputeSp),
            (self.compute_hp, Test::ComputeHp),
            (self.compute_dp, Test::ComputeDp),
            (self.compute_integer, Test::ComputeInteger),
            (self.compute_intfast, Test::ComputeIntfast),
            (self.transfer_bandwidth, Test::TransferBandwidth),
            (self.kernel_latency, Test::KernelLatency),
        ];
        let further = [
            (self.local_memory_bandwidth, Test::LocalMemoryBandwidth),
            (self.image_memory_bandwidth, Test::ImageMemoryBandwidth),
            (self.mixed_precision_compute, Test::MixedPrecisionCompute),
            (self.integer_compute_char, Test::IntegerComputeChar),
            (self.integer_compute_short, Test::IntegerComputeShort),
            (self.int8_dot_product_compute, Test::Int8DotProductCompute),
        ];
        let mut chosen = Vec::new();
        for (is_named, test) in usual.into_iter().chain(further) {
            if is_named || self.all_tests {
                chosen.push(test);
            }
        }
        if chosen.is_empty() { usual.map(|(_, test)| test).into() } else { chosen }
    }
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..100.0).contains(percent)).ok_or("expected from 0 to below 100")
}
