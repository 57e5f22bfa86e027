//! The measurements of `clinfo peak`. docs/peak.md says what each one counts.

mod bandwidth;
mod bench;
mod candidate;
mod compute;
mod kernels;
mod latency;
mod sample;
pub mod soak;
mod transfer;
mod tune;

use std::cell::RefCell;

pub use sample::ITERATION_SECONDS;

use crate::cl::{Device, Platform};
use crate::protocol::{Measure, Subtest, Test, Timing};
use crate::snapshot::Failure;
use bench::Bench;
use kernels::Kernels;

const SUMS: &str = include_str!("sum.cl");

thread_local! {
    /// Kept from one subtest to the next, to compile once a test. Measurements never overlap.
    static BENCH: RefCell<Option<Bench>> = const { RefCell::new(None) };
}

pub fn measure(handles: (Platform, Device), call: Measure) -> Result<Vec<Timing>, Failure> {
    let kept = BENCH.take().filter(|bench| (bench.id, bench.test) == (call.device, call.test));
    let new = || Bench::new(handles, (call.device, call.test, call.limits), kernels(&call));
    let mut bench = kept.map_or_else(new, Ok)?;
    let timings = match call.subtest {
        Subtest::Width(width) if call.test == Test::GlobalBandwidth => {
            bandwidth::measure(&mut bench, width).map(|timing| vec![timing])
        }
        Subtest::Width(width) => compute::measure(&bench, width).map(|timing| vec![timing]),
        Subtest::Copy { blocking } => transfer::copy(&mut bench, blocking),
        Subtest::PinnedCopy => transfer::copy_pinned(&mut bench),
        Subtest::Map => transfer::map(&mut bench),
        Subtest::Launch => latency::measure(&bench).map(|timing| vec![timing]),
    };
    BENCH.set(Some(bench));
    timings
}

pub fn release() {
    BENCH.take();
    soak::release();
}

fn kernels(call: &Measure) -> Kernels {
    match call.test {
        Test::GlobalBandwidth => bandwidth::kernels(),
        Test::TransferBandwidth | Test::KernelLatency => {
            Kernels::new(include_str!("add.cl").into(), Vec::new())
        }
        _ => compute::kernels(call.test, call.limits),
    }
}
