//! The faults so far, whose they are, and who has had too many.

use std::collections::BTreeMap;

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::protocol::{AnyAnswer, AnyCall, AnyResult, GetInfo, PlatformId, Target};
use crate::snapshot::{
    Cause, Culprit, DeviceId, Failure, Fault, MAX_FAULTS, MAX_HANGS_IN_A_ROW, Skip,
};

#[derive(Clone, Default)]
pub struct FaultLog {
    faults: Vec<(Target, Failure)>,
    pub records: BTreeMap<Target, Record>,
    /// The first call that the deadline kept from being made.
    unasked: Option<Failure>,
    /// For messages: the names that were asked for, and by number the platforms with devices.
    names: BTreeMap<Target, Option<String>>,
    platforms: BTreeMap<u32, PlatformId>,
    /// For each device, the number that it was first listed under.
    first_ids: BTreeMap<DeviceId, DeviceId>,
}

/// What decides whether a target is called again.
#[derive(Clone, Copy, Default)]
pub struct Record {
    faults: usize,
    hangs_in_a_row: usize,
    has_hung: bool,
    has_hung_in_context: bool,
    /// Whether it has used up its share of the time before the deadline.
    is_out_of_time: bool,
}

impl FaultLog {
    /// Keeps a call's result if it is a fault, or helps to name a culprit.
    pub fn observe(&mut self, call: &AnyCall, result: &AnyResult) {
        match (call, result) {
            (AnyCall::ListDevices(call), Ok(AnyAnswer::ListDevices(first_ids))) => {
                let (platform, offline) = (call.platform.number(), call.offline);
                self.platforms.insert(platform, call.platform);
                let ids = (0..).map(|index| DeviceId { platform, offline, index });
                self.first_ids.extend(ids.zip(first_ids.iter().copied()));
            }
            (AnyCall::GetInfo(call), _) if name_query(call.target).as_ref() == Some(call) => {
                let name =
                    if let Ok(AnyAnswer::GetInfo(name)) = result { name.text() } else { None };
                self.names.insert(call.target, name.map(String::from));
            }
            _ => {}
        }
        match result {
            Err(failure) if failure.is_fault() || failure.is_skipped() => {
                self.record(call.target(), failure)
            }
            _ => _ = self.records.entry(call.target()).and_modify(|r| r.hangs_in_a_row = 0),
        }
    }

    pub fn record(&mut self, target: Target, failure: &Failure) {
        if failure.is_fault() {
            self.faults.push((target, failure.clone()));
            let record = self.records.entry(target).or_default();
            record.faults += 1;
            if failure.is_hang() || failure.is_deadline() {
                record.hangs_in_a_row += 1;
                record.has_hung = true;
                record.has_hung_in_context |= failure.step.creates_context();
                record.is_out_of_time |= failure.is_deadline();
            }
        } else if failure.is_deadline() {
            self.unasked.get_or_insert_with(|| failure.clone());
        }
    }

    pub fn reset_count(&mut self, target: Target) {
        self.records.entry(target).and_modify(|record| record.faults = 0);
    }

    pub fn has_hung(&self, target: Target) -> bool {
        self.records.get(&target).is_some_and(|record| record.has_hung)
    }

    pub fn has_start_fault(&self) -> bool {
        self.faults.iter().any(|(target, _)| *target == Target::Loader)
    }

    pub fn fault_count(&self) -> usize {
        self.faults.len()
    }

    /// The same device under the number that it was first listed with.
    pub fn first_listed(&self, target: Target) -> Target {
        let Target::Device(id) = target else { return target };
        Target::Device(self.first_ids.get(&id).copied().unwrap_or(id))
    }

    /// Why the call would most likely cost another wait or crash, and is better not made.
    pub fn reason_to_skip(&self, call: &AnyCall) -> Option<Cause> {
        let (target, first) = (call.target(), self.first_listed(call.target()));
        let [own, original] =
            [target, first].map(|t| self.records.get(&t).copied().unwrap_or_default());
        // A context that is made from a type may hold any device of the platform.
        let hangs = |(&other, record): (&Target, &Record)| {
            record.has_hung_in_context && self.platform_of(other) == target
        };
        let is_by_type = matches!(call, AnyCall::ContextFromType(_));
        let context_hangs = (call.makes_context() && own.has_hung_in_context)
            || (is_by_type && self.records.iter().any(hangs));
        Some(Cause::Skipped(match first {
            _ if own.is_out_of_time => return Some(Cause::Skipped(Skip::Deadline)),
            _ if own.faults >= MAX_FAULTS => Skip::TooManyFaults,
            _ if own.hangs_in_a_row >= MAX_HANGS_IN_A_ROW => Skip::TooManyHangs,
            _ if context_hangs => Skip::ContextHung,
            Target::Device(id) if first != target && original.has_hung => Skip::SameDeviceHung(id),
            _ => return None,
        }))
    }

    /// A copy for another worker, without the faults so far.
    pub fn fork(&self) -> FaultLog {
        FaultLog { faults: Vec::new(), ..self.clone() }
    }

    /// Takes back a fork, whose worker has called these targets.
    pub fn merge(&mut self, fork: FaultLog, targets: &[Target]) {
        self.records.extend(targets.iter().filter_map(|t| Some((*t, *fork.records.get(t)?))));
        self.names.extend(fork.names);
        self.unasked = self.unasked.take().or(fork.unasked);
        // If the drivers no longer start, every new worker has that fault.
        let has_start_fault = self.has_start_fault();
        let is_new =
            |(target, _): &(Target, Failure)| *target != Target::Loader || !has_start_fault;
        self.faults.extend(fork.faults.into_iter().filter(is_new));
    }

    /// The queries that would name the culprits, where the command itself had no use for a name.
    pub fn missing_names(&self) -> Vec<GetInfo> {
        let mut targets: Vec<_> =
            self.records.keys().flat_map(|&t| [t, self.platform_of(t)]).collect();
        targets.sort_unstable();
        targets.dedup();
        targets.into_iter().filter(|t| !self.names.contains_key(t)).filter_map(name_query).collect()
    }

    pub fn culprit(&self, target: Target) -> Culprit {
        let name = |target| self.names.get(&target).cloned().flatten();
        let platform_name = self.platform_name(target);
        match target {
            Target::Loader => Culprit::Loader,
            Target::Platform(id) => Culprit::Platform { number: id.number(), platform_name },
            Target::Device(id) => Culprit::Device { id, name: name(target), platform_name },
        }
    }

    pub fn platform_name(&self, target: Target) -> Option<String> {
        self.names.get(&self.platform_of(target)).cloned().flatten()
    }

    fn platform_of(&self, target: Target) -> Target {
        let Target::Device(id) = target else { return target };
        self.platforms.get(&id.platform).map_or(target, |&platform| Target::Platform(platform))
    }

    pub fn faults(&self) -> Vec<Fault> {
        let was_pending = self.faults.iter().any(|(_, failure)| failure.is_deadline());
        let unasked = self.unasked.clone().filter(|_| !was_pending).map(|f| (Target::Loader, f));
        let faults = self.faults.iter().cloned().chain(unasked);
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
