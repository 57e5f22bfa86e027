//! Which code measures which test.

use super::bench::Bench;
use super::kernels::Kernels;
use super::{bandwidth, compute, image, latency, local, transfer};
use crate::cl::{Blocking, Device};
use crate::protocol::{Measure, Subtest, Test, Timing};
use crate::snapshot::Failure;

pub fn bench_for(device: Device, call: &Measure) -> Result<Bench, Failure> {
    let kernels = match call.test {
        Test::GlobalBandwidth => bandwidth::kernels(),
        Test::LocalMemoryBandwidth => local::kernels(call.limits),
        Test::ImageMemoryBandwidth => image::kernels(),
        Test::TransferBandwidth | Test::KernelLatency => {
            Kernels::new(include_str!("add.cl").into(), Vec::new())
        }
        _ => compute::kernels(call.test, call.limits),
    };
    Bench::new(device, call.device, call.test, call.limits, kernels)
}

pub fn measure(bench: &mut Bench, subtest: Subtest) -> Result<Vec<Timing>, Failure> {
    match subtest {
        Subtest::Width(width) => Ok(vec![match bench.test {
            Test::GlobalBandwidth => bandwidth::measure(bench, width)?,
            Test::LocalMemoryBandwidth => local::measure(bench, width)?,
            Test::ImageMemoryBandwidth => image::measure(bench)?,
            _ => compute::measure(bench, width)?,
        }]),
        Subtest::BlockingCopy => transfer::copy(bench, Blocking::Yes),
        Subtest::NonBlockingCopy => transfer::copy(bench, Blocking::No),
        Subtest::PinnedCopy => transfer::copy_pinned(bench),
        Subtest::Map => transfer::map(bench),
        Subtest::Launch => Ok(vec![latency::measure(bench)?]),
    }
}
