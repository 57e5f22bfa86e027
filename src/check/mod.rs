//! `clinfo check`: whether enough devices meet the requirements.

pub mod junit;
mod verdict;

use crate::catalog::CL_DEVICE_NAME;
use crate::fields::{Filter, Requirement};
use crate::protocol::RunTestKernel;
use crate::snapshot::{Plan, Precision, Snapshot};
use crate::{probe, sys};
use verdict::{DeviceVerdict, Verdict};

/// The variables that keep drivers from storing what they compile.
const NO_KERNEL_CACHES: [(&str, &str); 4] = [
    ("CUDA_CACHE_DISABLE", "1"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("NEO_CACHE_PERSISTENT", "0"),
    ("POCL_KERNEL_CACHE", "0"),
];

pub struct Check {
    pub filter: Filter,
    /// How many devices must pass.
    pub count: usize,
}

impl Check {
    pub fn plan(&self) -> Plan {
        let mut plan = self.filter.plan(&[]);
        // First, so that a device which hangs on a later query can be named.
        plan.queries.insert(0, CL_DEVICE_NAME.into());
        plan
    }

    /// Judges by the snapshot alone.
    pub fn judge(&self, snapshot: &Snapshot) -> Verdict {
        let available: Requirement = "available".parse().expect("a boolean field");
        let requirements = [&[available], &self.filter.requirements[..]].concat();
        let devices = snapshot.devices(&self.filter.selection);
        Verdict {
            devices: devices.map(|(id, d)| DeviceVerdict::of(id, d, &requirements)).collect(),
            wanted: self.count,
            missing: snapshot.missing(&self.filter.selection),
            faults: snapshot.faults.clone(),
        }
    }

    /// Judges this machine, and runs the test kernel on each device that meets the requirements.
    pub fn run(&self, options: probe::Options) -> anyhow::Result<(Verdict, Snapshot)> {
        // The test kernel differs on every run, so a periodic check would fill the caches.
        sys::set_default_variables(&NO_KERNEL_CACHES);
        let mut probe = probe::gather(&Plan { has_follow_up: true, ..self.plan() }, options)?;
        let mut verdict = self.judge(&probe.snapshot);

        let [double, half] = [Precision::Double, Precision::Half].map(|precision| {
            self.filter.requirements.iter().any(|r| r.precision() == Some(precision))
        });
        let matching = Vec::from_iter(verdict.devices.iter_mut().filter(|d| d.matches()));
        let ids = Vec::from_iter(matching.iter().map(|device| device.id));
        let answers = probe.ask_each(&ids, |device| RunTestKernel { device, double, half });
        for (device, answer) in matching.into_iter().zip(answers) {
            device.run = Some(answer);
        }
        let snapshot = probe.finish();
        Ok((Verdict { faults: snapshot.faults.clone(), ..verdict }, snapshot))
    }
}
