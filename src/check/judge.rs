//! Judging a snapshot, or this machine with tests on its devices.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, mpsc};

use super::device::DeviceVerdict;
use super::memory::MemoryTest;
use super::verdict::{Count, Verdict, link_cards};
use crate::catalog::{CL_DEVICE_AVAILABLE, CL_DEVICE_NAME, CL_DEVICE_VENDOR_ID};
use crate::fields::{Field, Filter, Requirement};
use crate::probe::{self, LIMIT_PARAMS, Probe};
use crate::protocol::RunTestKernel;
use crate::snapshot::{DeviceId, Plan, Precision, Query, Snapshot, Subject};
use crate::streams::note;
use crate::sys;
use crate::sys::threads::lock;

pub struct Check {
    pub filter: Filter,
    pub count: Count,
    pub runs_kernel: bool,
    pub memory_test: Option<MemoryTest>,
}

impl Check {
    pub fn plan(&self) -> Plan {
        let mut plan = self.filter.plan(&[]);
        // First, so that a device which hangs on a later query can be named.
        plan.queries.insert(0, CL_DEVICE_NAME.into());
        for name in ["type", "uuid", "pci", "platform", "driver"] {
            plan.queries.extend(Field::named(name).queries());
        }
        plan.queries.push(CL_DEVICE_VENDOR_ID.into());
        if self.memory_test.is_some() {
            plan.queries.extend(LIMIT_PARAMS.map(Query::from));
        }
        plan
    }

    /// Judges by the snapshot alone.
    pub fn judge(&self, snapshot: &Snapshot) -> Verdict {
        let selection = &self.filter.selection;
        let devices = snapshot.devices(selection).map(|(id, device)| self.judge_device(id, device));
        Verdict::new(devices.collect(), self.count, &self.filter, snapshot)
    }

    fn judge_device(&self, id: DeviceId, device: Subject) -> DeviceVerdict {
        static AVAILABLE: LazyLock<Requirement> =
            LazyLock::new(|| "available".parse().expect("a boolean field"));
        // Reports such as `-l` do not say, and a device that is listed is available as a rule.
        let available = device.answer(CL_DEVICE_AVAILABLE).map(|_| &*AVAILABLE);
        let requirements = available.into_iter().chain(&self.filter.requirements);
        let mut verdict = DeviceVerdict::of(id, device, requirements);
        verdict.is_spared = match (self.count, &self.filter.wanted_type) {
            (Count::AtLeast(_), _) => verdict.is_other_type(),
            (Count::All, Some(wanted)) => {
                verdict.kind.is_some() && wanted.shortfall(id, device).is_some()
            }
            (Count::All, None) | (Count::Named, _) => false,
        };
        verdict
    }

    /// Judges this machine, and tests each device that meets the requirements.
    pub fn run(&self, options: probe::Options) -> anyhow::Result<(Verdict, Snapshot)> {
        sys::set_default_variables(&probe::NO_KERNEL_CACHES);
        let (snapshot, devices) = probe::run(&self.plan(), options, |probe| self.test_all(probe))?;
        Ok((Verdict::new(devices, self.count, &self.filter, &snapshot), snapshot))
    }

    fn test_all(&self, probe: &mut Probe) -> Vec<DeviceVerdict> {
        let (sender, results) = mpsc::channel();
        let mut turns = BTreeMap::new();
        let mut devices = Vec::new();
        while let Some(ids) = probe.next_devices() {
            let mut limits = BTreeMap::new();
            for id in ids {
                let device = probe.snapshot.device(id).expect("it has answered");
                let verdict = self.judge_device(id, device);
                if verdict.matches() {
                    limits.insert(id, probe::limits(device));
                }
                devices.push(verdict);
            }
            link_cards(&mut devices);
            for device in &devices {
                let Some(&limits) = limits.get(&device.id) else { continue };
                let (id, sender) = (device.id, sender.clone());
                let (kernel, memory_test) = (self.test_kernel(id), self.memory_test);
                let turn = card_turn(device, &devices, &turns);
                turns.insert(id, turn.clone());
                probe.test(id, move |supervisor| {
                    let _held = lock(&turn);
                    let run = kernel.map(|call| supervisor.ask(call));
                    // After a failed kernel, the memory test would only cost another wait.
                    let memory = match run {
                        Some(Err(_)) => None,
                        _ => memory_test.map(|test| test.run(supervisor, id, limits)),
                    };
                    _ = sender.send((id, (run, memory)));
                });
            }
        }
        let mut results: BTreeMap<_, _> = results.try_iter().collect();
        for device in devices.iter_mut().filter(|device| device.matches()) {
            (device.run, device.memory) = results.remove(&device.id).expect("every job has ended");
        }
        devices
    }

    /// It computes in each precision that a requirement names.
    fn test_kernel(&self, device: DeviceId) -> Option<RunTestKernel> {
        let requires = |precision| {
            self.filter.requirements.iter().any(|wanted| wanted.precision() == Some(precision))
        };
        let (double, half) = (requires(Precision::Double), requires(Precision::Half));
        self.runs_kernel.then_some(RunTestKernel { device, double, half })
    }
}

/// The lock that a card's devices take turns with, when several drivers list it. One device's test
/// would fail for the context or the memory that another's holds.
fn card_turn(
    device: &DeviceVerdict,
    all: &[DeviceVerdict],
    turns: &BTreeMap<DeviceId, Arc<Mutex<()>>>,
) -> Arc<Mutex<()>> {
    let mut same_card = all.iter().filter(|other| other.card() == device.card());
    same_card.find_map(|other| turns.get(&other.id)).cloned().unwrap_or_default()
}

/// A snapshot asks more than a check does. What went wrong there changes no verdict, but must be heard of.
pub fn note_unasked_faults(snapshot: &Snapshot) {
    let whose = snapshot.origin.host.as_deref().unwrap_or("the file");
    for fault in &snapshot.unasked_faults {
        note(format_args!("{whose} has a fault in a call that this check does not make: {fault}"));
    }
}
