//! Runs jobs so that a slow one holds up no other.
//!
//! Jobs take turns in one worker, which is the cheapest way while they are quick. When no job has
//! begun for as long as a worker takes to start, a worker is started for each that waits. The slow job
//! is left alone. Each job goes to whichever worker is free first. A test does not take turns: it gets
//! a worker at once, which no other test has used or will use.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::options::{Attempt, Timeouts};
use super::queue::{Job, Kind, Queue};
use super::supervisor::{Mode, Supervisor};
use crate::snapshot::DeviceId;
use crate::sys::threads::{in_parallel, lock, receive_until, spawn_or_run};

/// A job that takes less is not slow, however quickly the drivers start.
const SHORTEST_WAIT: Duration = Duration::from_millis(50);
/// If the system or the drivers allow no further worker, the jobs make do without for this long.
const RETRY_AFTER: Duration = Duration::from_secs(2);

pub struct Pool<T> {
    /// One for each group of drivers.
    crews: Vec<Crew<T>>,
    sender: Sender<(usize, Event<T>)>,
    events: Receiver<(usize, Event<T>)>,
    timeouts: Timeouts,
    /// The starting of spare workers, which is abandoned at the end.
    spares: Attempt,
}

/// The workers that have the same drivers, and their jobs.
struct Crew<T> {
    queue: Arc<Mutex<Queue<T>>>,
    /// Has no worker. The other supervisors are made from it.
    original: Supervisor,
    idle: Vec<Supervisor>,
    working: usize,
    starting: usize,
    /// When a spare worker last failed to start.
    refused_at: Option<Instant>,
    start_time: Duration,
}

/// What a crew's threads report.
enum Event<T> {
    /// A job has ended, and its worker has begun the next.
    Done(T),
    /// A job has ended, and its worker is lost or has nothing more to do.
    LastDone(T, Supervisor),
    /// A spare worker has started, or has failed to.
    Started(Supervisor),
}

impl<T: Send + 'static> Pool<T> {
    pub fn new(timeouts: Timeouts) -> Pool<T> {
        let (sender, events) = mpsc::channel();
        Pool { crews: Vec::new(), sender, events, timeouts, spares: Attempt::new() }
    }

    /// Adds a crew for drivers that have taken `start_time` to start in this supervisor's worker.
    pub fn add_crew(&mut self, supervisor: Supervisor, start_time: Duration) {
        self.crews.push(Crew {
            queue: Arc::new(Mutex::new(Queue::new())),
            original: supervisor.another(),
            refused_at: None,
            idle: vec![supervisor],
            working: 0,
            starting: 0,
            start_time,
        });
    }

    /// A supervisor of each crew, for its log.
    pub fn supervisors(&self) -> impl Iterator<Item = &Supervisor> {
        self.crews.iter().map(|crew| &crew.original)
    }

    pub fn first_listed(&self, crew: usize, device: DeviceId) -> DeviceId {
        self.crews[crew].original.log().first_listed(device)
    }

    /// Jobs begin in the order that they are pushed, at the latest in [`Pool::next`].
    pub fn push(&self, crew: usize, mut job: Job<T>) {
        job.device = job.device.map(|device| self.first_listed(crew, device));
        lock(&self.crews[crew].queue).push(job);
    }

    /// Runs jobs until one ends, and gives its result. `None` if none is left, or at `until`.
    pub fn next(&mut self, until: Option<Instant>) -> Option<T> {
        loop {
            let mut wake = until;
            for index in 0..self.crews.len() {
                self.employ_idle_workers(index);
                match self.time_to_grow(index) {
                    Some(time) if time <= Instant::now() => self.start_spare_workers(index),
                    Some(time) if wake.is_none_or(|wake| time < wake) => wake = Some(time),
                    _ => {}
                }
            }
            if self.crews.iter().all(Crew::is_finished) {
                return None;
            }
            match receive_until(&self.events, wake) {
                Some((index, event)) => {
                    if let Some(result) = self.crews[index].take(event) {
                        return Some(result);
                    }
                }
                None if wake == until => return None,
                None => {}
            }
        }
    }

    fn employ_idle_workers(&mut self, index: usize) {
        let crew = &mut self.crews[index];
        // If there is no worker and none is coming, a supervisor without one starts the next.
        while !crew.idle.is_empty() || (crew.working == 0 && crew.starting == 0) {
            let Some(job) = lock(&crew.queue).begin_next() else { return };
            let supervisor = crew.lend();
            crew.working += 1;
            let mode = supervisor.mode;
            let (queue, sender) = (crew.queue.clone(), self.sender.clone());
            let run =
                move || work(supervisor, job, &queue, |event| _ = sender.send((index, event)));
            // Where nothing may go on beside a job, it needs no thread.
            if mode == Mode::Recover { spawn_or_run(run) } else { run() }
        }
    }

    /// When the waiting jobs get workers of their own. `None` if there is no call for that.
    fn time_to_grow(&self, index: usize) -> Option<Instant> {
        let crew = &self.crews[index];
        if crew.original.mode != Mode::Recover || crew.starting > 0 {
            return None;
        }
        let queue = lock(&crew.queue);
        let wait = match queue.next_ready()?.kind {
            Kind::Test => Duration::ZERO,
            Kind::Queries => {
                let slow = crew.start_time.max(SHORTEST_WAIT);
                self.timeouts.patience().map_or(slow, |patience| patience.min(slow))
            }
        };
        let time = queue.last_begin + wait;
        Some(crew.refused_at.map_or(time, |refused| time.max(refused + RETRY_AFTER)))
    }

    fn start_spare_workers(&mut self, index: usize) {
        let crew = &mut self.crews[index];
        crew.starting = lock(&crew.queue).count_ready();
        for _ in 0..crew.starting {
            let mut supervisor = crew.original.another();
            let timeouts = self.timeouts.during(self.spares);
            let sender = self.sender.clone();
            spawn_or_run(move || {
                supervisor.start_spare_worker(timeouts);
                _ = sender.send((index, Event::Started(supervisor)));
            });
        }
    }

    /// A supervisor for work outside the pool, with a worker if one is free.
    pub fn lend(&mut self, crew: usize) -> Supervisor {
        self.crews[crew].lend()
    }

    /// Its worker is then used for later jobs, and ended with the others.
    pub fn give_back(&mut self, crew: usize, supervisor: Supervisor) {
        self.crews[crew].keep(supervisor);
    }

    /// Ends the workers. No job may be left.
    pub fn close(&mut self) {
        self.spares.abandon();
        while self.crews.iter().any(|crew| crew.starting > 0) {
            let (index, event) = self.events.recv().expect("the pool holds a sender");
            self.crews[index].take(event);
        }
        in_parallel(self.crews.iter_mut().flat_map(|crew| &mut crew.idle), Supervisor::quit);
    }
}

impl<T> Crew<T> {
    /// Gives the result, if a job has ended.
    fn take(&mut self, event: Event<T>) -> Option<T> {
        match event {
            Event::Done(result) => Some(result),
            Event::LastDone(result, supervisor) => {
                self.working -= 1;
                self.keep(supervisor);
                Some(result)
            }
            Event::Started(supervisor) => {
                self.starting -= 1;
                if !supervisor.has_worker() {
                    self.refused_at = Some(Instant::now());
                }
                self.keep(supervisor);
                None
            }
        }
    }

    fn is_finished(&self) -> bool {
        self.working == 0 && lock(&self.queue).next_ready().is_none()
    }

    fn lend(&mut self) -> Supervisor {
        self.idle.pop().unwrap_or_else(|| self.original.another())
    }

    fn keep(&mut self, supervisor: Supervisor) {
        if supervisor.has_worker() {
            self.idle.push(supervisor);
        }
    }
}

/// Does this job, and then others for as long as the worker lasts and one is ready.
fn work<T>(
    mut supervisor: Supervisor,
    mut job: Job<T>,
    queue: &Mutex<Queue<T>>,
    report: impl Fn(Event<T>),
) {
    loop {
        let result = (job.work)(&mut supervisor);
        if job.kind == Kind::Test {
            supervisor.end_worker();
        }
        lock(queue).end(job.device);
        let next = if supervisor.has_worker() { lock(queue).begin_next() } else { None };
        let Some(next) = next else { return report(Event::LastDone(result, supervisor)) };
        report(Event::Done(result));
        job = next;
    }
}
