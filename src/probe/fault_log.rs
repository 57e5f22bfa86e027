//! The faults so far, whose they are, and who has had too many.

use std::collections::BTreeMap;

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::protocol::{AnyAnswer, AnyCall, GetInfo, PlatformId, Target};
use crate::snapshot::{Culprit, Failure, Fault};

/// How many crashes and hangs a device or platform may cause before it is left alone.
pub const MAX_FAULTS: usize = 4;

#[derive(Default)]
pub struct FaultLog {
    faults: Vec<(Target, Failure)>,
    counts: BTreeMap<Target, usize>,
    /// For messages: the names that were asked for, and by number the platforms with devices.
    names: BTreeMap<Target, Option<String>>,
    platforms: BTreeMap<u32, PlatformId>,
}

impl FaultLog {
    /// Keeps a call's result if it is a fault, or helps to name a culprit.
    pub fn observe(&mut self, call: &AnyCall, result: &Result<AnyAnswer, Failure>) {
        match call {
            AnyCall::ListDevices(call) => {
                self.platforms.insert(call.platform.number(), call.platform);
            }
            AnyCall::GetInfo(call) if name_query(call.target).as_ref() == Some(call) => {
                let name =
                    if let Ok(AnyAnswer::GetInfo(name)) = result { name.text() } else { None };
                self.names.insert(call.target, name.map(String::from));
            }
            _ => {}
        }
        if let Err(failure) = result {
            self.record(call.target(), failure);
        }
    }

    pub fn record(&mut self, target: Target, failure: &Failure) {
        if failure.is_fault() {
            self.faults.push((target, failure.clone()));
            *self.counts.entry(target).or_default() += 1;
        }
    }

    pub fn reset_count(&mut self, target: Target) {
        self.counts.entry(target).and_modify(|counts| *counts = 0);
    }

    pub fn fault_count(&self) -> usize {
        self.faults.len()
    }

    pub fn has_given_up(&self, target: Target) -> bool {
        self.counts.get(&target).is_some_and(|&counts| counts >= MAX_FAULTS)
    }

    /// The queries that would name the culprits, where the command itself had no use for a name.
    pub fn missing_names(&self) -> Vec<GetInfo> {
        let mut targets: Vec<_> =
            self.counts.keys().flat_map(|&t| [t, self.platform_of(t)]).collect();
        targets.sort();
        targets.dedup();
        targets.into_iter().filter(|t| !self.names.contains_key(t)).filter_map(name_query).collect()
    }

    pub fn culprit(&self, target: Target) -> Culprit {
        let name = |target| self.names.get(&target).cloned().flatten();
        let driver = name(self.platform_of(target));
        match target {
            Target::Loader => Culprit::Loader,
            Target::Platform(id) => Culprit::Platform { number: id.number(), driver },
            Target::Device(id) => Culprit::Device { id, name: name(target), driver },
        }
    }

    fn platform_of(&self, target: Target) -> Target {
        let Target::Device(id) = target else { return target };
        self.platforms.get(&id.platform).map_or(target, |&platform| Target::Platform(platform))
    }

    pub fn faults(&self) -> Vec<Fault> {
        let faults = self.faults.iter().cloned();
        faults.map(|(target, failure)| Fault { culprit: self.culprit(target), failure }).collect()
    }
}

fn name_query(target: Target) -> Option<GetInfo> {
    match target {
        Target::Loader => None,
        Target::Platform(_) => Some(GetInfo::new(target, CL_PLATFORM_NAME)),
        Target::Device(_) => Some(GetInfo::new(target, CL_DEVICE_NAME)),
    }
}
