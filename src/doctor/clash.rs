//! Finding the drivers that work alone but not together.

use std::io;
use std::path::PathBuf;

use super::driver::Driver;
use super::experiments::{names_only, platforms, take_matching, whole_report};
use super::libraries::stem;
use crate::probe::{Experiment, Library, Timeouts};
use crate::snapshot::{Failure, Icd};
use crate::sys::threads::in_parallel;

pub struct Clash {
    /// Indices of the drivers, in the order that they load. Two, unless it takes more.
    pub drivers: Vec<usize>,
    /// The one that loses devices. After a fault, all do.
    pub victim: usize,
    /// Further drivers beside which the same happens.
    pub likewise: Vec<usize>,
    pub fault: Option<Failure>,
    /// The dynamic linker's message on loading them in that order.
    pub message: Option<String>,
    /// Libraries that the victim loads alone, each with the other copy that it gets in their place.
    pub shadowed: Vec<(PathBuf, PathBuf)>,
    pub output: Vec<String>,
}

pub fn find(
    drivers: &[Driver],
    together: &Experiment,
    timeouts: Timeouts,
) -> io::Result<Vec<Clash>> {
    let is_healthy = |&index: &usize| {
        let driver = &drivers[index];
        let is_first = drivers[..index].iter().all(|other| other.path() != driver.path());
        driver.path().is_some()
            && is_first
            && driver.alone.as_ref().is_some_and(|alone| alone.snapshot.faults.is_empty())
    };
    let healthy = Vec::from_iter((0..drivers.len()).filter(is_healthy));
    if healthy.len() < 2 {
        return Ok(Vec::new());
    }
    let run = |indices: &[usize], plan| {
        let icds: Vec<Icd> = indices.iter().map(|&index| drivers[index].icd.clone()).collect();
        Experiment::run(Some(&icds), Vec::new(), &plan, timeouts)
    };
    // A driver that is faulty alone would hide what the others do to each other.
    let mut alone = drivers.iter().flat_map(|driver| &driver.alone);
    let has_faulty = alone.any(|alone| !alone.snapshot.faults.is_empty());
    let without_faulty = has_faulty.then(|| run(&healthy, whole_report())).transpose()?;
    let all = without_faulty.as_ref().unwrap_or(together);
    let (victims, is_fault) = (victims_of(&healthy, drivers, all), !all.snapshot.faults.is_empty());

    let pairs =
        healthy.iter().flat_map(|&a| healthy.iter().filter(move |&&b| a < b).map(move |&b| [a, b]));
    let pairs =
        Vec::from_iter(pairs.filter(|pair| pair.iter().any(|index| victims.contains(index))));
    let experiments =
        in_parallel(&pairs, |pair| run(pair, if is_fault { whole_report() } else { names_only() }));
    let experiments = experiments.into_iter().collect::<io::Result<Vec<_>>>()?;
    let mut clashes = Vec::<Clash>::new();
    for victim in victims.into_iter().rev() {
        let harms = |(pair, experiment): &(&[usize; 2], &Experiment)| {
            victims_of(&pair[..], drivers, experiment).contains(&victim)
        };
        let mut harmful = pairs.iter().zip(&experiments).filter(harms);
        let (indices, experiment) = match harmful.next() {
            Some((pair, experiment)) => (&pair[..], experiment),
            None if is_fault && !clashes.is_empty() => continue,
            None => (&healthy[..], all),
        };
        let covers = |clash: &Clash| {
            let has = |index| clash.drivers.contains(index) || clash.likewise.contains(index);
            indices.contains(&clash.victim) && indices.iter().all(has)
        };
        if !clashes.iter().any(covers) {
            let likewise = harmful.flat_map(|(pair, _)| *pair).filter(|&p| p != victim).collect();
            let clash = Clash::examine(indices, victim, drivers, experiment, timeouts)?;
            clashes.push(Clash { likewise, ..clash });
        }
    }
    // If a pair explains the fault, drop the larger groups that include healthy drivers.
    let has_pair = clashes.iter().any(|clash| clash.drivers.len() == 2);
    clashes.retain(|clash| !(is_fault && has_pair) || clash.drivers.len() == 2);
    Ok(clashes)
}

/// The drivers that have fewer devices in this experiment than alone.
fn victims_of(indices: &[usize], drivers: &[Driver], experiment: &Experiment) -> Vec<usize> {
    let mut unmatched = platforms(experiment);
    let mut loses = |index: usize| {
        let own = drivers[index].alone.iter().flat_map(platforms);
        let mut count =
            |own: &_| take_matching(&mut unmatched, own).map_or(0, |now| now.devices.len());
        own.filter(|own| count(own) < own.devices.len()).count() > 0
    };
    let has_fault = !experiment.snapshot.faults.is_empty();
    indices.iter().copied().filter(|&index| loses(index) || has_fault).collect()
}

impl Clash {
    fn examine(
        indices: &[usize],
        victim: usize,
        drivers: &[Driver],
        experiment: &Experiment,
        timeouts: Timeouts,
    ) -> io::Result<Clash> {
        let fault = experiment.snapshot.faults.first().map(|fault| fault.failure.clone());
        let names = Vec::from_iter(indices.iter().map(|&index| drivers[index].icd.library()));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let message =
            match fault.is_none().then(|| Library::open(&names, &[], timeouts)).transpose()? {
                Some(Library::Unloadable(message)) => Some(message),
                _ => None,
            };

        let libraries =
            |index: usize| drivers[index].alone.iter().flat_map(|alone| &alone.observed.libraries);
        let mut shadowed = Vec::new();
        for own in libraries(victim).filter(|own| !experiment.observed.libraries.contains(*own)) {
            let mut others = indices.iter().filter(|&&i| i != victim).flat_map(|&i| libraries(i));
            let copy = others.find(|other| *other != own && stem(other) == stem(own));
            shadowed.extend(copy.map(|copy| (own.clone(), copy.clone())));
        }
        // What the linker names, or else the driver's own parts, are the likeliest cause.
        let family = drivers[victim].path().map(stem).unwrap_or_default();
        let is_suspect = |(own, _): &(PathBuf, PathBuf)| match &message {
            Some(message) => message.contains(&stem(own)),
            None => stem(own).starts_with(&family),
        };
        if shadowed.iter().any(is_suspect) {
            shadowed.retain(is_suspect);
        }
        let (drivers, output) = (indices.into(), experiment.observed.output.clone());
        Ok(Clash { drivers, victim, likewise: Vec::new(), fault, message, shadowed, output })
    }
}
