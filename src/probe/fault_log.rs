//! The faults so far, whose they are, and who has had too many.

use std::collections::BTreeMap;

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::protocol::{AnyAnswer, AnyCall, AnyResult, GetInfo, PlatformId, Target};
use crate::snapshot::{Culprit, DeviceId, Failure, Fault, MAX_FAULTS, MAX_HANGS_IN_A_ROW, Skip};

#[derive(Default)]
pub struct FaultLog {
    faults: Vec<(Target, Failure)>,
    records: BTreeMap<Target, Record>,
    /// The first call that the deadline kept from being made.
    unasked: Option<Failure>,
    /// Why no worker could take the place of a lost one. None is tried after that.
    no_worker: Option<Failure>,
    /// The names that were asked for, whether or not the driver gave them.
    names: BTreeMap<Target, Option<String>>,
    /// By number, the platforms that have listed their devices.
    platforms: BTreeMap<u32, PlatformId>,
    /// For each device, the number that it was first listed under.
    first_ids: BTreeMap<DeviceId, DeviceId>,
}

/// What decides whether a platform or device is called again.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub faults: usize,
    hangs_in_a_row: usize,
    has_hung: bool,
    has_hung_in_context: bool,
}

impl FaultLog {
    /// Keeps a call's result if it is a fault, or helps to name a culprit.
    pub fn observe(&mut self, call: &AnyCall, result: &AnyResult) {
        self.learn_names(call, result);
        let target = call.target();
        match result {
            Err(failure) if failure.is_fault() => self.add_fault(call, failure),
            Err(failure) if failure.is_skipped() => {
                if failure.is_deadline() && self.unasked.is_none() {
                    self.unasked = Some(failure.clone());
                }
            }
            _ => {
                if let Some(record) = self.records.get_mut(&target) {
                    record.hangs_in_a_row = 0;
                }
            }
        }
    }

    fn learn_names(&mut self, call: &AnyCall, result: &AnyResult) {
        match (call, result) {
            (AnyCall::ListDevices(call), Ok(AnyAnswer::ListDevices(first_ids))) => {
                let platform = call.platform.number();
                self.platforms.insert(platform, call.platform);
                for (index, &first) in (0..).zip(first_ids) {
                    self.first_ids.insert(DeviceId { platform, list: call.list, index }, first);
                }
            }
            (AnyCall::GetInfo(call), _) if name_query(call.target).as_ref() == Some(call) => {
                let name = match result {
                    Ok(AnyAnswer::GetInfo(name)) => name.text().map(String::from),
                    _ => None,
                };
                self.names.insert(call.target, name);
            }
            _ => {}
        }
    }

    fn add_fault(&mut self, call: &AnyCall, failure: &Failure) {
        let target = call.target();
        let fault = (target, failure.clone());
        // To find the case that takes a driver down, it is taken down several times in one way.
        let is_search = matches!(call, AnyCall::RunCases(_));
        if !is_search || !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
        let record = self.records.entry(target).or_default();
        record.faults += 1;
        if failure.is_hang() {
            record.hangs_in_a_row += 1;
            record.has_hung = true;
            record.has_hung_in_context |= failure.step.creates_context();
        }
    }

    /// Why the call would most likely cost another wait or crash, and is better not made.
    pub fn reason_to_skip(&self, call: &AnyCall) -> Option<Skip> {
        let target = call.target();
        let record = self.record(target);
        if record.faults >= MAX_FAULTS {
            return Some(Skip::TooManyFaults);
        }
        if record.hangs_in_a_row >= MAX_HANGS_IN_A_ROW {
            return Some(Skip::TooManyHangs);
        }
        if call.makes_context() && record.has_hung_in_context {
            return Some(Skip::ContextHung);
        }
        // A context that is made from a type may hold any device of the platform.
        if matches!(call, AnyCall::ContextFromType(_)) && self.has_hung_context_in(target) {
            return Some(Skip::ContextHung);
        }
        if let Target::Device(id) = target {
            let first = self.first_listed(id);
            if first != id && self.record(Target::Device(first)).has_hung {
                return Some(Skip::SameDeviceHung(first));
            }
        }
        None
    }

    fn has_hung_context_in(&self, platform: Target) -> bool {
        let mut records = self.records.iter();
        records
            .any(|(&own, record)| record.has_hung_in_context && self.platform_of(own) == platform)
    }

    pub fn record(&self, target: Target) -> Record {
        self.records.get(&target).copied().unwrap_or_default()
    }

    /// Changes what counts against a target. Its faults are still reported.
    pub fn set_record(&mut self, target: Target, record: Record) {
        if let Some(own) = self.records.get_mut(&target) {
            *own = record;
        }
    }

    pub fn has_fault(&self) -> bool {
        !self.faults.is_empty()
    }

    pub fn no_worker(&self) -> Option<&Failure> {
        self.no_worker.as_ref()
    }

    /// Several workers may fail to start for one cause, which is reported once.
    pub fn set_no_worker(&mut self, failure: Failure) {
        self.no_worker.get_or_insert(failure);
    }

    pub fn first_listed(&self, id: DeviceId) -> DeviceId {
        self.first_ids.get(&id).copied().unwrap_or(id)
    }

    /// The queries that would name a culprit, where the command itself had no use for a name.
    pub fn missing_names(&self, target: Target) -> Vec<GetInfo> {
        let mut queries = Vec::new();
        if self.records.contains_key(&target) {
            for named in [self.platform_of(target), target] {
                if !self.names.contains_key(&named) {
                    queries.extend(name_query(named));
                }
            }
        }
        queries.dedup();
        queries
    }

    pub fn culprit(&self, target: Target) -> Culprit {
        let platform_name = self.name(self.platform_of(target));
        match target {
            Target::Loader => Culprit::Loader,
            Target::Platform(id) => Culprit::Platform { number: id.number(), platform_name },
            Target::Device(id) => Culprit::Device { id, name: self.name(target), platform_name },
        }
    }

    fn name(&self, target: Target) -> Option<String> {
        self.names.get(&target)?.clone()
    }

    fn platform_of(&self, target: Target) -> Target {
        let Target::Device(id) = target else { return target };
        self.platforms.get(&id.platform).map_or(target, |&platform| Target::Platform(platform))
    }

    /// In the order of their culprits, since the order in time differs from run to run.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = self.faults.clone();
        faults.sort_by_key(|&(target, _)| target);
        // A run with skipped calls must not pass for a whole one, so something stands for them.
        if let Some(failure) = &self.no_worker {
            let is_explained = !faults.is_empty() && !failure.is_fault();
            if !is_explained {
                faults.push((Target::Loader, failure.clone()));
            }
        }
        if let Some(failure) = &self.unasked {
            let is_explained = faults.iter().any(|(_, failure)| failure.is_deadline());
            if !is_explained {
                faults.push((Target::Loader, failure.clone()));
            }
        }
        let named = |(target, failure)| Fault { culprit: self.culprit(target), failure };
        faults.into_iter().map(named).collect()
    }
}

fn name_query(target: Target) -> Option<GetInfo> {
    match target {
        Target::Loader => None,
        Target::Platform(_) => Some(GetInfo::new(target, CL_PLATFORM_NAME)),
        Target::Device(_) => Some(GetInfo::new(target, CL_DEVICE_NAME)),
    }
}
