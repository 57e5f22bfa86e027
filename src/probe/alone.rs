//! Trying whether some of the drivers start without the others.

use std::path::PathBuf;
use std::{io, slice};

use itertools::Itertools;

use super::group::Group;
use super::host::Host;
use super::library::Library;
use super::options::Timeouts;
use super::supervisor::{Mode, Supervisor};
use super::worker_env::Output;
use crate::protocol::{OpenLibraries, Opened};
use crate::snapshot::{Culprit, Failure, Fault, Icd, Plan};
use crate::sys::threads::in_parallel;

/// What came of starting one driver alone.
pub enum Alone {
    /// With its library's real path, which tells a driver that is registered twice.
    Started(Option<PathBuf>),
    Failed(Failure),
    /// It was not seen to fail, but it cannot be used alone either.
    Unusable,
}

pub fn try_alone(host: &dyn Host, icd: &Icd, timeouts: Timeouts) -> io::Result<Alone> {
    if !host.can_choose_drivers() {
        // This loader always loads every driver, so one that fails can be named but not left out.
        return Ok(Library::fault_at_start(icd, timeouts)?.map_or(Alone::Unusable, Alone::Failed));
    }
    let mut group = match start(host, slice::from_ref(icd), timeouts)? {
        Ok(group) => group,
        Err(failure) => return Ok(Alone::Failed(failure)),
    };
    if group.numbers.is_empty() {
        return Ok(Alone::Unusable);
    }
    Ok(Alone::Started(match group.supervisor.ask(OpenLibraries::new(&[&icd.library()])) {
        Ok(Opened::Driver { path }) => dunce::canonicalize(path).ok(),
        _ => None,
    }))
}

/// Of drivers that each start alone: the pairs that cannot share a process, or all of them if it
/// takes more than two. A start that the deadline cuts short may only be slow, and is no clash.
pub fn clashes(host: &dyn Host, icds: &[Icd], timeouts: Timeouts) -> Vec<Fault> {
    let clash = |icds: Vec<Icd>| match start(host, &icds, timeouts) {
        Ok(Err(failure)) if failure.is_certain_fault() => {
            Some(Fault { culprit: Culprit::Icds(icds), failure })
        }
        _ => None,
    };
    if icds.len() < 2 {
        return Vec::new();
    }
    let Some(of_all) = clash(icds.into()) else { return Vec::new() };
    if icds.len() > 2 {
        let pairs = icds.iter().cloned().combinations(2);
        let of_pairs: Vec<Fault> = in_parallel(pairs, clash).into_iter().flatten().collect();
        if !of_pairs.is_empty() {
            return of_pairs;
        }
    }
    vec![of_all]
}

/// A fault in listing the devices counts too, since ocl-icd lists them as it starts several drivers.
fn start(host: &dyn Host, icds: &[Icd], timeouts: Timeouts) -> io::Result<Result<Group, Failure>> {
    let launcher = host.launcher(Some(icds), Output::Dropped)?;
    let supervisor = Supervisor::new(launcher, Mode::Experiment, timeouts)?;
    let started = Group::start(supervisor, 0, &Plan::default());
    Ok(started.and_then(|group| match group.fault() {
        Some(failure) if failure.is_fault() => Err(failure),
        _ => Ok(group),
    }))
}
