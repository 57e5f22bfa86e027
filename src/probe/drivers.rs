//! Drivers that have been started, and what they have answered.

use std::mem;
use std::ops::Range;
use std::sync::Mutex;

use super::batch::Mode;
use super::own_worker::OwnWorker;
use super::supervisor::Supervisor;
use super::{null_platform, queries};
use crate::protocol::{Call, ListPlatforms, PlatformId, Target};
use crate::snapshot::{DeviceId, Failure, Fault, Plan, Platform, Snapshot};
use crate::sys::threads::{in_parallel, lock};

#[derive(Default)]
pub struct Probe {
    /// Its faults are complete only after [`Probe::finish`].
    pub snapshot: Snapshot,
    /// There is one, unless some drivers clash or not even the loader works.
    groups: Vec<Group>,
    /// Whether each [`Probe::ask_each`] gets only half of the time that remains before the deadline.
    pub leaves_time: bool,
}

/// Drivers that share a process.
struct Group {
    supervisor: Supervisor,
    numbers: Range<u32>,
    /// The selected ones, from when they are listed until they are answered.
    platforms: Vec<Platform>,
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
        let numbers = first..self.snapshot.platform_count;
        self.groups.push(Group { supervisor, numbers, platforms: Vec::new() });
        Ok(())
    }

    /// The first group answers for the NULL platform.
    fn null_platform(&self) -> Option<PlatformId> {
        let has_platforms = self.groups.first().is_some_and(|group| !group.numbers.is_empty());
        has_platforms.then_some(PlatformId::Null(self.snapshot.platform_count))
    }

    pub(super) fn list_devices(mut self, plan: &Plan) -> Probe {
        let mut null = self.null_platform().filter(|_| plan.null_platform);
        for Group { supervisor, numbers, platforms } in &mut self.groups {
            let ids = numbers.clone().map(PlatformId::Listed).chain(null.take());
            for id in ids.filter(|id| plan.selection.has_platform(id.number())) {
                let platform =
                    Platform::new(id.number(), queries::list_devices(supervisor, id, false));
                platforms.push(Platform { is_null: matches!(id, PlatformId::Null(_)), ..platform });
            }
        }
        self
    }

    /// Asks the listed platforms and devices all that is in the plan.
    pub(super) fn ask_plan(mut self, plan: &Plan) -> Probe {
        let (mut null, snapshot) = (self.null_platform(), &mut self.snapshot);
        if let Some(group) = self.groups.first_mut().filter(|_| plan.loader) {
            snapshot.loader = queries::ask_loader(&mut group.supervisor, plan);
        }
        for Group { supervisor, platforms, .. } in &mut self.groups {
            queries::ask_online(supervisor, platforms, plan);
            let start = snapshot.platforms.len();
            snapshot.platforms.append(platforms);
            if let Some(null) = null.take().filter(|_| plan.null_behavior) {
                snapshot.null_behavior = null_platform::ask(supervisor, null, snapshot);
            }
            queries::ask_offline(supervisor, &mut snapshot.platforms[start..], plan);
        }
        snapshot.platforms.sort_unstable_by_key(|platform| platform.number);
        snapshot.is_live = true;
        self
    }

    /// Ends the workers that replaced lost ones, which would die with the thread that started them.
    pub(super) fn without_later_workers(mut self) -> Probe {
        for Group { supervisor, .. } in &mut self.groups {
            supervisor.worker.take_if(|_| supervisor.faults.fault_count() > 0);
        }
        self
    }

    /// Whether a worker was lost, and no new one could take its place.
    pub(super) fn is_broken(&self) -> bool {
        self.groups.iter().any(|group| group.supervisor.broken.is_some())
    }

    /// Makes a call on each device, all at once. The devices are in order, and so are the answers.
    pub fn ask_each<C: Call>(
        &mut self,
        devices: &[DeviceId],
        call: impl Fn(DeviceId) -> C,
    ) -> Vec<Result<C::Answer, Failure>> {
        let mut answers = Vec::new();
        for Group { supervisor, numbers, .. } in &mut self.groups {
            let own = devices.iter().copied().filter(|id| numbers.contains(&id.platform));
            let timeouts = supervisor.launcher.timeouts;
            supervisor.launcher.timeouts =
                if self.leaves_time { timeouts.halved() } else { timeouts };
            answers.extend(supervisor.ask(&Vec::from_iter(own.map(&call)), Mode::Concurrent));
            supervisor.launcher.timeouts = timeouts;
        }
        answers
    }

    /// Works on all the devices at once, each with a worker of its own. `work` gets its index.
    pub fn with_own_workers<R: Send>(
        &mut self,
        devices: &[DeviceId],
        work: impl Fn(usize, &mut OwnWorker) -> R + Sync,
    ) -> Vec<R> {
        let fork = |&id| Mutex::new(OwnWorker(self.supervisor(id).fork()));
        let workers = Vec::from_iter(devices.iter().map(fork).enumerate());
        let results = in_parallel(&workers, |(index, worker)| {
            let mut worker = lock(worker);
            let result = work(*index, &mut worker);
            worker.release(devices[*index]);
            result
        });
        for (&id, (_, worker)) in devices.iter().zip(workers) {
            let faults = mem::take(&mut lock(&worker).0.faults);
            self.supervisor(id).faults.merge(faults, &[Target::Device(id)]);
        }
        results
    }

    /// The number that the device was first listed under, if its driver is registered twice.
    pub fn first_listed(&mut self, id: DeviceId) -> DeviceId {
        match self.supervisor(id).faults.first_listed(Target::Device(id)) {
            Target::Device(first) => first,
            _ => id,
        }
    }

    fn supervisor(&mut self, id: DeviceId) -> &mut Supervisor {
        let own = self.groups.iter_mut().find(|group| group.numbers.contains(&id.platform));
        &mut own.expect("a group has listed the device").supervisor
    }

    /// Lets a device be called again after it was given up for too many faults.
    pub fn reset_fault_count(&mut self, device: DeviceId) {
        self.supervisor(device).faults.reset_count(Target::Device(device));
    }

    /// Ends the workers.
    pub fn finish(mut self) -> Snapshot {
        let faults = self.groups.into_iter().flat_map(|group| group.supervisor.finish());
        self.snapshot.faults.extend(faults);
        self.snapshot
    }

    /// The faults so far.
    pub(super) fn faults(&self) -> Vec<Fault> {
        let later = self.groups.iter().flat_map(|group| group.supervisor.faults.faults());
        self.snapshot.faults.iter().cloned().chain(later).collect()
    }
}
