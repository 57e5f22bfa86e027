//! Jobs that wait for a worker, and which of them may run at once.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use super::supervisor::Supervisor;
use crate::snapshot::DeviceId;

/// The most devices of one platform that have a job running, and so a worker, at once.
const MAX_BUSY_DEVICES: usize = 32;

/// Calls that are made one after another, and that give a `T`.
pub struct Job<T> {
    /// The device that it works on, under the number that it was first listed with. Two jobs of one
    /// device never run at once, so that it never has two contexts.
    pub device: Option<DeviceId>,
    pub kind: Kind,
    pub work: Box<dyn FnOnce(&mut Supervisor) -> T + Send>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It takes turns with other jobs in one worker.
    Queries,
    /// Its worker ends with it, so the next test has nothing to gain by waiting.
    Test,
}

pub struct Queue<T> {
    waiting: VecDeque<Job<T>>,
    busy: BTreeSet<DeviceId>,
    pub last_begin: Instant,
}

impl<T> Queue<T> {
    pub fn new() -> Queue<T> {
        Queue { waiting: VecDeque::new(), busy: BTreeSet::new(), last_begin: Instant::now() }
    }

    pub fn push(&mut self, job: Job<T>) {
        self.waiting.push_back(job);
    }

    /// Takes the first job that is ready. Its device is busy until [`Queue::end`].
    pub fn begin_next(&mut self) -> Option<Job<T>> {
        let index = self.waiting.iter().position(|job| job.is_ready(&self.busy))?;
        let job = self.waiting.remove(index)?;
        self.busy.extend(job.device);
        self.last_begin = Instant::now();
        Some(job)
    }

    pub fn end(&mut self, device: Option<DeviceId>) {
        if let Some(device) = device {
            self.busy.remove(&device);
        }
    }

    /// The first job that lacks only a worker.
    pub fn next_ready(&self) -> Option<&Job<T>> {
        self.waiting.iter().find(|job| job.is_ready(&self.busy))
    }

    /// How many of the jobs could begin now, if each had a worker.
    pub fn count_ready(&self) -> usize {
        let mut busy = self.busy.clone();
        let mut count = 0;
        for job in &self.waiting {
            if job.is_ready(&busy) {
                busy.extend(job.device);
                count += 1;
            }
        }
        count
    }
}

impl<T> Job<T> {
    /// Whether it can run beside the jobs of these devices.
    fn is_ready(&self, busy: &BTreeSet<DeviceId>) -> bool {
        let Some(device) = self.device else { return true };
        let neighbours = busy.iter().filter(|other| other.platform == device.platform);
        !busy.contains(&device) && neighbours.count() < MAX_BUSY_DEVICES
    }
}
