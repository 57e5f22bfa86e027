//! `clinfo check`: whether enough devices meet the requirements.

mod device;
pub mod junit;
mod verdict;

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::fields::{Field, Filter, Requirement};
use crate::protocol::RunTestKernel;
use crate::snapshot::{Plan, Precision, Snapshot};
use crate::{probe, sys};
use device::DeviceVerdict;
use verdict::Verdict;

pub struct Check {
    pub filter: Filter,
    /// How many cards must pass.
    pub count: usize,
}

impl Check {
    pub fn plan(&self) -> Plan {
        let mut plan = self.filter.plan(&[]);
        // First, so that a device which hangs on a later query can be named.
        plan.queries.insert(0, CL_DEVICE_NAME.into());
        let identity = ["uuid", "pci"].map(Field::named);
        plan.queries.extend(identity.iter().flat_map(Field::queries));
        plan.queries.push(CL_PLATFORM_NAME.into());
        plan
    }

    /// Judges by the snapshot alone.
    pub fn judge(&self, snapshot: &Snapshot) -> Verdict {
        Verdict::new(self.devices(snapshot), self.count, snapshot, &self.filter.selection)
    }

    fn devices(&self, snapshot: &Snapshot) -> Vec<DeviceVerdict> {
        let available: Requirement = "available".parse().expect("a boolean field");
        let requirements = [&[available], &self.filter.requirements[..]].concat();
        let devices = snapshot.devices(&self.filter.selection);
        devices.map(|(id, device)| DeviceVerdict::of(id, device, &requirements)).collect()
    }

    /// Judges this machine, and runs the test kernel on each device that meets the requirements.
    pub fn run(&self, options: probe::Options) -> anyhow::Result<(Verdict, Snapshot)> {
        sys::set_default_variables(&probe::NO_KERNEL_CACHES);
        let mut probe = probe::gather(&Plan { has_follow_up: true, ..self.plan() }, options)?;
        let mut devices = self.devices(&probe.snapshot);

        let [double, half] = [Precision::Double, Precision::Half].map(|precision| {
            self.filter.requirements.iter().any(|r| r.precision() == Some(precision))
        });
        let matching = Vec::from_iter(devices.iter_mut().filter(|d| d.matches()));
        let ids = Vec::from_iter(matching.iter().map(|device| device.id));
        let answers = probe.ask_each(&ids, |device| RunTestKernel { device, double, half });
        for (device, answer) in matching.into_iter().zip(answers) {
            device.run = Some(answer);
        }
        let snapshot = probe.finish();
        Ok((Verdict::new(devices, self.count, &snapshot, &self.filter.selection), snapshot))
    }
}
