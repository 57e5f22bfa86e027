//! Starting the drivers and, when that takes the loader down, finding those that can start.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::slice;

use super::icd::{self, Vendors};
use super::process::Worker;
use super::supervisor::Supervisor;
use super::{Options, Timeouts, in_parallel};
use crate::catalog::CL_ICDL_NAME;
use crate::snapshot::{Culprit, Failure, Fault, Icd, Value};
use crate::terminal::note;
use crate::worker::protocol::{Call, Target};

/// Drivers that share a process.
pub struct Group {
    pub supervisor: Supervisor,
    pub platforms: Range<u32>,
}

#[derive(Default)]
pub struct Started {
    /// One, unless some drivers clash. None if not even the loader works.
    pub groups: Vec<Group>,
    pub faults: Vec<Fault>,
    /// Why the loader, though it survived, listed nothing.
    pub failure: Option<Failure>,
}

pub fn start(options: Options) -> io::Result<Started> {
    let supervisor = match options.isolate {
        true => Supervisor::isolated(None, options.timeouts)?,
        false => Supervisor::in_process(),
    };
    let mut started = Started::default();
    let Err(failure) = started.add(supervisor) else { return Ok(started) };

    let sorted = sort_out(&failure, options.timeouts).unwrap_or_else(|error| {
        note(format_args!("cannot try the drivers one by one: {error}"));
        Sorted::default()
    });
    started.faults = sorted.faults;
    if started.faults.is_empty() {
        started.faults.push(Fault { culprit: Culprit::Loader, failure });
    }
    for icds in sorted.groups {
        let supervisor = Supervisor::isolated(Some(Vendors::of(&icds)?), options.timeouts)?;
        if let Err(failure) = started.add(supervisor) {
            started.faults.push(Fault { culprit: Culprit::Loader, failure });
        }
    }
    Ok(started)
}

impl Started {
    pub fn platform_count(&self) -> u32 {
        self.groups.last().map_or(0, |group| group.platforms.end)
    }

    /// Starts the supervisor's drivers and numbers their platforms. Only a fault is an error.
    fn add(&mut self, mut supervisor: Supervisor) -> Result<(), Failure> {
        let first = self.platform_count();
        let count = match supervisor.count(Call::ListPlatforms { first }) {
            Ok(count) => count,
            Err(failure) if failure.is_fault() => return Err(failure),
            Err(failure) => {
                self.failure = Some(failure);
                0
            }
        };
        self.groups.push(Group { supervisor, platforms: first..first + count });
        Ok(())
    }
}

#[derive(Default)]
struct Sorted {
    groups: Vec<Vec<Icd>>,
    faults: Vec<Fault>,
}

/// Leaves out the drivers that fail alone, and parts those that fail together.
fn sort_out(failure: &Failure, timeouts: Timeouts) -> io::Result<Sorted> {
    if cfg!(any(windows, target_os = "macos")) {
        return Err(io::Error::other("this system's loader always loads them all"));
    }
    let Some(icds) = registered_drivers(timeouts)? else { return Ok(Sorted::default()) };
    let verdicts = match icds.len() {
        0 | 1 => vec![Ok(Some(failure.clone()))],
        count => {
            note(format_args!("the drivers did not start together; trying each of {count} alone"));
            in_parallel(&icds, |icd| trial(slice::from_ref(icd), timeouts))
        }
    };

    let (mut sorted, mut healthy) = (Sorted::default(), Vec::new());
    for (icd, verdict) in icds.into_iter().zip(verdicts) {
        match verdict? {
            Some(failure) => {
                sorted.faults.push(Fault { culprit: Culprit::Icds(vec![icd]), failure })
            }
            None => healthy.push(icd),
        }
    }
    if healthy.len() < 2 || (!sorted.faults.is_empty() && trial(&healthy, timeouts)?.is_none()) {
        sorted.groups.push(healthy);
    } else {
        healthy.into_iter().try_for_each(|icd| sorted.place(icd, timeouts))?;
    }
    Ok(sorted)
}

impl Sorted {
    /// Puts the driver in the first group that it can join, and records each clash on the way.
    fn place(&mut self, icd: Icd, timeouts: Timeouts) -> io::Result<()> {
        let joining = |others: &[Icd]| [others, slice::from_ref(&icd)].concat();
        for group in &mut self.groups {
            let Some(failure) = trial(&joining(group), timeouts)? else {
                group.push(icd);
                return Ok(());
            };
            let mut culprits = joining(group);
            if group.len() > 1 {
                let pairs: Vec<_> = group.chunks(1).map(joining).collect();
                let verdicts = in_parallel(&pairs, |pair| trial(pair, timeouts));
                let clash = pairs.into_iter().zip(verdicts).find(|(_, v)| matches!(v, Ok(Some(_))));
                culprits = clash.map_or(culprits, |(pair, _)| pair);
            }
            self.faults.push(Fault { culprit: Culprit::Icds(culprits), failure });
        }
        self.groups.push(vec![icd]);
        Ok(())
    }
}

/// Asks the loader, without drivers, which one it is. `None` if it fails even then.
fn registered_drivers(timeouts: Timeouts) -> io::Result<Option<Vec<Icd>>> {
    let vendors = Vendors::of(&[])?;
    let mut worker = Worker::spawn(Some(&vendors), timeouts, true)?;
    if worker.call(Call::ListPlatforms { first: 0 }).is_err() {
        return Ok(None);
    }
    let [name, path] = [Call::query(Target::Loader, CL_ICDL_NAME), Call::LoaderPath].map(|call| {
        worker.call(call).ok().as_ref().and_then(Value::text).unwrap_or_default().to_owned()
    });
    Ok(Some(icd::registered(&name, Path::new(&path))))
}

/// Starts just these drivers, and returns the fault if there is one.
fn trial(icds: &[Icd], timeouts: Timeouts) -> io::Result<Option<Failure>> {
    let vendors = Vendors::of(icds)?;
    let mut worker = Worker::spawn(Some(&vendors), timeouts, true)?;
    let count = match worker.call(Call::ListPlatforms { first: 0 }) {
        Ok(count) => count.number().unwrap_or_default() as u32,
        Err(failure) => return Ok(Some(failure).filter(Failure::is_fault)),
    };
    // ocl-icd counts devices as it starts, but only when it has several platforms to sort.
    let listings = (0..count).map(|platform| Call::ListDevices { platform, offline: false });
    Ok(listings.filter_map(|call| worker.call(call).err()).find(Failure::is_fault))
}
