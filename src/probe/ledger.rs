//! The faults so far, whose they are, and who has had too many.

use std::collections::BTreeMap;

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::snapshot::{Answer, Culprit, Failure, Fault};
use crate::worker::protocol::{Call, Target};

/// How many crashes and hangs a device or platform may cause before it is left alone.
pub const FAULT_BUDGET: usize = 4;

#[derive(Default)]
pub struct Ledger {
    faults: Vec<(Target, Failure)>,
    strikes: BTreeMap<Target, usize>,
    /// The names that were asked for, and what came of it.
    names: BTreeMap<Target, Option<String>>,
}

impl Ledger {
    /// Takes note of an answer, if it is a fault or a name.
    pub fn observe(&mut self, call: Call, answer: &Answer) {
        let target = call.target();
        if Some(call) == name_query(target) {
            let name = answer.as_ref().ok().and_then(|value| value.text());
            self.names.insert(target, name.map(String::from));
        }
        if let Err(failure) = answer {
            self.charge(target, failure);
        }
    }

    pub fn charge(&mut self, target: Target, failure: &Failure) {
        if failure.is_fault() {
            self.faults.push((target, failure.clone()));
            *self.strikes.entry(target).or_default() += 1;
        }
    }

    pub fn forgive(&mut self, target: Target) {
        self.strikes.entry(target).and_modify(|strikes| *strikes = 0);
    }

    pub fn fault_count(&self) -> usize {
        self.faults.len()
    }

    pub fn has_given_up(&self, target: Target) -> bool {
        self.strikes.get(&target).is_some_and(|&strikes| strikes >= FAULT_BUDGET)
    }

    /// The queries that would name the culprits, where the command itself had no use for a name.
    pub fn missing_names(&self) -> Vec<Call> {
        let mut targets: Vec<_> = self.strikes.keys().flat_map(|&t| [t, platform_of(t)]).collect();
        targets.sort();
        targets.dedup();
        targets.into_iter().filter(|t| !self.names.contains_key(t)).filter_map(name_query).collect()
    }

    pub fn culprit(&self, target: Target) -> Culprit {
        let name = |target| self.names.get(&target).cloned().flatten();
        let driver = name(platform_of(target));
        match target {
            Target::Loader => Culprit::Loader,
            Target::Platform(number) => Culprit::Platform { number, driver },
            Target::Device(id) => Culprit::Device { id, name: name(target), driver },
        }
    }

    pub fn faults(&self) -> Vec<Fault> {
        let faults = self.faults.iter().cloned();
        faults.map(|(target, failure)| Fault { culprit: self.culprit(target), failure }).collect()
    }
}

fn name_query(target: Target) -> Option<Call> {
    match target {
        Target::Loader => None,
        Target::Platform(_) => Some(Call::query(target, CL_PLATFORM_NAME)),
        Target::Device(_) => Some(Call::query(target, CL_DEVICE_NAME)),
    }
}

fn platform_of(target: Target) -> Target {
    match target {
        Target::Device(id) => Target::Platform(id.platform),
        other => other,
    }
}
