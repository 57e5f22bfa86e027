//! Asking started drivers all that is in the plan, as jobs for the pool.
//!
//! A platform's first job asks what its devices depend on. When that ends, the rest of the platform
//! and each device get a job of plain queries. When a device's ends, it gets one for the queries
//! that need a context. Jobs start in that order, so a context that takes the driver down for good
//! costs no plain query. Calls that make a context on several devices come last, and alone.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::group::Group;
use super::null_platform;
use super::options::Timeouts;
use super::pool::Pool;
use super::queries::{self, Queries, Sheet};
use super::queue::{Job, Kind};
use super::supervisor::Supervisor;
use crate::catalog::{Gate, platform_ext};
use crate::protocol::{PlatformId, Target};
use crate::snapshot::{Answers, DeviceId, DeviceList, Loader, Origin, Plan, Snapshot};

const HAS_OFFLINE_DEVICES: Gate = platform_ext("cl_amd_offline_devices");

/// A survey of the machine, while it is under way.
pub struct Probe<'a> {
    /// A device's answers are in it once [`Probe::next_devices`] has given that device.
    pub snapshot: Snapshot,
    /// Whether the command may be run again in place of this, because a driver is still starting.
    pub is_provisional: bool,
    pub timeouts: Timeouts,
    plan: &'a Plan,
    queries: Arc<Queries>,
    pool: Pool<Done>,
    /// For each crew of the pool, the numbers of its platforms.
    numbers: Vec<Range<u32>>,
    /// The platforms and devices that have jobs to do before their answers are whole.
    open_platforms: BTreeSet<u32>,
    open_devices: BTreeSet<DeviceId>,
    /// The devices that have answered, and have not been given to the command yet.
    answered: BTreeSet<DeviceId>,
}

/// What a job gives back.
enum Done {
    Loader(Option<Loader>),
    PlatformBasics(PlatformId, Answers),
    Platform(PlatformId, Answers),
    /// With its platform's basics, for the next job.
    PlainQueries(DeviceId, Answers, Arc<Answers>),
    Device(DeviceId, Answers),
    Test,
}

impl<'a> Probe<'a> {
    pub(super) fn new(mut groups: Vec<Group>, plan: &'a Plan, timeouts: Timeouts) -> Probe<'a> {
        let platform_count = groups.last().map_or(0, |group| group.numbers.end);
        // The first group that has a platform answers for the loader and the NULL platform.
        groups.sort_by_key(|group| group.numbers.is_empty());
        if plan.null_platform && platform_count > 0 {
            groups[0].list_devices(PlatformId::Null(platform_count), plan);
        }
        let mut probe = Probe {
            snapshot: Snapshot { platform_count, origin: Origin::live(), ..Snapshot::default() },
            is_provisional: false,
            timeouts,
            plan,
            queries: Arc::new(Queries::new(plan)),
            pool: Pool::new(timeouts),
            numbers: Vec::new(),
            open_platforms: BTreeSet::new(),
            open_devices: BTreeSet::new(),
            answered: BTreeSet::new(),
        };
        for mut group in groups {
            group.supervisor.timeouts = timeouts;
            probe.pool.add_crew(group.supervisor, group.start_time);
            probe.numbers.push(group.numbers);
            probe.snapshot.platforms.extend(group.platforms);
            probe.snapshot.start_failure = probe.snapshot.start_failure.or(group.refusal);
        }
        probe.snapshot.platforms.sort_by_key(|platform| platform.number);
        probe.push_first_jobs();
        probe
    }

    fn push_first_jobs(&mut self) {
        if self.plan.loader && !self.numbers.is_empty() {
            let queries = self.queries.clone();
            self.push(0, None, move |supervisor| Done::Loader(queries.ask_loader(supervisor)));
        }
        for platform in &self.snapshot.platforms {
            let id = PlatformId::of(platform);
            let queries = self.queries.clone();
            self.open_platforms.insert(id.number());
            self.push(id.number(), None, move |supervisor| {
                let mut answers = Answers::new();
                queries.ask_platform_basics(supervisor, &mut platform_sheet(id, &mut answers));
                Done::PlatformBasics(id, answers)
            });
        }
    }

    /// Keeps what a job has found, and pushes the jobs that have waited for it.
    fn take(&mut self, done: Done) {
        match done {
            Done::Loader(loader) => self.snapshot.loader = loader,
            Done::PlatformBasics(id, basics) => {
                self.push_platform(id, basics.clone());
                self.push_devices(id, &Arc::new(basics));
            }
            Done::Platform(id, answers) => {
                self.snapshot.platform_mut(id.number()).answers = answers;
                self.open_platforms.remove(&id.number());
            }
            Done::PlainQueries(id, answers, platform) => self.push_context(id, answers, platform),
            Done::Device(id, answers) => {
                if let Ok(devices) = &mut self.snapshot.platform_mut(id.platform).online {
                    devices[id.index as usize] = answers;
                }
                self.open_devices.remove(&id);
                self.answered.insert(id);
            }
            Done::Test => {}
        }
    }

    fn push_platform(&mut self, id: PlatformId, mut answers: Answers) {
        let queries = self.queries.clone();
        self.push(id.number(), None, move |supervisor| {
            queries.ask_platform(supervisor, &mut platform_sheet(id, &mut answers));
            supervisor.name_culprit(Target::Platform(id));
            Done::Platform(id, answers)
        });
    }

    fn push_devices(&mut self, platform: PlatformId, basics: &Arc<Answers>) {
        let number = platform.number();
        for index in 0..self.snapshot.platform_mut(number).online_count() as u32 {
            let id = DeviceId::online(number, index);
            if !self.plan.selection.has_device(id) {
                continue;
            }
            let (queries, basics) = (self.queries.clone(), basics.clone());
            self.open_devices.insert(id);
            self.push(number, Some(id), move |supervisor| {
                let mut answers = Answers::new();
                queries.online.ask_plain(supervisor, &mut device_sheet(id, &basics, &mut answers));
                if queries.online.need_context() {
                    return Done::PlainQueries(id, answers, basics);
                }
                supervisor.name_culprit(Target::Device(id));
                Done::Device(id, answers)
            });
        }
    }

    fn push_context(&mut self, id: DeviceId, mut answers: Answers, basics: Arc<Answers>) {
        let queries = self.queries.clone();
        self.push(id.platform, Some(id), move |supervisor| {
            queries
                .online
                .ask_with_context(supervisor, &mut device_sheet(id, &basics, &mut answers));
            supervisor.name_culprit(Target::Device(id));
            Done::Device(id, answers)
        });
    }

    /// Adds a job of queries for this platform's workers.
    fn push(
        &self,
        platform: u32,
        device: Option<DeviceId>,
        work: impl FnOnce(&mut Supervisor) -> Done + Send + 'static,
    ) {
        self.pool.push(
            self.crew_of(platform),
            Job { device, kind: Kind::Queries, work: Box::new(work) },
        );
    }

    /// The NULL platform has a number that no group lists.
    fn crew_of(&self, platform: u32) -> usize {
        self.numbers.iter().position(|numbers| numbers.contains(&platform)).unwrap_or(0)
    }

    /// Waits for devices to answer, and gives those that it has not given before, in order. That is
    /// all of them at once, unless some are slow and there is a deadline. Meanwhile it runs the
    /// tests that have been added, so call it until it gives `None`.
    pub fn next_devices(&mut self) -> Option<Vec<DeviceId>> {
        let patience = self.timeouts.end_of_patience();
        loop {
            let has_ready = self.answered.iter().any(|id| self.is_ready(*id));
            if has_ready && self.is_answered() {
                break;
            }
            match self.pool.next(if has_ready { patience } else { None }) {
                Some(done) => self.take(done),
                None if has_ready => break,
                None => return None,
            }
        }
        let answered = mem::take(&mut self.answered).into_iter();
        let (ready, later): (Vec<_>, Vec<_>) = answered.partition(|&id| self.is_ready(id));
        self.answered.extend(later);
        Some(ready)
    }

    /// A device that has answered can be judged once its platform has.
    fn is_ready(&self, id: DeviceId) -> bool {
        !self.open_platforms.contains(&id.platform)
    }

    /// Whether every platform and device has answered.
    pub fn is_answered(&self) -> bool {
        self.open_platforms.is_empty() && self.open_devices.is_empty()
    }

    /// Adds a job that judges a device. It runs during [`Probe::next_devices`]. Its worker may have
    /// answered queries, but runs no other test before or after, so a failure can be nobody else's.
    pub fn test(&mut self, device: DeviceId, test: impl FnOnce(&mut Supervisor) + Send + 'static) {
        let work = Box::new(move |supervisor: &mut Supervisor| {
            test(supervisor);
            Done::Test
        });
        self.pool.push(
            self.crew_of(device.platform),
            Job { device: Some(device), kind: Kind::Test, work },
        );
    }

    /// A worker of its own, for a device whose tests the command times itself. The command must then
    /// keep the devices with one [`Probe::first_listed`] from working at once.
    pub fn lend(&mut self, device: DeviceId) -> Supervisor {
        self.pool.lend(self.crew_of(device.platform))
    }

    /// The number that the device was first listed under, if its driver is registered twice.
    pub fn first_listed(&self, device: DeviceId) -> DeviceId {
        self.pool.first_listed(self.crew_of(device.platform), device)
    }

    /// Runs the jobs that are left, and then has `work` make calls while nothing else runs.
    fn alone<T>(
        &mut self,
        platform: u32,
        work: impl FnOnce(&mut Supervisor, &mut Snapshot) -> T,
    ) -> T {
        while self.next_devices().is_some() {}
        let crew = self.crew_of(platform);
        let mut supervisor = self.pool.lend(crew);
        let result = work(&mut supervisor, &mut self.snapshot);
        self.pool.give_back(crew, supervisor);
        result
    }

    /// Asks all that is left of the plan.
    pub(super) fn complete(&mut self) {
        while self.next_devices().is_some() {}
        let count = self.snapshot.platform_count;
        if self.plan.null_behavior && count > 0 {
            self.alone(count, |supervisor, snapshot| {
                let null = PlatformId::Null(count);
                snapshot.null_behavior = null_platform::ask(supervisor, null, snapshot);
            });
        }
        if self.plan.offline_queries.is_some() {
            let numbers: Vec<u32> = self.snapshot.platforms.iter().map(|p| p.number).collect();
            for number in numbers {
                self.ask_offline_devices(number);
            }
        }
    }

    /// The context that lists a platform's offline devices stays open on its online ones too.
    fn ask_offline_devices(&mut self, number: u32) {
        let (plan, queries) = (self.plan, self.queries.clone());
        self.alone(number, |supervisor, snapshot| {
            let platform = snapshot.platform_mut(number);
            if platform.subject().meets(&HAS_OFFLINE_DEVICES) != Some(true) {
                return;
            }
            let mut devices =
                queries::list_devices(supervisor, PlatformId::of(platform), DeviceList::Offline);
            for (index, answers) in (0..).zip(devices.iter_mut().flatten()) {
                let id = DeviceId { platform: number, list: DeviceList::Offline, index };
                if plan.selection.has_device(id) {
                    let sheet = &mut device_sheet(id, &platform.answers, answers);
                    queries.offline.ask_plain(supervisor, sheet);
                    queries.offline.ask_with_context(supervisor, sheet);
                    supervisor.name_culprit(Target::Device(id));
                }
            }
            supervisor.name_culprit(Target::Platform(PlatformId::of(platform)));
            platform.offline = Some(devices);
        });
    }

    /// Whether a worker was lost, and no new one could take its place.
    pub(super) fn has_lost_drivers(&self) -> bool {
        self.pool.supervisors().any(|supervisor| supervisor.log().no_worker().is_some())
    }

    /// Ends the workers, and adds the faults. The plan must be complete.
    pub(super) fn close(mut self) -> Snapshot {
        self.pool.close();
        for supervisor in self.pool.supervisors() {
            self.snapshot.faults.extend(supervisor.log().faults());
        }
        self.snapshot
    }
}

fn platform_sheet(id: PlatformId, answers: &mut Answers) -> Sheet<'_> {
    Sheet { target: Target::Platform(id), platform: None, answers }
}

fn device_sheet<'a>(id: DeviceId, platform: &'a Answers, answers: &'a mut Answers) -> Sheet<'a> {
    Sheet { target: Target::Device(id), platform: Some(platform), answers }
}
