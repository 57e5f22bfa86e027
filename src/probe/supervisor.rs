//! Gets an answer for every call, starting a new worker whenever a driver takes one down.

use std::io;

use super::fault_log::{FaultLog, MAX_FAULTS};
use super::options::Timeouts;
use super::process::{AnyResult, Mode, Outcome, WorkerProcess, typed};
use super::worker_env::WorkerEnv;
use crate::cl::codes::*;
use crate::parallel::in_parallel;
use crate::protocol::{AnyAnswer, AnyCall, Call, Target};
use crate::snapshot::{Cause, Failure, Fault};
use crate::terminal::note;
use crate::worker::Session;

/// Each fault rescans its batch, so batches are bounded to keep many faults linear.
const BATCH: usize = 1024;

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
    in_process: Option<Session>,
    worker: Option<WorkerProcess>,
    env: WorkerEnv,
    timeouts: Timeouts,
    /// The lists of platforms and devices so far, which a new worker must repeat with equal counts.
    listings: Vec<(AnyCall, AnyAnswer)>,
    /// Why no new worker could take the place of the last one.
    broken: Option<String>,
    pub faults: FaultLog,
}

impl Supervisor {
    pub fn in_process() -> Supervisor {
        Supervisor { in_process: Some(Session::default()), ..Supervisor::idle(Timeouts::new(None)) }
    }

    pub fn isolated(env: WorkerEnv, timeouts: Timeouts) -> io::Result<Supervisor> {
        let worker = Some(WorkerProcess::spawn(&env, timeouts, false)?);
        Ok(Supervisor { worker, env, ..Supervisor::idle(timeouts) })
    }

    fn idle(timeouts: Timeouts) -> Supervisor {
        let (in_process, worker, env, listings, broken, faults) = Default::default();
        Supervisor { in_process, worker, env, timeouts, listings, broken, faults }
    }

    pub fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    /// Lists platforms or devices, and returns their number.
    pub fn list<C: Call<Answer = u32>>(&mut self, listing: C) -> Result<u32, Failure> {
        let count = self.ask_one(listing.clone())?;
        self.listings.push((listing.into(), C::wrap(count)));
        Ok(count)
    }

    pub fn ask_one<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        self.ask(&[call], Mode::Sequential).remove(0)
    }

    /// Returns one result for each call, in order.
    pub fn ask<C: Call>(&mut self, calls: &[C], mode: Mode) -> Vec<Result<C::Answer, Failure>> {
        let calls = Vec::from_iter(calls.iter().cloned().map(Into::into));
        self.ask_any(&calls, mode).into_iter().map(typed::<C>).collect()
    }

    /// The same for calls of several kinds. [`typed`] gives each result its type again.
    pub fn ask_any(&mut self, calls: &[AnyCall], mode: Mode) -> Vec<AnyResult> {
        // After a crash among concurrent calls, each is repeated alone in a new worker. In an
        // experiment that would hide a crash which needs two drivers to build in one process.
        let is_concurrent = calls.len() > 1 && !self.env.is_experiment();
        let mode = if is_concurrent { mode } else { Mode::Sequential };
        calls.chunks(BATCH).flat_map(|batch| self.ask_batch(batch, mode)).collect()
    }

    /// Ends the worker, and returns the faults with the names of their drivers and devices.
    pub fn finish(mut self) -> Vec<Fault> {
        self.ask(&self.faults.missing_names(), Mode::Sequential);
        if let Some(worker) = self.worker.take() {
            worker.shut_down();
        }
        self.faults.faults()
    }

    fn ask_batch(&mut self, calls: &[AnyCall], mode: Mode) -> Vec<AnyResult> {
        if let Some(session) = &self.in_process {
            return calls.iter().map(|call| session.answer(call.clone())).collect();
        }
        let mut answers: Vec<Option<AnyResult>> = vec![None; calls.len()];
        loop {
            let (mut slots, mut open) = (Vec::new(), Vec::new());
            for (slot, call) in answers.iter_mut().zip(calls).filter(|(slot, _)| slot.is_none()) {
                match self.reason_to_skip(call.target()) {
                    Some(why) => {
                        *slot = Some(Err(Failure::new(call.action(), Cause::Skipped(why))))
                    }
                    None => {
                        slots.push(slot);
                        open.push(call.clone());
                    }
                }
            }
            if open.is_empty() {
                return answers.into_iter().flatten().collect();
            }
            for (slot, answer) in slots.into_iter().zip(self.advance(&open, mode)) {
                *slot = answer;
            }
        }
    }

    fn reason_to_skip(&self, target: Target) -> Option<String> {
        let given_up = || format!("given up after {MAX_FAULTS} faults");
        if self.env.is_experiment() && self.faults.fault_count() > 0 {
            return Some("a trial ends at its first fault".into());
        }
        self.broken.clone().or_else(|| self.faults.has_given_up(target).then(given_up))
    }

    /// Runs the calls as far as one worker gets. If it is lost, that gives some of them a fault.
    fn advance(&mut self, calls: &[AnyCall], mode: Mode) -> Vec<Option<AnyResult>> {
        let fresh = || respawn(&self.env, self.timeouts, &self.listings, false);
        let mut worker = match self.worker.take().map_or_else(fresh, Ok) {
            Ok(worker) => worker,
            Err(failure) => {
                self.faults.record(Target::Loader, &failure);
                self.broken = Some(format!("no new worker: {}", failure.cause.detail()));
                return Vec::new();
            }
        };
        let Outcome { mut answers, suspects } = worker.run(calls, mode, &mut self.faults);
        let is_lost = !suspects.is_empty();
        // An error among concurrent calls may be another call's doing, so it is asked again: several
        // contexts can exhaust a device, and one driver's `exit` destroys the others' state.
        let is_doubtful = |failure: &Failure| {
            is_lost || failure.code().is_some_and(|code| !FINAL_ERRORS.contains(&code))
        };
        let doubtful = Vec::from_iter((0..calls.len()).filter(|&index| {
            mode == Mode::Concurrent
                && matches!(&answers[index], Some(Err(failure)) if is_doubtful(failure))
        }));
        if !is_lost {
            self.worker = Some(worker);
        } else {
            drop(worker);
            for (index, answer) in self.blame(calls, mode, suspects) {
                answers[index] = Some(answer);
            }
        }
        for index in doubtful {
            answers[index] = self.ask_any(&calls[index..=index], Mode::Sequential).pop();
        }
        answers
    }

    /// Finds out which of the calls that were running are to blame.
    fn blame(
        &mut self,
        calls: &[AnyCall],
        mode: Mode,
        suspects: Vec<(usize, Failure)>,
    ) -> Vec<(usize, AnyResult)> {
        let (first, failure) = suspects[0].clone();
        let hung = matches!(failure.cause, Cause::TimedOut(_));
        // If only one call was running, it is the cause, and a hang need not be waited for again.
        if mode == Mode::Sequential || (hung && suspects.len() == 1) {
            let answer = Err(failure);
            self.faults.observe(&calls[first], &answer);
            return vec![(first, answer)];
        }

        let known_faults = self.faults.fault_count();
        let replay = Vec::from_iter(suspects.iter().map(|&(index, _)| calls[index].clone()));
        let answers = if hung {
            self.ask_separately(&replay)
        } else {
            self.ask_any(&replay, Mode::Sequential)
        };
        if self.faults.fault_count() == known_faults {
            let how = format!("{} ({})", failure.cause.name(), failure.cause.detail());
            note(format!("a driver {how} while calls overlapped, but answered each of them alone"));
        }
        suspects.into_iter().map(|(index, _)| index).zip(answers).collect()
    }

    /// Gives each call a worker of its own, so that many hangs cost one wait.
    fn ask_separately(&mut self, calls: &[AnyCall]) -> Vec<AnyResult> {
        note(format_args!("trying {} unanswered calls again, each alone", calls.len()));
        let (env, timeouts, listings) = (&self.env, self.timeouts, &self.listings);
        let answers = in_parallel(calls, |call| {
            Some(respawn(env, timeouts, listings, true).ok()?.call_any(call.clone()))
        });
        let record = |(answer, call): (Option<AnyResult>, &AnyCall)| match answer {
            Some(answer) => {
                self.faults.observe(call, &answer);
                answer
            }
            None => self.ask_any(std::slice::from_ref(call), Mode::Sequential).remove(0),
        };
        answers.into_iter().zip(calls).map(record).collect()
    }
}

/// Starts a worker in which the same numbers mean the same platforms and devices.
fn respawn(
    env: &WorkerEnv,
    timeouts: Timeouts,
    listings: &[(AnyCall, AnyAnswer)],
    quiet: bool,
) -> Result<WorkerProcess, Failure> {
    let skipped = |reason| Failure::new("start a worker", Cause::Skipped(reason));
    let mut worker =
        WorkerProcess::spawn(env, timeouts, quiet).map_err(|e| skipped(e.to_string()))?;
    for (listing, count) in listings {
        if worker.call_any(listing.clone())? != *count {
            return Err(skipped("the platforms or devices changed".into()));
        }
    }
    Ok(worker)
}
