//! `clinfo check`: whether enough devices meet the requirements.

mod device;
pub mod junit;
mod memory;
mod memory_verdict;
mod verdict;

pub use memory::{Amount, MemoryTest};

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::fields::{Field, Filter, Requirement};
use crate::probe::{LIMIT_PARAMS, Probe};
use crate::protocol::RunTestKernel;
use crate::snapshot::{Plan, Precision, Query, Snapshot};
use crate::{probe, sys};
use device::DeviceVerdict;
use memory::Tested;
use verdict::{Verdict, link_cards};

pub struct Check {
    pub filter: Filter,
    pub count: Count,
    pub runs_kernel: bool,
    pub memory_test: Option<MemoryTest>,
}

/// What must pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    /// This many cards.
    AtLeast(usize),
    /// Every selected device that may be of the wanted type, and at least one.
    All,
}

impl Check {
    pub fn plan(&self) -> Plan {
        let mut plan = self.filter.plan(&[]);
        // First, so that a device which hangs on a later query can be named.
        plan.queries.insert(0, CL_DEVICE_NAME.into());
        let identity = ["uuid", "pci"].map(Field::named);
        plan.queries.extend(identity.iter().flat_map(Field::queries));
        plan.queries.push(CL_PLATFORM_NAME.into());
        if self.memory_test.is_some() {
            plan.queries.extend(LIMIT_PARAMS.map(Query::from));
        }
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
        let verdict = |(id, device)| {
            let is_other = |wanted: &Requirement| {
                wanted.field.read(id, device).is_some() && wanted.shortfall(id, device).is_some()
            };
            let mut verdict = DeviceVerdict::of(id, device, &requirements);
            verdict.is_spared =
                self.count == Count::All && self.filter.wanted_type.iter().any(is_other);
            verdict
        };
        devices.map(verdict).collect()
    }

    /// Judges this machine, and tests each device that meets the requirements.
    pub fn run(&self, options: probe::Options) -> anyhow::Result<(Verdict, Snapshot)> {
        sys::set_default_variables(&probe::NO_KERNEL_CACHES);
        let mut probe = probe::gather(&Plan { has_follow_up: true, ..self.plan() }, options)?;
        let mut devices = self.devices(&probe.snapshot);
        if self.runs_kernel {
            self.run_kernel(&mut probe, &mut devices);
        }
        if let Some(test) = &self.memory_test {
            self.test_memory(test, &mut probe, &mut devices);
        }
        let snapshot = probe.finish();
        Ok((Verdict::new(devices, self.count, &snapshot, &self.filter.selection), snapshot))
    }

    fn run_kernel(&self, probe: &mut Probe, devices: &mut [DeviceVerdict]) {
        let [double, half] = [Precision::Double, Precision::Half].map(|precision| {
            self.filter.requirements.iter().any(|r| r.precision() == Some(precision))
        });
        let matching = Vec::from_iter(devices.iter_mut().filter(|d| d.matches()));
        let ids = Vec::from_iter(matching.iter().map(|device| device.id));
        let answers = probe.ask_each(&ids, |device| RunTestKernel { device, double, half });
        for (device, answer) in matching.into_iter().zip(answers) {
            device.run = Some(answer);
        }
    }

    /// A device whose test kernel has failed is not tested, which saves another wait.
    fn test_memory(&self, test: &MemoryTest, probe: &mut Probe, devices: &mut [DeviceVerdict]) {
        link_cards(devices);
        let subjects = probe.snapshot.devices(&self.filter.selection).zip(&*devices);
        let passing = subjects.filter(|(_, device)| device.passes());
        let tested = Vec::from_iter(passing.map(|((id, subject), device)| Tested {
            id,
            card: device.card(),
            limits: probe::limits(subject),
        }));
        let mut verdicts = test.run(probe, &tested);
        devices.iter_mut().for_each(|device| device.memory = verdicts.remove(&device.id));
    }
}
