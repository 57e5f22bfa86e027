//! Gets an answer for every call, starting a new worker whenever a driver takes one down.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use std::{io, slice};

use super::batch::{Batch, End, Mode};
use super::contexts;
use super::fault_log::FaultLog;
use super::launcher::Launcher;
use super::options::Timeouts;
use super::process::WorkerProcess;
use super::worker_env::WorkerEnv;
use crate::catalog::codes::*;
use crate::cl::Loader;
use crate::protocol::{AnyCall, AnyResult, Call, Exit, GetInfo, Target, typed};
use crate::snapshot::{Answer, Cause, Culprit, Failure, Fault, Skip};
use crate::streams::note;
use crate::sys;
use crate::sys::threads::{in_parallel, lock};
use crate::worker::Session;

/// Each fault rescans its batch, so batches are bounded to keep many faults linear.
const BATCH: usize = 1024;
/// How many workers may wait on the devices of one platform at once.
pub const MAX_WORKERS: usize = 32;

/// Errors that other calls running at the same time cannot have caused.
const FINAL_ERRORS: [i32; 5] = [
    CL_BUILD_PROGRAM_FAILURE,
    CL_DEVICE_NOT_FOUND,
    CL_INVALID_DEVICE_TYPE,
    CL_INVALID_PLATFORM,
    CL_INVALID_VALUE,
];

pub struct Supervisor {
    /// With `--no-isolate` the drivers run here, and nothing can be recovered.
    in_process: Option<Arc<Session>>,
    pub worker: Option<WorkerProcess>,
    pub launcher: Launcher,
    /// Why no new worker could take the place of the last one.
    pub broken: Option<String>,
    pub faults: FaultLog,
}

/// A query that has not answered yet, with the worker that is still busy with it.
pub struct Stall {
    worker: WorkerProcess,
    batch: Batch,
    index: usize,
}

impl Stall {
    pub fn call(&self) -> &GetInfo {
        let AnyCall::GetInfo(call) = &self.batch.calls[self.index] else {
            unreachable!("only queries are given a time to stall");
        };
        call
    }
}

impl Supervisor {
    pub fn in_process() -> Supervisor {
        Loader::allow_preloads();
        let (env, timeouts) = (Arc::default(), Timeouts::new(None, None));
        let launcher = Launcher { env, timeouts, listings: Vec::new() };
        Supervisor {
            in_process: Some(Arc::default()),
            ..Supervisor::new(launcher, FaultLog::default())
        }
    }

    pub fn isolated(env: WorkerEnv, timeouts: Timeouts) -> io::Result<Supervisor> {
        let worker = Some(WorkerProcess::spawn(&env, timeouts, false)?);
        let launcher = Launcher { env: Arc::new(env), timeouts, listings: Vec::new() };
        Ok(Supervisor { worker, ..Supervisor::new(launcher, FaultLog::default()) })
    }

    /// It starts a worker when it needs one.
    pub fn new(launcher: Launcher, faults: FaultLog) -> Supervisor {
        Supervisor { in_process: None, worker: None, launcher, broken: None, faults }
    }

    /// Another one for the same drivers, without the worker or the faults so far.
    pub fn fork(&self) -> Supervisor {
        let fork = Supervisor::new(self.launcher.clone(), self.faults.fork());
        Supervisor { in_process: self.in_process.clone(), ..fork }
    }

    /// Whether the drivers are loaded, here or in a worker.
    pub fn is_running(&self) -> bool {
        self.worker.is_some() || self.in_process.is_some()
    }

    /// Lists platforms or devices, here and in every later worker.
    pub fn list<C: Call<Answer: Clone>>(&mut self, listing: C) -> Result<C::Answer, Failure> {
        let answer = self.ask_one(listing.clone())?;
        self.launcher.listings.push((listing.into(), C::wrap(answer.clone())));
        Ok(answer)
    }

    pub fn ask_one<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        self.ask(&[call], Mode::Sequential).remove(0)
    }

    /// Returns one result for each call, in order.
    pub fn ask<C: Call>(&mut self, calls: &[C], mode: Mode) -> Vec<Result<C::Answer, Failure>> {
        let calls = Vec::from_iter(calls.iter().cloned().map(Into::into));
        let answers = match mode {
            _ if self.launcher.env.is_experiment() => self.ask_in_experiment(&calls),
            Mode::Sequential => self.ask_all(&calls, mode),
            Mode::Concurrent => self.ask_in_waves(&calls),
        };
        answers.into_iter().map(typed::<C>).collect()
    }

    /// Makes the queries in order, but stops at one that is silent for a suspiciously long time.
    pub fn ask_until_stall(&mut self, calls: &[GetInfo]) -> (Vec<Option<Answer>>, Option<Stall>) {
        let calls = Vec::from_iter(calls.iter().cloned().map(Into::into));
        let time = (!self.launcher.env.is_experiment()).then(|| self.launcher.timeouts.stall());
        let (answers, stall) = self.ask_some(&calls, Mode::Sequential, time);
        (answers.into_iter().map(|answer| answer.map(typed::<GetInfo>)).collect(), stall)
    }

    /// Waits out the rest of a stalled query's time. Its worker has other calls queued, so it ends.
    pub fn resume(&mut self, Stall { mut worker, mut batch, index }: Stall) -> Answer {
        worker.timeouts = self.launcher.timeouts;
        if let End::Lost(suspects) = batch.run(&mut worker, &mut self.faults, None) {
            batch.answers[index] = self.blame(&batch, suspects).pop().map(|(_, answer)| answer);
        }
        typed::<GetInfo>(batch.answers.swap_remove(index).expect("it was answered or blamed"))
    }

    /// Ends the worker, and returns the faults with the names of their drivers and devices.
    pub fn finish(mut self) -> Vec<Fault> {
        let has_time = |supervisor: &Supervisor| !supervisor.launcher.timeouts.is_expired();
        if has_time(&self) {
            self.ask_names();
        }
        match (self.worker.take(), self.launcher.env.recorder.clone()) {
            // An experiment exits as programs do, to see whether the drivers' destructors crash.
            (Some(mut worker), Some(recorder)) if has_time(&self) => {
                recorder.record_libraries(worker.id());
                let failure = worker.call(Exit {}).err();
                recorder.observed().exit_failure = failure.filter(|_| !worker.has_exited_cleanly());
            }
            (Some(worker), _) if has_time(&self) => worker.quit(),
            _ => {}
        }
        let mut faults = self.faults.faults();
        // Calls were skipped, so the run must not pass for a whole one.
        if let Some(reason) = self.broken.filter(|_| faults.is_empty()) {
            let failure = Failure::no_worker(reason);
            faults.push(Fault { culprit: Culprit::Loader, failure });
        }
        faults
    }

    /// A device that has hung may hang again, so those are asked side by side.
    fn ask_names(&mut self) {
        let calls = self.faults.missing_names().into_iter().map(AnyCall::from);
        let (risky, safe): (Vec<_>, Vec<_>) = calls
            .filter(|call| self.reason_to_skip(call).is_none())
            .partition(|call| self.faults.has_hung(call.target()));
        self.ask_all(&safe, Mode::Sequential);
        risky.chunks(MAX_WORKERS).for_each(|calls| _ = self.ask_separately(calls));
    }

    fn ask_in_waves(&mut self, calls: &[AnyCall]) -> Vec<AnyResult> {
        let mut answers = BTreeMap::new();
        for wave in contexts::waves(calls, &self.faults) {
            let calls = Vec::from_iter(wave.iter().map(|&index| calls[index].clone()));
            let mode = if calls.len() > 1 { Mode::Concurrent } else { Mode::Sequential };
            answers.extend(wave.into_iter().zip(self.ask_all(&calls, mode)));
        }
        answers.into_values().collect()
    }

    /// Nothing overlaps here. Repeating a call alone would hide a crash that needs two drivers to
    /// build in one process.
    fn ask_in_experiment(&mut self, calls: &[AnyCall]) -> Vec<AnyResult> {
        let ask = |calls: &[AnyCall]| {
            let needs_turn = calls[0].makes_context() && self.reason_to_skip(&calls[0]).is_none();
            let turn = contexts::turn(self.faults.platform_name(calls[0].target()));
            let _held = needs_turn.then(|| lock(&turn));
            self.ask_all(calls, Mode::Sequential)
        };
        calls.chunk_by(|a, b| !a.makes_context() && !b.makes_context()).flat_map(ask).collect()
    }

    fn ask_all(&mut self, calls: &[AnyCall], mode: Mode) -> Vec<AnyResult> {
        self.ask_some(calls, mode, None).0.into_iter().flatten().collect()
    }

    /// Answers are missing only after a stall.
    fn ask_some(
        &mut self,
        calls: &[AnyCall],
        mode: Mode,
        stall: Option<Duration>,
    ) -> (Vec<Option<AnyResult>>, Option<Stall>) {
        if let Some(session) = &self.in_process {
            return (calls.iter().map(|call| Some(session.answer(call.clone()))).collect(), None);
        }
        let mut answers: Vec<Option<AnyResult>> = vec![None; calls.len()];
        let mut next = 0;
        while next < calls.len() {
            let mut open = Vec::from_iter(next..calls.len().min(next + BATCH));
            open.retain(|&index| {
                answers[index] = answers[index].take().or_else(|| self.skip(&calls[index]));
                answers[index].is_none()
            });
            let Some(&first) = open.first() else {
                next += BATCH;
                continue;
            };
            next = first;
            let Some(mut worker) = self.take_worker() else { continue };
            let mut batch = Batch::new(open.iter().map(|&i| calls[i].clone()).collect(), mode);
            let end = batch.run(&mut worker, &mut self.faults, stall);
            let mut keep = |batch: &mut Batch| {
                open.iter().zip(&mut batch.answers).for_each(|(&i, new)| answers[i] = new.take());
            };
            if let End::Stalled = end {
                keep(&mut batch);
                return (answers, Some(Stall { index: batch.keep_stalled(), worker, batch }));
            }
            self.recover(worker, &mut batch, end);
            keep(&mut batch);
        }
        (answers, None)
    }

    fn skip(&mut self, call: &AnyCall) -> Option<AnyResult> {
        let failure = Failure::new(call.first_step(), self.reason_to_skip(call)?);
        self.faults.record(call.target(), &failure);
        Some(Err(failure))
    }

    fn reason_to_skip(&self, call: &AnyCall) -> Option<Cause> {
        if self.launcher.timeouts.is_expired() {
            Some(Cause::Skipped(Skip::Deadline))
        } else if sys::has_caught_interrupt() {
            Some(Cause::Skipped(Skip::Interrupted))
        } else if self.launcher.env.is_experiment() && self.faults.fault_count() > 0 {
            Some(Cause::Skipped(Skip::ExperimentFaulted))
        } else {
            self.broken
                .clone()
                .map(|why| Cause::Skipped(Skip::NoWorker(why)))
                .or_else(|| self.faults.reason_to_skip(call))
        }
    }

    fn take_worker(&mut self) -> Option<WorkerProcess> {
        match self.worker.take().map_or_else(|| self.launcher.spawn(false), Ok) {
            Ok(mut worker) => {
                worker.timeouts = self.launcher.timeouts;
                return Some(worker);
            }
            Err(failure) => {
                self.faults.record(Target::Loader, &failure);
                let reason = match &failure.cause {
                    Cause::Skipped(Skip::NoWorker(reason)) => reason.clone(),
                    cause => cause.detail(),
                };
                self.broken = (!failure.is_deadline()).then_some(reason);
            }
        }
        None
    }

    /// Keeps the worker or blames its loss on some calls, and repeats those with doubtful errors.
    fn recover(&mut self, worker: WorkerProcess, batch: &mut Batch, end: End) {
        // An error among concurrent calls may be another call's doing: several contexts can exhaust
        // a driver, and one driver's `exit` destroys the others' state. A wrong result always counts.
        let is_doubtful = |failure: &Failure| match failure.cause {
            Cause::Error(code) if !FINAL_ERRORS.contains(&code) => true,
            Cause::Wrong(_) => false,
            _ => matches!(end, End::Lost(_)),
        };
        let doubtful = Vec::from_iter((0..batch.calls.len()).filter(|&index| {
            batch.mode == Mode::Concurrent
                && matches!(&batch.answers[index], Some(Err(failure)) if is_doubtful(failure))
        }));
        if let End::Lost(suspects) = end {
            drop(worker);
            for (index, answer) in self.blame(batch, suspects) {
                batch.answers[index] = Some(answer);
            }
        } else {
            self.worker = Some(worker);
        }
        for index in doubtful {
            if self.reason_to_skip(&batch.calls[index]).is_none() {
                batch.answers[index] = self.ask_alone(&batch.calls[index]).into();
            }
        }
    }

    fn ask_alone(&mut self, call: &AnyCall) -> AnyResult {
        self.ask_all(slice::from_ref(call), Mode::Sequential).remove(0)
    }

    /// Finds out which of the calls that were running are to blame.
    fn blame(&mut self, batch: &Batch, suspects: Vec<(usize, Failure)>) -> Vec<(usize, AnyResult)> {
        let failure = suspects[0].1.clone();
        let hung = matches!(failure.cause, Cause::TimedOut(_));
        // If only one call was running, it is the cause, and a hang need not be waited for again.
        // At the deadline, all that were running are named.
        if batch.mode == Mode::Sequential || (hung && suspects.len() == 1) || failure.is_deadline()
        {
            let answers =
                Vec::from_iter(suspects.into_iter().map(|(i, failure)| (i, Err(failure))));
            answers.iter().for_each(|(i, answer)| self.faults.observe(&batch.calls[*i], answer));
            return answers;
        }

        let known_faults = self.faults.fault_count();
        let replay = Vec::from_iter(suspects.iter().map(|&(index, _)| batch.calls[index].clone()));
        let mut answers = if hung {
            note(format_args!("trying {} unanswered calls again, each alone", replay.len()));
            self.ask_separately(&replay)
        } else {
            self.ask_all(&replay, Mode::Sequential)
        };
        // A call that hung, and could not be repeated, has still hung.
        for ((index, first), answer) in suspects.iter().zip(&mut answers) {
            if hung && answer.as_ref().is_err_and(Failure::is_skipped) {
                *answer = Err(first.clone());
                self.faults.observe(&batch.calls[*index], answer);
            }
        }
        if self.faults.fault_count() == known_faults {
            if answers.iter().any(|answer| answer.as_ref().is_err_and(Failure::is_skipped)) {
                // The calls could not all be repeated, so the fault stands, without a culprit.
                self.faults.record(Target::Loader, &failure);
            } else {
                let how = format!("{} ({})", failure.cause.name(), failure.cause.detail());
                note(format!(
                    "a driver {how} while calls overlapped, but answered each of them alone"
                ));
            }
        }
        suspects.into_iter().map(|(index, _)| index).zip(answers).collect()
    }

    /// Gives each call a worker of its own, so that many hangs cost one wait.
    fn ask_separately(&mut self, calls: &[AnyCall]) -> Vec<AnyResult> {
        let launcher = &self.launcher;
        let answers =
            in_parallel(calls, |call| Some(launcher.spawn(true).ok()?.call_any(call.clone())));
        let record = |(answer, call): (Option<AnyResult>, &AnyCall)| {
            answer
                .inspect(|answer| self.faults.observe(call, answer))
                .unwrap_or_else(|| self.ask_alone(call))
        };
        answers.into_iter().zip(calls).map(record).collect()
    }
}
