//! Starting the drivers and, when that takes the loader down, finding those that can start.

use std::io;
use std::slice;

use anyhow::Context;

use super::drivers::Probe;
use super::experiment::Experiment;
use super::library::LoaderInfo;
use super::options::{Options, Timeouts};
use super::registry::Registry;
use super::supervisor::Supervisor;
use super::worker_env::WorkerEnv;
use crate::parallel::in_parallel;
use crate::snapshot::{Culprit, Failure, Fault, Icd, Plan};
use crate::terminal::note;

/// Starts the drivers, and asks what is in the plan. Only a failure to start a worker is an error.
pub fn gather(plan: &Plan, options: Options) -> anyhow::Result<Probe> {
    const NO_WORKER: &str = "cannot start a worker process (--no-isolate needs none)";
    let first = start_drivers(options).context(NO_WORKER)?.ask_plan(plan);
    if !first.is_broken() {
        return Ok(first);
    }
    // The fault changed the machine: a GPU fell off the bus, or its driver no longer starts.
    note("the drivers did not come back as they were; starting over, so numbers may change");
    let faults = first.finish().faults;
    let mut second = start_drivers(options).context(NO_WORKER)?.ask_plan(plan);
    second.snapshot.faults.splice(..0, faults);
    Ok(second)
}

fn start_drivers(Options { isolate, timeouts }: Options) -> io::Result<Probe> {
    let supervisor = match isolate {
        true => Supervisor::isolated(WorkerEnv::default(), timeouts)?,
        false => Supervisor::in_process(),
    };
    let mut probe = Probe::default();
    let Err(failure) = probe.add(supervisor) else { return Ok(probe) };

    let Partition { groups, mut faults } = partition(&failure, timeouts).unwrap_or_else(|error| {
        note(format_args!("cannot try the drivers one by one: {error}"));
        Partition::default()
    });
    if faults.is_empty() {
        faults.push(Fault { culprit: Culprit::Loader, failure });
    }
    for icds in groups {
        let env = WorkerEnv::new(Some(&icds), Vec::new())?;
        if let Err(failure) = probe.add(Supervisor::isolated(env, timeouts)?) {
            faults.push(Fault { culprit: Culprit::Loader, failure });
        }
    }
    probe.snapshot.faults = faults;
    Ok(probe)
}

/// Groups of drivers that can share a process, and the faults that were met in finding them.
#[derive(Default)]
struct Partition {
    groups: Vec<Vec<Icd>>,
    faults: Vec<Fault>,
}

/// Leaves out the drivers that fail alone, and separates those that fail together.
fn partition(failure: &Failure, timeouts: Timeouts) -> io::Result<Partition> {
    if !Registry::IS_IN_FILES {
        return Err(io::Error::other("this system's loader always loads them all"));
    }
    let Some(icds) = registered_drivers(timeouts)? else { return Ok(Partition::default()) };
    let outcomes = match icds.len() {
        0 | 1 => vec![Ok(Some(failure.clone()))],
        count => {
            note(format_args!("the drivers did not start together; trying each of {count} alone"));
            in_parallel(&icds, |icd| fault_of(slice::from_ref(icd), timeouts))
        }
    };

    let (mut partition, mut healthy) = (Partition::default(), Vec::new());
    for (icd, outcome) in icds.into_iter().zip(outcomes) {
        match outcome? {
            Some(failure) => {
                partition.faults.push(Fault { culprit: Culprit::Icds(vec![icd]), failure })
            }
            None => healthy.push(icd),
        }
    }
    if healthy.len() < 2
        || (!partition.faults.is_empty() && fault_of(&healthy, timeouts)?.is_none())
    {
        partition.groups.push(healthy);
    } else {
        healthy.into_iter().try_for_each(|icd| partition.insert(icd, timeouts))?;
    }
    Ok(partition)
}

impl Partition {
    /// Puts the driver in the first group that it can join, and records each clash on the way.
    fn insert(&mut self, icd: Icd, timeouts: Timeouts) -> io::Result<()> {
        let joining = |others: &[Icd]| [others, slice::from_ref(&icd)].concat();
        for group in &mut self.groups {
            let Some(failure) = fault_of(&joining(group), timeouts)? else {
                group.push(icd);
                return Ok(());
            };
            let mut culprits = joining(group);
            if group.len() > 1 {
                let pairs: Vec<_> = group.chunks(1).map(joining).collect();
                let outcomes = in_parallel(&pairs, |pair| fault_of(pair, timeouts));
                let clash = pairs.into_iter().zip(outcomes).find(|(_, v)| matches!(v, Ok(Some(_))));
                culprits = clash.map_or(culprits, |(pair, _)| pair);
            }
            self.faults.push(Fault { culprit: Culprit::Icds(culprits), failure });
        }
        self.groups.push(vec![icd]);
        Ok(())
    }
}

/// `None` if the loader fails even without drivers.
fn registered_drivers(timeouts: Timeouts) -> io::Result<Option<Vec<Icd>>> {
    let Ok(loader) = LoaderInfo::gather(Vec::new(), timeouts)? else { return Ok(None) };
    Ok(loader.is_selective.then(|| Registry::of(Some(&loader)).icds().cloned().collect()))
}

/// Starts just these drivers, and returns the fault if there is one.
fn fault_of(icds: &[Icd], timeouts: Timeouts) -> io::Result<Option<Failure>> {
    // It lists devices too: ocl-icd counts them as it starts, but only if it has platforms to sort.
    let experiment = Experiment::run(Some(icds), Vec::new(), &Plan::default(), timeouts)?;
    Ok(experiment.snapshot.faults.into_iter().next().map(|fault| fault.failure))
}
