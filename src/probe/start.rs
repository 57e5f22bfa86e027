//! Running a command on the drivers that start.
//!
//! The drivers start together, as they do in an application. If that fails, or is slow before a
//! deadline, each starts in a worker of its own, and the command runs on those that do.
//!
//! Numbers depend on which drivers and devices there are. So if more drivers start after all, or a
//! fault changes the machine, the command begins again. It never does once a test has failed.

use std::sync::Arc;
use std::{io, slice};

use anyhow::Context;

use super::group::Group;
use super::host::{Host, ThisMachine};
use super::options::{Attempt, Options, Timeouts};
use super::starts::Starts;
use super::supervisor::{Mode, Supervisor};
use super::survey::Probe;
use super::worker::InProcess;
use super::worker_env::Output;
use crate::snapshot::{Culprit, Failure, Fault, Icd, Plan, Snapshot};
use crate::streams::note;
use crate::sys::threads::alongside;
use crate::worker;

/// Asks what is in the plan. Only a failure to start the first worker is an error.
pub fn gather(plan: &Plan, options: Options) -> anyhow::Result<Snapshot> {
    let (snapshot, ()) = run(plan, options, |_| ())?;
    Ok(snapshot)
}

/// The same, with `work` on the devices as they answer. It may be called more than once, and the
/// result that is returned belongs to the snapshot.
pub fn run<T>(
    plan: &Plan,
    options: Options,
    work: impl FnMut(&mut Probe) -> T,
) -> anyhow::Result<(Snapshot, T)> {
    let outcome = if options.isolate {
        run_on(Arc::new(ThisMachine), plan, options.timeouts, work)
    } else {
        run_in_process(plan, work)
    };
    outcome.context("cannot start a worker process (--no-isolate needs none)")
}

fn run_in_process<T>(
    plan: &Plan,
    mut work: impl FnMut(&mut Probe) -> T,
) -> io::Result<(Snapshot, T)> {
    worker::prepare_loader();
    let timeouts = Timeouts::new(None, None);
    let supervisor = Supervisor::new(Arc::new(InProcess), Mode::InProcess, timeouts)?;
    let group = Group::start(supervisor, 0, plan).expect("a fault ends this process");
    let mut probe = Probe::new(vec![group], plan, timeouts);
    let result = work(&mut probe);
    probe.complete();
    Ok((probe.close(), result))
}

pub(super) fn run_on<T>(
    host: Arc<dyn Host>,
    plan: &Plan,
    timeouts: Timeouts,
    work: impl FnMut(&mut Probe) -> T,
) -> io::Result<(Snapshot, T)> {
    let outcome = Command { host, plan, timeouts, work }.run()?;
    Ok((outcome.snapshot, outcome.result))
}

struct Command<'a, F> {
    host: Arc<dyn Host>,
    plan: &'a Plan,
    timeouts: Timeouts,
    work: F,
}

struct Outcome<T> {
    snapshot: Snapshot,
    result: T,
    /// Whether a worker was lost, and no new one found the same drivers and devices.
    has_lost_drivers: bool,
    has_failed_test: bool,
}

impl<'a, T, F: FnMut(&mut Probe) -> T> Command<'a, F> {
    fn run(&mut self) -> io::Result<Outcome<T>> {
        let first = self.start_and_run()?;
        if !first.has_lost_drivers || first.has_failed_test || self.timeouts.is_expired() {
            return Ok(first);
        }
        // A GPU has fallen off the bus, or its driver no longer starts.
        note("the drivers did not come back as they were; starting over, so numbers may change");
        let Ok(mut second) = self.start_and_run() else { return Ok(first) };
        let has_less = second.snapshot.values() <= first.snapshot.values();
        if has_less && self.timeouts.is_expired() && !second.has_failed_test {
            return Ok(first);
        }
        let earlier = first.snapshot.faults.into_iter().filter(|fault| fault.failure.is_fault());
        second.snapshot.faults.splice(..0, earlier);
        Ok(second)
    }

    fn start_and_run(&mut self) -> io::Result<Outcome<T>> {
        let mut starts = Starts::begin(self.host.clone(), self.plan, self.timeouts)?;
        starts.wait();
        loop {
            let attempt = Attempt::new();
            if let Some(group) = starts.take_together() {
                let probe = Probe::new(vec![group], self.plan, self.timeouts.during(attempt));
                return Ok(self.survey(probe, attempt));
            }
            let icds = starts.sound_drivers();
            let is_provisional = starts.are_under_way();
            let watch_starts = || {
                if starts.wait_for_more() {
                    attempt.abandon();
                }
            };
            let ((), mut outcome) = alongside(watch_starts, || {
                let mut probe = self.start_apart(&icds, attempt);
                probe.is_provisional = is_provisional;
                self.survey(probe, attempt)
            });
            if attempt.is_abandoned() {
                continue;
            }
            starts.wait_for_all();
            if starts.sound_drivers() != icds || starts.has_started_together() {
                note("drivers that were slow to start are left out; numbers are provisional");
            }
            outcome.snapshot.faults.splice(..0, starts.faults());
            return Ok(outcome);
        }
    }

    /// Starts each driver as a group of its own.
    fn start_apart(&self, icds: &[Icd], attempt: Attempt) -> Probe<'a> {
        let timeouts = self.timeouts.during(attempt);
        let mut groups: Vec<Group> = Vec::new();
        let mut faults = Vec::new();
        for icd in icds {
            let first = groups.last().map_or(0, |group| group.numbers.end);
            let launcher = self.host.launcher(Some(slice::from_ref(icd)), Output::Shown);
            let supervisor =
                launcher.and_then(|launcher| Supervisor::new(launcher, Mode::Recover, timeouts));
            match supervisor.map(|supervisor| Group::start(supervisor, first, self.plan)) {
                Ok(Ok(group)) => groups.push(group),
                Ok(Err(failure)) => {
                    faults.push(Fault { culprit: Culprit::Icds(vec![icd.clone()]), failure })
                }
                Err(error) => {
                    let failure = Failure::no_worker(error.to_string());
                    faults.push(Fault { culprit: Culprit::Loader, failure });
                }
            }
        }
        let mut probe = Probe::new(groups, self.plan, timeouts);
        probe.snapshot.faults = faults;
        probe
    }

    fn survey(&mut self, mut probe: Probe, attempt: Attempt) -> Outcome<T> {
        let result = (self.work)(&mut probe);
        probe.complete();
        let has_lost_drivers = probe.has_lost_drivers();
        Outcome {
            snapshot: probe.close(),
            result,
            has_lost_drivers,
            has_failed_test: attempt.is_kept(),
        }
    }
}
