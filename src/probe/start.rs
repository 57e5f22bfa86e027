//! Starting the drivers: all together or, if that fails, those that can start.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{io, thread};

use anyhow::Context;

use super::drivers::Probe;
use super::options::{Options, Timeouts};
use super::partition::{Partition, partition};
use super::supervisor::Supervisor;
use super::worker_env::WorkerEnv;
use crate::snapshot::{Culprit, Failure, Fault, Icd, Plan};
use crate::streams::note;

/// Starts the drivers, and asks what is in the plan. Only a failure to start a worker is an error.
pub fn gather(plan: &Plan, options: Options) -> anyhow::Result<Probe> {
    const NO_WORKER: &str = "cannot start a worker process (--no-isolate needs none)";
    let first = attempt(plan, options).context(NO_WORKER)?;
    if !first.is_broken() || options.timeouts.is_expired() {
        return Ok(first);
    }
    // The fault changed the machine: a GPU fell off the bus, or its driver no longer starts.
    note("the drivers did not come back as they were; starting over, so numbers may change");
    let is_better = |second: &Probe| {
        !options.timeouts.is_expired() || second.snapshot.values() > first.snapshot.values()
    };
    match attempt(plan, options).context(NO_WORKER) {
        Ok(mut second) if is_better(&second) => {
            let faults = first.finish().faults.into_iter().filter(|f| f.failure.is_fault());
            second.snapshot.faults.splice(..0, faults);
            return Ok(second);
        }
        Ok(_) => {}
        Err(error) => note(format_args!("{error:#}")),
    }
    Ok(first)
}

fn attempt(plan: &Plan, Options { isolate, timeouts }: Options) -> io::Result<Probe> {
    let supervisor = match isolate {
        true => Supervisor::isolated(WorkerEnv::default(), timeouts)?,
        false => Supervisor::in_process(),
    };
    let start_together = || {
        let mut probe = Probe::default();
        probe.add(supervisor).map(|()| probe.list_devices(plan))
    };
    let (together, fallback) = match timeouts.remaining().filter(|_| isolate) {
        Some(_) => hedged(start_together, plan, timeouts)?,
        None => (start_together(), None),
    };
    match (together, fallback) {
        (Ok(late), Some(fallback)) if fallback.probe.snapshot.platform_count > 0 => {
            let first = late.faults().into_iter().next();
            Ok(fallback.blaming(first.map(|fault| fault.failure)))
        }
        (Ok(probe), _) => Ok(probe.ask_plan(plan)),
        (Err(failure), Some(fallback)) => Ok(fallback.blaming(Some(failure))),
        (Err(failure), None) => Ok(Fallback::gather(plan, timeouts).blaming(Some(failure))),
    }
}

/// Before a deadline, a slow start cannot be told from a hang. So it gets all the time, and after a
/// quarter of that the fallback begins beside it. The fallback is returned only if it is needed.
fn hedged(
    start_together: impl FnOnce() -> Result<Probe, Failure> + Send,
    plan: &Plan,
    timeouts: Timeouts,
) -> io::Result<(Result<Probe, Failure>, Option<Fallback>)> {
    let has_started: &AtomicBool = Box::leak(Box::default());
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let together = thread::Builder::new().spawn_scoped(scope, move || {
            let result = start_together().map(Probe::without_later_workers);
            has_started.store(result.is_ok() && !timeouts.is_expired(), Relaxed);
            drop(running);
            result
        })?;
        let delay = timeouts.remaining().unwrap_or_default() / 4;
        let is_slow = ended.recv_timeout(delay) == Err(RecvTimeoutError::Timeout);
        let fallback = is_slow.then(|| Fallback::gather(plan, timeouts.cancelled_by(has_started)));
        let together = together.join().expect("a panic aborts");
        Ok((together, fallback.filter(|_| !has_started.load(Relaxed))))
    })
}

/// The answers of the drivers that start without the others.
struct Fallback {
    probe: Probe,
    /// The driver, if only one is registered.
    only: Option<Icd>,
}

impl Fallback {
    fn gather(plan: &Plan, timeouts: Timeouts) -> Fallback {
        let mut fallback = Fallback { probe: Probe::default(), only: None };
        if let Err(error) = fallback.start(timeouts) {
            note(format_args!("cannot try the drivers one by one: {error}"));
        }
        Fallback { probe: fallback.probe.list_devices(plan).ask_plan(plan), ..fallback }
    }

    fn start(&mut self, timeouts: Timeouts) -> io::Result<()> {
        let Partition { groups, faults, only } = partition(timeouts)?;
        (self.probe.snapshot.faults, self.only) = (faults, only);
        for icds in groups {
            let env = WorkerEnv::new(Some(&icds), Vec::new())?;
            if let Err(failure) = self.probe.add(Supervisor::isolated(env, timeouts)?) {
                self.probe.snapshot.faults.push(Fault { culprit: Culprit::Loader, failure });
            }
        }
        Ok(())
    }

    /// Adds the failure of the drivers together, unless some of them have been blamed for it.
    fn blaming(mut self, failure: Option<Failure>) -> Probe {
        let faults = &mut self.probe.snapshot.faults;
        if faults.iter().all(|fault| matches!(fault.culprit, Culprit::Loader)) {
            let culprit = self.only.map_or(Culprit::Loader, |icd| Culprit::Icds(vec![icd]));
            faults.splice(..0, failure.map(|failure| Fault { culprit, failure }));
        }
        self.probe
    }
}
