//! Measuring one device.

use super::results::{Outcome, Row};
use super::subtests::subtests;
use crate::catalog::*;
use crate::fields::Field;
use crate::probe::{LIMIT_PARAMS, Probe, limits};
use crate::protocol::{Limits, Measure, Release, RunTestKernel, Test};
use crate::snapshot::cards::Identity;
use crate::snapshot::{Cause, DeviceId, Failure, Skip, Subject};

/// What is asked of each device before it is measured.
pub fn fields() -> Vec<Field> {
    let params = [
        CL_PLATFORM_NAME,
        CL_DEVICE_NAME,
        CL_DEVICE_UUID_KHR,
        CL_DRIVER_VERSION,
        CL_DEVICE_EXTENSIONS,
        CL_DEVICE_MAX_COMPUTE_UNITS,
        CL_DEVICE_MAX_CLOCK_FREQUENCY,
    ];
    params.into_iter().chain(LIMIT_PARAMS).map(Field::of).chain([Field::named("pci")]).collect()
}

/// A device, and what its tests need to know of it.
pub struct Meter {
    pub id: DeviceId,
    pub identity: Identity,
    pub limits: Limits,
    has_half: bool,
    has_double: bool,
    /// Whether a call of its own has hung.
    pub has_hung: bool,
    /// Set if it is known to hang, and is not to be measured.
    lost: Option<Failure>,
}

impl Meter {
    pub fn of(id: DeviceId, device: Subject) -> Meter {
        let [has_half, has_double] = [FP16, FP64].map(|gate| device.meets(&gate) != Some(false));
        let (identity, limits) = (Identity::of(device), limits(device));
        Meter { id, identity, limits, has_half, has_double, has_hung: false, lost: None }
    }

    /// Runs the test kernel on all the devices at once, and gives up those on which it hangs.
    /// Finding them one by one would cost a wait each.
    pub fn give_up_hanging(meters: &mut [Meter], probe: &mut Probe) {
        let ids = Vec::from_iter(meters.iter().map(|meter| meter.id));
        let call = |device| RunTestKernel { device, double: false, half: false };
        for (meter, answer) in meters.iter_mut().zip(probe.ask_each(&ids, call)) {
            let skipped = Cause::Skipped(Skip::TestKernelHung);
            meter.lost = answer
                .err()
                .filter(|f| f.is_hang() || (f.is_fault() && f.is_deadline()))
                .map(|f| Failure::new(f.step, skipped));
        }
    }

    /// Frees what the worker kept for this device, so that a fault in that is not the next one's.
    pub fn release(&self, probe: &mut Probe) {
        if !self.has_hung && self.lost.is_none() {
            probe.ask_each(&[self.id], |device| Release { device });
        }
    }

    /// Measures each row of the test as the iterator gets to it.
    pub fn rows(&mut self, probe: &mut Probe, test: Test) -> impl Iterator<Item = Row> {
        let is_supported = match test {
            Test::ComputeHp => self.has_half,
            Test::ComputeDp => self.has_double,
            _ => true,
        };
        // A fault skips the rest of its test. The next test tries the device again.
        probe.reset_fault_count(self.id);
        let mut fault = self.lost.clone();
        subtests(test).into_iter().flat_map(move |(subtest, labels)| {
            let call = Measure { device: self.id, test, subtest, limits: self.limits };
            let answer = is_supported.then(|| match &fault {
                Some(fault) => Err(fault.clone()),
                None => probe.ask_each(&[self.id], |_| call.clone()).remove(0),
            });
            if let Some(Err(failure)) = answer.as_ref().filter(|_| fault.is_none()) {
                let skipped = Cause::Skipped(Skip::EarlierRowFaulted);
                self.has_hung |= failure.is_hang() || (failure.is_fault() && failure.is_deadline());
                fault = failure.is_fault().then(|| Failure::new(failure.step.clone(), skipped));
            }
            labels.into_iter().enumerate().map(move |(index, label)| {
                let outcome = match &answer {
                    None => Outcome::Unsupported,
                    Some(Ok(timings)) => Outcome::of(test, &timings[index]),
                    Some(Err(failure)) => Outcome::Failed { error: failure.to_string() },
                };
                Row { test, label, outcome }
            })
        })
    }
}
