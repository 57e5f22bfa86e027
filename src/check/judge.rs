//! Judging a snapshot, or this machine with tests on its devices.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, mpsc};

use super::cards::{self, Count};
use super::device::DeviceVerdict;
use super::device_tests::Tests;
use super::features::Work;
use super::memory::MemoryTest;
use super::user_file::UserFile;
use super::verdict::Verdict;
use crate::catalog::{
    CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_HOST_UNIFIED_MEMORY,
    CL_DEVICE_NAME, CL_DEVICE_VENDOR_ID,
};
use crate::features::{Wanted, claims};
use crate::fields::{Field, Filter, Requirement};
use crate::probe::{self, LIMIT_PARAMS, Probe};
use crate::protocol::RunTestKernel;
use crate::snapshot::{DeviceId, Plan, Query, Snapshot, Subject};
use crate::streams::note;
use crate::sys;
use crate::sys::threads::lock;

pub struct Check {
    pub filter: Filter,
    pub count: Count,
    /// How many must pass whole, however they are partitioned.
    pub physical_cards: Option<usize>,
    pub runs_kernel: bool,
    pub tests_features: bool,
    pub files: Arc<[UserFile]>,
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
        let has_features = self.tests_features
            || (self.runs_kernel
                && self.filter.requirements.iter().any(Requirement::may_name_features));
        if has_features {
            plan.queries.extend(claims::params_for_tests().into_iter().map(Query::from));
        }
        if has_features || self.memory_test.is_some() {
            plan.queries.extend(LIMIT_PARAMS.map(Query::from));
        }
        if !self.files.is_empty() {
            plan.queries.extend(claims::params("spirv").into_iter().map(Query::from));
        }
        plan
    }

    /// Whether it does more with a device than ask it.
    pub fn has_tests(&self) -> bool {
        self.runs_kernel
            || self.tests_features
            || !self.files.is_empty()
            || self.memory_test.is_some()
    }

    /// Judges by the snapshot alone.
    pub fn judge(&self, snapshot: &Snapshot) -> Verdict {
        let selection = &self.filter.selection;
        let devices = snapshot.devices(selection).map(|(id, device)| self.judge_device(id, device));
        self.verdict(devices.collect(), snapshot)
    }

    fn verdict(&self, devices: Vec<DeviceVerdict>, snapshot: &Snapshot) -> Verdict {
        Verdict::new(devices, self.count, self.physical_cards, &self.filter, snapshot)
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
        Ok((self.verdict(devices, &snapshot), snapshot))
    }

    fn test_all(&self, probe: &mut Probe) -> Vec<DeviceVerdict> {
        let (sender, results) = mpsc::channel();
        let mut turns = BTreeMap::new();
        let mut devices = Vec::new();
        while let Some(ids) = probe.next_devices() {
            let mut tests = BTreeMap::new();
            for id in ids {
                let device = probe.snapshot.device(id).expect("it has answered");
                let verdict = self.judge_device(id, device);
                if verdict.matches() {
                    tests.insert(id, self.tests_of(id, device));
                }
                devices.push(verdict);
            }
            cards::link(&mut devices);
            for device in &devices {
                let Some(mut tests) = tests.remove(&device.id) else { continue };
                tests.limits.has_own_memory &= !is_unified(device, &devices, &probe.snapshot);
                let (id, sender) = (device.id, sender.clone());
                let turn = card_turn(device, &devices, &turns);
                turns.insert(id, turn.clone());
                probe.test(id, move |supervisor| {
                    let _held = lock(&turn);
                    _ = sender.send((id, tests.run(supervisor)));
                });
            }
        }
        let mut results: BTreeMap<_, _> = results.try_iter().collect();
        for device in devices.iter_mut().filter(|device| device.matches()) {
            device.results = results.remove(&device.id).expect("every job has ended");
        }
        devices
    }

    fn tests_of(&self, id: DeviceId, device: Subject) -> Tests {
        let mut named = Vec::new();
        for requirement in self.filter.requirements.iter().filter(|_| self.runs_kernel) {
            named.extend(requirement.named_features(id, device));
        }
        // The test kernel computes in each precision that is named, under any vendor's name for it.
        let is_named = |precision| {
            named
                .iter()
                .any(|wanted| matches!(wanted, Wanted::Feature(name) if name.contains(precision)))
        };
        let kernel = RunTestKernel { device: id, double: is_named("fp64"), half: is_named("fp16") };

        let mut features = Work::new(device);
        if self.tests_features {
            features.add_claims(device);
        }
        for wanted in &named {
            features.add(device, wanted);
        }
        Tests {
            device: id,
            limits: probe::limits(device),
            kernel: self.runs_kernel.then_some(kernel),
            files: self.files.clone(),
            has_spirv: claims::has(device, "spirv") != Some(false),
            has_compiler: device.number(CL_DEVICE_COMPILER_AVAILABLE) != Some(0),
            features,
            has_all_features: self.tests_features,
            memory: self.memory_test,
        }
    }
}

/// Whether any driver says that the card shares the host's memory. rusticl denies it of an APU.
fn is_unified(device: &DeviceVerdict, all: &[DeviceVerdict], snapshot: &Snapshot) -> bool {
    let same_card = all.iter().filter(|other| other.card() == device.card());
    let mut answers = same_card.filter_map(|other| snapshot.device(other.id));
    answers.any(|other| other.number(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(1))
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
