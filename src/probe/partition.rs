//! Finding the drivers that can start, when together they take the loader down.

use std::{io, slice};

use super::experiment::Experiment;
use super::library::{Library, LoaderInfo};
use super::options::Timeouts;
use super::registrations::Registrations;
use crate::snapshot::{Culprit, Failure, Fault, Icd, Plan};
use crate::streams::note;
use crate::sys::threads::in_parallel;

/// Groups of drivers that can share a process, and the faults that were met in finding them.
#[derive(Default)]
pub struct Partition {
    pub groups: Vec<Vec<Icd>>,
    pub faults: Vec<Fault>,
    /// The driver, if only one is registered. It is not tried again.
    pub only: Option<Icd>,
}

/// Leaves out the drivers that fail alone, and separates those that fail together.
pub fn partition(timeouts: Timeouts) -> io::Result<Partition> {
    if !Registrations::IS_IN_FILES {
        return faults_without_loader(timeouts);
    }
    let Some(icds) = registered_drivers(timeouts)? else { return Ok(Partition::default()) };
    if icds.len() < 2 || timeouts.is_expired() {
        return Ok(Partition {
            only: icds.first().filter(|_| icds.len() == 1).cloned(),
            ..Partition::default()
        });
    }
    note(format_args!(
        "the drivers have not started together; trying each of {} alone",
        icds.len()
    ));
    let outcomes = in_parallel(&icds, |icd| fault_of(slice::from_ref(icd), timeouts));

    let (mut partition, mut healthy) = (Partition::default(), Vec::new());
    for (icd, outcome) in icds.into_iter().zip(outcomes) {
        match outcome? {
            Some(failure) => {
                partition.faults.push(Fault { culprit: Culprit::Icds(vec![icd]), failure })
            }
            None => healthy.push(icd),
        }
    }
    // Close to the deadline, a further trial would take the time that the report needs.
    let is_late = partition.faults.iter().any(|fault| fault.failure.is_deadline());
    if healthy.len() < 2
        || is_late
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

/// Where the loader always loads every driver, the one that fails can be named but not left out.
fn faults_without_loader(timeouts: Timeouts) -> io::Result<Partition> {
    let icds = Vec::from_iter(Registrations::of(None).icds().cloned());
    let outcomes = in_parallel(&icds, |icd| Library::fault_at_start(icd, timeouts));
    let mut partition = Partition::default();
    for (icd, outcome) in icds.into_iter().zip(outcomes) {
        let culprit = Culprit::Icds(vec![icd]);
        partition.faults.extend(outcome?.map(|failure| Fault { culprit, failure }));
    }
    Ok(partition)
}

/// `None` if the loader fails even without drivers.
fn registered_drivers(timeouts: Timeouts) -> io::Result<Option<Vec<Icd>>> {
    let Ok(loader) = LoaderInfo::gather(Vec::new(), timeouts)? else { return Ok(None) };
    Ok(loader.is_selective.then(|| Registrations::of(Some(&loader)).icds().cloned().collect()))
}

/// Starts just these drivers, and returns the fault if there is one. Half of the time before the
/// deadline is left for starting those that work again.
fn fault_of(icds: &[Icd], timeouts: Timeouts) -> io::Result<Option<Failure>> {
    // It lists devices too: ocl-icd counts them as it starts, but only if it has platforms to sort.
    let experiment = Experiment::run(Some(icds), Vec::new(), &Plan::default(), timeouts.halved())?;
    Ok(experiment.snapshot.faults.into_iter().map(|fault| fault.failure).find(Failure::is_fault))
}
