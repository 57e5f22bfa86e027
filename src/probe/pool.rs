//! Runs jobs so that a slow one holds up no other.
//!
//! Jobs take turns in one worker, which is the cheapest way while they are quick. When no job has
//! had its turn for as long as a worker takes to start, a worker is started for each that waits.
//! The slow job is left alone. Each job goes to whichever worker is free first.

use std::collections::{BTreeSet, VecDeque};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::options::{Attempt, Timeouts};
use super::supervisor::{Mode, Supervisor};
use crate::snapshot::DeviceId;
use crate::sys::threads::{in_parallel, receive_until, spawn_or_run};

/// The most devices of one platform that have a job running at once.
const MAX_BUSY_DEVICES: usize = 32;
/// A job that takes less is not slow, however quickly the drivers start.
const MIN_PATIENCE: Duration = Duration::from_millis(50);

type Work<T> = Box<dyn FnOnce(&mut Supervisor) -> T + Send>;

/// Calls that are made one after another, and that give a `T`.
struct Job<T> {
    /// The device that it works on, under the number that it was first listed with. Two jobs of one
    /// device never run at once, so that it never has two contexts.
    device: Option<DeviceId>,
    work: Work<T>,
}

/// What a thread sends back when it ends.
struct Return<T> {
    queue: usize,
    supervisor: Supervisor,
    device: Option<DeviceId>,
    /// `None` if it was starting a spare worker.
    result: Option<T>,
}

pub struct Pool<T> {
    /// One for each group of drivers.
    queues: Vec<Queue<T>>,
    sender: Sender<Return<T>>,
    returns: Receiver<Return<T>>,
    timeouts: Timeouts,
    /// The starting of spare workers, which is abandoned at the end.
    spares: Attempt,
}

struct Queue<T> {
    /// Has no worker. The other supervisors are made from it.
    original: Supervisor,
    idle: Vec<Supervisor>,
    waiting: VecDeque<Job<T>>,
    busy_devices: BTreeSet<DeviceId>,
    running_jobs: usize,
    starting_workers: usize,
    /// False if there may be only one worker, or no further one could be started.
    can_grow: bool,
    start_time: Duration,
    /// When the jobs that still wait will get workers of their own.
    grows_at: Instant,
}

impl<T: Send + 'static> Pool<T> {
    pub fn new(timeouts: Timeouts) -> Pool<T> {
        let (sender, returns) = mpsc::channel();
        Pool { queues: Vec::new(), sender, returns, timeouts, spares: Attempt::new() }
    }

    /// Adds a queue, for drivers that have taken `start_time` to start in this supervisor's worker.
    pub fn add_queue(&mut self, supervisor: Supervisor, start_time: Duration) {
        self.queues.push(Queue {
            original: supervisor.another(),
            can_grow: supervisor.mode == Mode::Recover,
            idle: vec![supervisor],
            waiting: VecDeque::new(),
            busy_devices: BTreeSet::new(),
            running_jobs: 0,
            starting_workers: 0,
            start_time,
            grows_at: Instant::now(),
        });
    }

    /// A supervisor of each queue, for its log.
    pub fn supervisors(&self) -> impl Iterator<Item = &Supervisor> {
        self.queues.iter().map(|queue| &queue.original)
    }

    pub fn first_listed(&self, queue: usize, device: DeviceId) -> DeviceId {
        self.queues[queue].original.log().first_listed(device)
    }

    /// Jobs start in the order that they are pushed, during [`Pool::next`].
    pub fn push(
        &mut self,
        queue: usize,
        device: Option<DeviceId>,
        work: impl FnOnce(&mut Supervisor) -> T + Send + 'static,
    ) {
        let device = device.map(|device| self.first_listed(queue, device));
        self.queues[queue].waiting.push_back(Job { device, work: Box::new(work) });
    }

    /// Runs jobs until one ends, and gives its result. `None` if none is left, or at `until`.
    pub fn next(&mut self, until: Option<Instant>) -> Option<T> {
        loop {
            let mut wake = until;
            for index in 0..self.queues.len() {
                self.start_jobs(index);
                self.start_workers(index);
                wake = wake.into_iter().chain(self.queues[index].next_growth()).min();
            }
            if self.queues.iter().all(|queue| queue.running_jobs == 0) {
                return None;
            }
            match receive_until(&self.returns, wake) {
                Some(returned) => {
                    if let Some(result) = self.take_back(returned) {
                        return Some(result);
                    }
                }
                None if wake == until => return None,
                None => {}
            }
        }
    }

    fn start_jobs(&mut self, index: usize) {
        let queue = &mut self.queues[index];
        while let Some((mut supervisor, job)) = queue.take_turn() {
            queue.running_jobs += 1;
            queue.busy_devices.extend(job.device);
            let patience = Instant::now() + queue.start_time.max(MIN_PATIENCE);
            queue.grows_at = patience.min(self.timeouts.patience().unwrap_or(patience));

            let mode = supervisor.mode;
            let sender = self.sender.clone();
            let run = move || {
                let result = Some((job.work)(&mut supervisor));
                _ = sender.send(Return { queue: index, supervisor, device: job.device, result });
            };
            if mode == Mode::Recover { spawn_or_run(run) } else { run() }
        }
    }

    fn start_workers(&mut self, index: usize) {
        let queue = &mut self.queues[index];
        if queue.next_growth().is_none_or(|time| time > Instant::now()) {
            return;
        }
        for _ in 0..queue.workers_wanted() {
            queue.starting_workers += 1;
            let mut supervisor = queue.original.another();
            let timeouts = self.timeouts.during(self.spares);
            let sender = self.sender.clone();
            spawn_or_run(move || {
                supervisor.start_spare_worker(timeouts);
                _ = sender.send(Return { queue: index, supervisor, device: None, result: None });
            });
        }
    }

    fn take_back(&mut self, returned: Return<T>) -> Option<T> {
        let queue = &mut self.queues[returned.queue];
        if returned.result.is_some() {
            queue.running_jobs -= 1;
        } else {
            queue.starting_workers -= 1;
            if !returned.supervisor.has_worker() {
                // The system or the drivers allow no more, so the jobs make do with the others.
                queue.can_grow = false;
            }
        }
        if let Some(device) = returned.device {
            queue.busy_devices.remove(&device);
        }
        if returned.supervisor.has_worker() {
            queue.idle.push(returned.supervisor);
        }
        returned.result
    }

    /// A supervisor for work outside the pool, with a worker if one is free.
    pub fn lend(&mut self, queue: usize) -> Supervisor {
        let queue = &mut self.queues[queue];
        queue.idle.pop().unwrap_or_else(|| queue.original.another())
    }

    /// Its worker is then used for later jobs, and ended with the others.
    pub fn give_back(&mut self, queue: usize, supervisor: Supervisor) {
        if supervisor.has_worker() {
            self.queues[queue].idle.push(supervisor);
        }
    }

    /// Ends the workers. No job may be left.
    pub fn close(&mut self) {
        self.spares.abandon();
        while self.queues.iter().any(|queue| queue.starting_workers > 0) {
            let returned = self.returns.recv().expect("the pool holds a sender");
            self.take_back(returned);
        }
        let idle = self.queues.iter_mut().flat_map(|queue| &mut queue.idle);
        in_parallel(idle, Supervisor::quit);
    }
}

impl<T> Queue<T> {
    /// The first job that can run now, and who is to run it.
    fn take_turn(&mut self) -> Option<(Supervisor, Job<T>)> {
        if self.idle.is_empty() && self.running_jobs > 0 {
            return None;
        }
        let next = self.waiting.iter().position(|job| self.can_run(job))?;
        let supervisor = self.idle.pop().unwrap_or_else(|| self.original.another());
        Some((supervisor, self.waiting.remove(next)?))
    }

    fn can_run(&self, job: &Job<T>) -> bool {
        job.device.is_none_or(|device| has_room(&self.busy_devices, device))
    }

    /// How many of the waiting jobs could run at once, if each had a worker.
    fn workers_wanted(&self) -> usize {
        let mut busy_devices = self.busy_devices.clone();
        let mut count = 0;
        for job in &self.waiting {
            if job.device.is_none_or(|device| has_room(&busy_devices, device)) {
                busy_devices.extend(job.device);
                count += 1;
            }
        }
        count
    }

    /// When to start more workers. `None` if that would not help, or is being done.
    fn next_growth(&self) -> Option<Instant> {
        let lacks_worker = self.waiting.iter().any(|job| self.can_run(job));
        (lacks_worker && self.can_grow && self.starting_workers == 0).then_some(self.grows_at)
    }
}

/// Whether a job for this device can run beside those of the busy ones.
fn has_room(busy: &BTreeSet<DeviceId>, device: DeviceId) -> bool {
    let neighbours = busy.iter().filter(|other| other.platform == device.platform);
    !busy.contains(&device) && neighbours.count() < MAX_BUSY_DEVICES
}
