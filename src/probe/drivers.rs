//! Drivers that have been started, and what they have answered.

use std::ops::Range;

use super::process::Mode;
use super::queries::ask_plan;
use super::supervisor::Supervisor;
use crate::protocol::{Call, ListPlatforms, Target};
use crate::snapshot::{DeviceId, Failure, Plan, Snapshot};

#[derive(Default)]
pub struct Probe {
    /// Its faults are complete only after [`Probe::finish`].
    pub snapshot: Snapshot,
    /// Drivers that share a process, with the numbers of their platforms. There is one group,
    /// unless some drivers clash or not even the loader works.
    groups: Vec<(Supervisor, Range<u32>)>,
}

impl Probe {
    /// Starts the supervisor's drivers and numbers their platforms. Only a fault is an error.
    pub(super) fn add(&mut self, mut supervisor: Supervisor) -> Result<(), Failure> {
        let first = self.snapshot.platform_count;
        match supervisor.list(ListPlatforms { first }) {
            Ok(count) => self.snapshot.platform_count += count,
            Err(failure) if failure.is_fault() => return Err(failure),
            Err(failure) => self.snapshot.start_failure = Some(failure),
        }
        self.groups.push((supervisor, first..self.snapshot.platform_count));
        Ok(())
    }

    /// Asks the drivers all that is in the plan.
    pub(super) fn ask_plan(mut self, plan: &Plan) -> Probe {
        for (index, (supervisor, platforms)) in self.groups.iter_mut().enumerate() {
            ask_plan(supervisor, platforms.clone(), plan, index == 0, &mut self.snapshot);
        }
        self.snapshot.platforms.sort_by_key(|platform| platform.number);
        self.snapshot.is_live = true;
        self
    }

    /// Whether a worker was lost, and no new one could take its place.
    pub(super) fn is_broken(&self) -> bool {
        self.groups.iter().any(|(supervisor, _)| supervisor.is_broken())
    }

    /// Makes a call on each device, all at once. The devices are in order, and so are the answers.
    pub fn ask_each<C: Call>(
        &mut self,
        devices: &[DeviceId],
        call: impl Fn(DeviceId) -> C,
    ) -> Vec<Result<C::Answer, Failure>> {
        let ask = |(supervisor, platforms): &mut (Supervisor, Range<u32>)| {
            let own = devices.iter().copied().filter(|id| platforms.contains(&id.platform));
            supervisor.ask(&Vec::from_iter(own.map(&call)), Mode::Concurrent)
        };
        self.groups.iter_mut().flat_map(ask).collect()
    }

    /// Lets a device be called again after it was given up for too many faults.
    pub fn reset_fault_count(&mut self, device: DeviceId) {
        for (supervisor, _) in &mut self.groups {
            supervisor.faults.reset_count(Target::Device(device));
        }
    }

    /// Ends the workers.
    pub fn finish(mut self) -> Snapshot {
        let faults = self.groups.into_iter().flat_map(|(supervisor, _)| supervisor.finish());
        self.snapshot.faults.extend(faults);
        self.snapshot
    }
}
