//! Measuring one device, a call at a time, in a worker of its own.

use std::collections::VecDeque;

use super::results::{DeviceResults, Outcome, Row};
use super::subtests::{Part, parts};
use crate::catalog::*;
use crate::fields::Field;
use crate::probe::{LIMIT_PARAMS, Probe, Supervisor, limits};
use crate::protocol::{Limits, Measure, RunTestKernel, Test, Timing};
use crate::snapshot::cards::Identity;
use crate::snapshot::{Cause, DeviceId, Failure, Skip};

/// The tests that not every device supports, and what each needs.
const OPTIONAL: [(Test, Gate); 6] = [
    (Test::LocalMemoryBandwidth, CL_DEVICE_LOCAL_MEM_SIZE.gate),
    (Test::ImageMemoryBandwidth, CL_DEVICE_IMAGE2D_MAX_WIDTH.gate),
    (Test::ComputeHp, FP16),
    (Test::ComputeDp, FP64),
    (Test::MixedPrecisionCompute, FP16),
    (Test::Int8DotProductCompute, CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES.gate),
];

/// What is asked of each device before it is measured.
pub fn fields() -> Vec<Field> {
    let params = [
        CL_PLATFORM_NAME,
        CL_DEVICE_NAME,
        CL_DEVICE_BOARD_NAME_AMD,
        CL_DEVICE_UUID_KHR,
        CL_DRIVER_VERSION,
        CL_DEVICE_EXTENSIONS,
        CL_DEVICE_MAX_COMPUTE_UNITS,
        CL_DEVICE_MAX_CLOCK_FREQUENCY,
    ];
    params.into_iter().chain(LIMIT_PARAMS).map(Field::of).chain([Field::named("pci")]).collect()
}

pub struct Meter {
    pub id: DeviceId,
    /// Another number, if its driver is registered twice and has listed it before.
    pub first_listed: DeviceId,
    pub identity: Identity,
    pub limits: Limits,
    pub supervisor: Supervisor,
    pub results: DeviceResults,
    /// What is still to be measured.
    pub parts: VecDeque<Part>,
    pub has_hung: bool,
    /// Whether it has been measured, and what that kept on the device has been freed.
    pub is_released: bool,
    unsupported: Vec<Test>,
    /// The cell of the rows that are not tried, after the test kernel has hung.
    given_up: Option<Failure>,
    /// The same for the rest of the current test, after one of its rows has had a fault.
    test_given_up: Option<Failure>,
    /// Kept until a row shows it.
    test_kernel_failure: Option<Failure>,
}

impl Meter {
    pub fn new(probe: &mut Probe, id: DeviceId, tests: &[Test]) -> Meter {
        let supervisor = probe.lend(id);
        let device = probe.snapshot.device(id).expect("it has answered");
        let mut unsupported = Vec::new();
        for (test, gate) in OPTIONAL {
            if device.meets(&gate) == Some(false) {
                unsupported.push(test);
            }
        }
        Meter {
            id,
            first_listed: probe.first_listed(id),
            identity: Identity::of(device),
            limits: limits(device),
            supervisor,
            results: DeviceResults::of(id, device),
            parts: tests.iter().flat_map(|&test| parts(test)).collect(),
            has_hung: false,
            is_released: false,
            unsupported,
            given_up: None,
            test_given_up: None,
            test_kernel_failure: None,
        }
    }

    /// Adds the rows of the next part to the results.
    pub fn measure_next(&mut self) {
        if let Some(part) = self.parts.pop_front() {
            let rows = self.measure(part);
            self.results.results.extend(rows);
        }
    }

    pub fn measure(&mut self, part: Part) -> Vec<Row> {
        let test = part.test;
        let timings = match self.test_kernel_failure.take() {
            Some(failure) => Some(Err(failure)),
            None if self.unsupported.contains(&test) => None,
            None => Some(self.time(&part)),
        };
        if let Some(Ok(timings)) = &timings {
            self.results.is_near |= timings.iter().any(|timing| timing.is_near);
        }
        let mut rows = Vec::new();
        for (index, label) in part.labels.into_iter().enumerate() {
            let outcome = match &timings {
                None => Outcome::Unsupported,
                Some(Ok(timings)) => Outcome::of(test, &timings[index]),
                Some(Err(failure)) => Outcome::Failed { error: failure.to_string() },
            };
            rows.push(Row { test, label, outcome });
        }
        rows
    }

    fn time(&mut self, part: &Part) -> Result<Vec<Timing>, Failure> {
        if part.is_first {
            // Each test tries the device again.
            self.test_given_up = None;
            self.supervisor.reset_fault_count(self.id);
        }
        if let Some(failure) = self.test_given_up.as_ref().or(self.given_up.as_ref()) {
            return Err(failure.clone());
        }
        let Part { test, subtest, .. } = *part;
        let timings =
            self.supervisor.ask(Measure { device: self.id, test, subtest, limits: self.limits });
        if let Err(failure) = &timings
            && failure.is_certain_fault()
        {
            self.has_hung |= failure.is_hang();
            self.test_given_up =
                Some(Failure::skipped(failure.step.clone(), Skip::EarlierRowFaulted));
        }
        timings
    }

    /// A fault in this is reported, but costs no figure.
    pub fn release(&mut self) {
        self.supervisor.release(self.id);
        self.is_released = true;
    }

    /// If it hangs, the device is given up. Any other failure stands in place of the next rows.
    pub fn try_test_kernel(&mut self) {
        let call = RunTestKernel { device: self.id, double: false, half: false };
        let Err(failure) = self.supervisor.ask(call) else { return };
        match failure.cause {
            Cause::TimedOut(_) | Cause::Deadline(_) => {
                self.given_up = Some(Failure::skipped(failure.step, Skip::TestKernelHung));
            }
            Cause::Skipped(_) => {}
            _ => self.test_kernel_failure = Some(failure),
        }
    }
}
