//! The parent's side: turns a plan into calls, supervises the worker, and recovers from drivers.

mod icd;
mod ledger;
mod null_platform;
mod process;
mod start;
mod supervisor;
mod survey;

use std::io;
use std::thread;
use std::time::Duration;

use crate::snapshot::{Plan, Snapshot};
use crate::terminal::note;
use crate::worker::protocol::Call;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether drivers run in a worker, or in this process.
    pub isolate: bool,
    pub timeouts: Timeouts,
}

/// How long one driver call may take.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    query: Duration,
    /// For start-up, contexts and builds.
    slow: Duration,
}

impl Default for Timeouts {
    fn default() -> Timeouts {
        Timeouts { query: Duration::from_secs(10), slow: Duration::from_secs(60) }
    }
}

impl Timeouts {
    pub fn uniform(limit: Duration) -> Timeouts {
        Timeouts { query: limit, slow: limit }
    }

    fn of(self, call: Call) -> Duration {
        if call.is_slow() { self.slow } else { self.query }
    }
}

/// Asks the drivers what the plan wants. Only a failure to start a worker is an error.
pub fn gather(plan: &Plan, options: Options) -> io::Result<Snapshot> {
    let (first, complete) = gather_once(plan, options)?;
    if complete {
        return Ok(first);
    }
    // The fault changed the machine: a GPU fell off the bus, or its driver no longer starts.
    note("the drivers did not come back as they were; starting over, so numbers may change");
    let (mut second, _) = gather_once(plan, options)?;
    second.faults.splice(..0, first.faults);
    Ok(second)
}

/// Also returns whether every lost worker could be replaced.
fn gather_once(plan: &Plan, options: Options) -> io::Result<(Snapshot, bool)> {
    let started = start::start(options)?;
    let mut snapshot = Snapshot {
        platform_count: started.platform_count(),
        start_failure: started.failure,
        faults: started.faults,
        ..Snapshot::default()
    };
    let mut complete = true;
    for (place, mut group) in started.groups.into_iter().enumerate() {
        survey::survey(&mut group, plan, place == 0, &mut snapshot);
        complete &= !group.supervisor.is_broken();
        snapshot.faults.extend(group.supervisor.finish());
    }
    snapshot.platforms.sort_by_key(|platform| platform.number);
    Ok((snapshot, complete))
}

/// Maps `items` with a thread for each, or in this thread where none can be had.
fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |item| thread::Builder::new().spawn_scoped(scope, move || work(item)).ok();
        let threads: Vec<_> = items.iter().map(spawn).collect();
        let results = threads.into_iter().map(|thread| thread?.join().ok());
        results.zip(items).map(|(result, item)| result.unwrap_or_else(|| work(item))).collect()
    })
}
