//! Gets a result for every call, from one worker at a time.
//!
//! The call that is running when the worker crashes or hangs has that fault as its result, and is
//! never repeated. The next call starts a new worker.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{io, slice};

use super::fault_log::FaultLog;
use super::options::Timeouts;
use super::worker::{Launcher, Worker};
use crate::protocol::{AnyAnswer, AnyCall, AnyResult, Call, Release, Target, typed};
use crate::snapshot::{Cause, Culprit, DeviceId, Failure, Skip};
use crate::sys;
use crate::sys::threads::lock;

/// How many calls are sent ahead. They fit in a pipe, so sending never waits for a frozen worker.
const BATCH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// There are as many workers as it takes to get every answer.
    Recover,
    /// There is one worker, as a program has one process. Its first fault ends the experiment.
    Experiment,
    /// The drivers run in this process.
    InProcess,
}

pub struct Supervisor {
    launcher: Arc<dyn Launcher>,
    /// Shared by all the supervisors of these drivers.
    log: Arc<Mutex<FaultLog>>,
    /// The lists of platforms and devices so far. A new worker must repeat them exactly, so that
    /// the same numbers mean the same devices.
    listings: Vec<(AnyCall, AnyAnswer)>,
    worker: Option<Box<dyn Worker>>,
    pub(super) mode: Mode,
    pub(super) timeouts: Timeouts,
}

impl Supervisor {
    /// Starts the first worker.
    pub(super) fn new(
        launcher: Arc<dyn Launcher>,
        mode: Mode,
        timeouts: Timeouts,
    ) -> io::Result<Supervisor> {
        let worker = Some(launcher.launch(timeouts)?);
        Ok(Supervisor {
            launcher,
            log: Arc::default(),
            listings: Vec::new(),
            worker,
            mode,
            timeouts,
        })
    }

    /// Another for the same drivers. It starts a worker when it needs one.
    pub(super) fn another(&self) -> Supervisor {
        Supervisor {
            launcher: self.launcher.clone(),
            log: self.log.clone(),
            listings: self.listings.clone(),
            worker: None,
            ..*self
        }
    }

    /// One more, with a worker of its own, for tests that a device can take side by side.
    pub fn helper(&self) -> Option<Supervisor> {
        (self.mode == Mode::Recover).then(|| self.another())
    }

    pub(super) fn log(&self) -> MutexGuard<'_, FaultLog> {
        lock(&self.log)
    }

    pub fn ask<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        typed::<C>(self.ask_all(&[call.into()]).remove(0))
    }

    /// For a call that is meant to take time. It is not made if it would still run at the deadline,
    /// which would blame a healthy device.
    pub fn ask_taking<C: Call>(&mut self, time: Duration, call: C) -> Result<C::Answer, Failure> {
        if self.timeouts.remaining().is_some_and(|left| left <= time) {
            return typed::<C>(self.skip(&call.into(), Skip::Deadline));
        }
        self.ask(call)
    }

    /// Lists platforms or devices, here and in this supervisor's later workers.
    pub(super) fn list<C: Call<Answer: Clone>>(&mut self, call: C) -> Result<C::Answer, Failure> {
        let answer = self.ask(call.clone())?;
        self.listings.push((call.into(), C::wrap(answer.clone())));
        Ok(answer)
    }

    /// Returns a result for each call, in order. All must have the same target.
    pub(super) fn ask_all(&mut self, calls: &[AnyCall]) -> Vec<AnyResult> {
        let mut results = Vec::with_capacity(calls.len());
        while let Some(next) = calls.get(results.len()) {
            if let Some(reason) = self.reason_to_skip(next) {
                results.push(self.skip(next, reason));
                continue;
            }
            match self.take_worker() {
                Ok(worker) => {
                    let end = calls.len().min(results.len() + BATCH);
                    results.extend(self.ask_batch(worker, &calls[results.len()..end]));
                }
                // Each of these is the reason to skip, the next time round.
                Err(failure) if has_ended_run(&failure) => {}
                Err(failure) => self.log().set_no_worker(failure),
            }
        }
        results
    }

    /// Gives the results up to the first that costs the worker. Otherwise the worker is kept.
    fn ask_batch(&mut self, mut worker: Box<dyn Worker>, calls: &[AnyCall]) -> Vec<AnyResult> {
        let turn = self.turn_among_experiments(&calls[0]);
        let _held = turn.as_deref().map(lock);
        worker.send(calls, self.timeouts);
        let mut results = Vec::with_capacity(calls.len());
        for call in calls {
            let result = worker.receive(call, &|| self.log().culprit(call.target()));
            self.log().observe(call, &result);
            if call.forbids_second_try(&result) {
                self.timeouts.keep_attempt();
            }
            let is_lost = result.as_ref().is_err_and(costs_worker);
            results.push(result);
            if is_lost {
                drop(worker);
                return results;
            }
        }
        self.worker = Some(worker);
        results
    }

    fn reason_to_skip(&self, call: &AnyCall) -> Option<Skip> {
        if self.timeouts.is_expired() {
            return Some(Skip::Deadline);
        }
        if sys::has_caught_interrupt() {
            return Some(Skip::Interrupted);
        }
        let log = self.log();
        if self.mode == Mode::Experiment && log.has_fault() {
            return Some(Skip::ExperimentFaulted);
        }
        if let Some(failure) = log.no_worker()
            && self.worker.is_none()
        {
            return Some(match &failure.cause {
                Cause::Skipped(reason) => reason.clone(),
                cause => Skip::NoWorker(cause.detail()),
            });
        }
        log.reason_to_skip(call)
    }

    fn skip(&self, call: &AnyCall, reason: Skip) -> AnyResult {
        let result = Err(Failure::skipped(call.first_step(), reason));
        self.log().observe(call, &result);
        result
    }

    fn take_worker(&mut self) -> Result<Box<dyn Worker>, Failure> {
        match self.worker.take() {
            Some(worker) => Ok(worker),
            None => self.new_worker(self.timeouts),
        }
    }

    fn new_worker(&self, timeouts: Timeouts) -> Result<Box<dyn Worker>, Failure> {
        let launched = self.launcher.launch(timeouts);
        let mut worker = launched.map_err(|error| Failure::no_worker(error.to_string()))?;
        for (call, expected) in &self.listings {
            worker.send(slice::from_ref(call), timeouts);
            if worker.receive(call, &|| Culprit::Loader)? != *expected {
                return Err(Failure::no_worker("the platforms or devices changed".into()));
            }
        }
        Ok(worker)
    }

    /// Starts a worker before a call needs it. No call is lost if that fails, so it is no fault.
    pub(super) fn start_spare_worker(&mut self, timeouts: Timeouts) {
        self.worker = self.new_worker(timeouts).ok();
    }

    pub(super) fn has_worker(&self) -> bool {
        self.worker.is_some()
    }

    /// `doctor`'s experiments run side by side, each with a log of its own. They take turns to make
    /// the contexts of one driver, since a device may have only one.
    fn turn_among_experiments(&self, call: &AnyCall) -> Option<Arc<Mutex<()>>> {
        static TURNS: Mutex<BTreeMap<Option<String>, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
        if self.mode != Mode::Experiment || !call.makes_context() {
            return None;
        }
        let platform_name = self.log().culprit(call.target()).platform_name().map(String::from);
        Some(lock(&TURNS).entry(platform_name).or_default().clone())
    }

    /// If the target has had a fault, makes sure that its report can name it.
    pub(super) fn name_culprit(&mut self, target: Target) {
        let queries = self.log().missing_names(target);
        for call in queries.into_iter().map(AnyCall::from) {
            if self.reason_to_skip(&call).is_none() {
                self.ask_all(&[call]);
            }
        }
    }

    /// Frees what a test has kept on the device. A killed worker may take seconds to do so, and the
    /// next device may need that memory. Gives the fault, if freeing it crashes or hangs.
    pub fn release(&mut self, device: DeviceId) -> Option<Failure> {
        // The test is over, so the deadline has cost it nothing.
        if !self.has_worker() || self.timeouts.is_expired() {
            return None;
        }
        self.ask(Release { device }).err().filter(Failure::is_fault)
    }

    /// Lets a device be called again after it was given up for too many faults.
    pub fn reset_fault_count(&mut self, device: DeviceId) {
        let mut log = self.log();
        let mut record = log.record(Target::Device(device));
        record.faults = 0;
        log.set_record(Target::Device(device), record);
    }

    /// The next call gets a new worker.
    pub fn end_worker(&mut self) {
        self.worker = None;
    }

    /// Ends the worker at the end of a run.
    pub(super) fn quit(&mut self) {
        if let Some(worker) = self.worker.take()
            && !self.timeouts.is_expired()
        {
            worker.quit(self.timeouts);
        }
    }
}

/// Whether the worker is dead, or still busy with a call that nobody waits for.
fn costs_worker(failure: &Failure) -> bool {
    failure.is_fault() || has_ended_run(failure)
}

fn has_ended_run(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Skipped(Skip::Deadline | Skip::Interrupted))
}
