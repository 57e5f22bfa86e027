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
use crate::{sys, worker};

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
    /// The drivers, if each was started alone.
    apart: Option<Vec<Icd>>,
}

impl<T> Outcome<T> {
    /// What went wrong in an earlier run has happened, even if it does not happen again.
    fn inherit_faults(&mut self, earlier: Outcome<T>) {
        let mut faults = earlier.snapshot.faults;
        faults.retain(|fault| {
            let has_come_again =
                self.snapshot.faults.iter().any(|own| own.failure == fault.failure);
            !has_come_again && !fault.failure.is_deadline()
        });
        self.snapshot.faults.splice(..0, faults);
    }
}

impl<'a, T, F: FnMut(&mut Probe) -> T> Command<'a, F> {
    fn run(&mut self) -> io::Result<Outcome<T>> {
        let first = self.start_and_run()?;
        let is_over = self.timeouts.is_expired() || sys::has_caught_interrupt();
        if !first.has_lost_drivers || first.has_failed_test || is_over {
            return Ok(first);
        }
        // A GPU has fallen off the bus, or its driver no longer starts.
        note("the drivers did not come back as they were; starting over, so numbers may change");
        let Ok(mut second) = self.start_and_run() else { return Ok(first) };
        if self.has_come_too_late(&second, &first) {
            return Ok(first);
        }
        second.inherit_faults(first);
        Ok(second)
    }

    fn start_and_run(&mut self) -> io::Result<Outcome<T>> {
        let mut starts = Starts::begin(self.host.clone(), self.plan, self.timeouts)?;
        starts.wait();
        let (mut outcome, mut is_abandoned) = self.run_on_started(&mut starts);
        while is_abandoned {
            let earlier = outcome;
            (outcome, is_abandoned) = self.run_on_started(&mut starts);
            if self.has_come_too_late(&outcome, &earlier) {
                outcome = earlier;
                break;
            }
            outcome.inherit_faults(earlier);
        }
        if let Some(icds) = &outcome.apart {
            outcome.snapshot.faults.splice(..0, starts.faults(icds));
        }
        Ok(outcome)
    }

    /// Runs the command on the drivers that have started so far. Also gives whether more have started
    /// since, so that it has to run again.
    fn run_on_started(&mut self, starts: &mut Starts) -> (Outcome<T>, bool) {
        let attempt = Attempt::new();
        if let Some(group) = starts.take_together() {
            let probe = Probe::new(vec![group], self.plan, self.timeouts.during(attempt));
            return (self.survey(probe, attempt), false);
        }
        let icds = starts.sound_drivers();
        let is_provisional = starts.are_under_way();
        let watch_starts = || {
            if starts.wait_for_more() {
                attempt.abandon();
            }
        };
        let ((), outcome) = alongside(watch_starts, || {
            let mut probe = self.start_apart(&icds, attempt);
            probe.is_provisional = is_provisional;
            self.survey(probe, attempt)
        });
        (Outcome { apart: Some(icds), ..outcome }, attempt.is_abandoned())
    }

    /// Whether the deadline has left the later run with less than the earlier one had.
    fn has_come_too_late(&self, later: &Outcome<T>, earlier: &Outcome<T>) -> bool {
        self.timeouts.is_expired()
            && !later.has_failed_test
            && later.snapshot.values() <= earlier.snapshot.values()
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
            apart: None,
        }
    }
}
