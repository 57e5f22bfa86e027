//! Gathering the facts: what is tried, and when.
//!
//! First each driver is tried alone, all at once, so that hangs cost one wait. Then the host is read,
//! which says what is missing. Only what lacks something is inquired into, one thing at a time.

use std::path::{Path, PathBuf};
use std::{env, io};

use super::driver::Driver;
use super::facts::Facts;
use super::host::libraries::{self, Stray};
use super::host::{Change, Environment, Files, Program, System};
use super::knowledge::vendors::{NVIDIA_LIBRARY, Vendor};
use super::questions;
use super::trials::clash::{self, Member};
use super::trials::{
    self, Case, Cure, Depth, Key, Lab, Outcome, Phase, Trial, inquire, program, take_matching,
};
use crate::probe::{Library, LoaderInfo, Registrations, Timeouts};
use crate::snapshot::{Icd, PciAddress};
use crate::sys::threads::{alongside, in_parallel, within};
use crate::sys::{HAS_ICD_FILES, LOADER_NAME};

/// Also gives the lab, for trying remedies. Only a failure to start the first workers is an error.
pub fn gather(program: Option<&Program>, timeouts: Timeouts) -> io::Result<(Facts, Lab)> {
    let mut facts = examine_loaders(timeouts)?;
    let mut lab = Lab {
        environment: facts.environment.clone(),
        loader: facts.better_loader().and_then(|loader| loader.path.clone()),
        own_gpus: None,
        timeouts,
    };
    try_drivers(&mut facts, &lab)?;
    look_for_libraries(&mut facts, timeouts)?;
    // After the drivers, because NVIDIA's makes its nodes when it is first used.
    facts.system = read_system(&facts, timeouts);
    facts.files = look_up_files(&facts);
    facts.decide_shares();
    if may_see_others_gpus(&facts) {
        lab.own_gpus = Some(own_gpus(&facts));
    }

    if facts.can_choose_drivers() {
        inquire_into_each(&mut facts, &lab);
        inquire_into_clashes(&mut facts, &lab);
        try_in_other_programs(&mut facts, &lab, program);
    } else {
        inquire_into_all(&mut facts, &lab);
    }
    if let Some(program) = program {
        facts.program = examine_program(&facts, &lab, program);
        facts.has_skipped_program = facts.program.is_none();
    }
    match_platforms(&mut facts);
    facts.decide_shares();
    facts.is_incomplete = timeouts.is_expired();
    Ok((facts, lab))
}

fn examine_loaders(timeouts: Timeouts) -> io::Result<Facts> {
    // A layer that crashes must not hide which loader this is.
    let no_layers = ("OPENCL_LAYERS".into(), None);
    let loader = LoaderInfo::gather(vec![no_layers.clone()], timeouts)?;
    let mut facts = Facts::new(loader, Environment::of_process());
    if let Some(path) = libraries::in_system(LOADER_NAME)
        && (facts.loader.is_err() || facts.loader_path().is_some_and(|own| *own != path))
    {
        let choice = ("OPENCL_DYLIB_PATH".into(), Some(path.into()));
        facts.system_loader = LoaderInfo::gather(vec![no_layers, choice], timeouts)?.ok();
    }
    facts.registrations = Registrations::of(facts.loader.as_ref().ok());
    facts.system_registrations = Registrations::system();
    Ok(facts)
}

/// The drivers together make no context until each has been tried alone, and none after a hang.
fn try_drivers(facts: &mut Facts, lab: &Lab) -> io::Result<()> {
    let all = Trial::default();
    let icds: Vec<Icd> = facts.registrations.icds().cloned().collect();
    let mut distinct = icds.clone();
    distinct.retain(|icd| first_alike(&icds, icd) == icd);
    let can_choose = facts.can_choose_drivers();
    let mut lab_for_all = lab.clone();
    if facts.loader.as_ref().is_ok_and(|loader| loader.has_hung) {
        lab_for_all.timeouts = lab.timeouts.after_hang();
    }
    let (tried, together) = alongside(
        || in_parallel(&distinct, |icd| try_driver(lab, icd, can_choose)),
        || lab_for_all.begin(&all, Depth::Report),
    );
    let tried: Vec<(Library, Option<Outcome>)> = tried.into_iter().collect::<io::Result<_>>()?;
    for icd in &icds {
        let index =
            distinct.iter().position(|own| own.contents == icd.contents).expect("it is one");
        let (library, alone) = tried[index].clone();
        let mut driver = Driver::new(icd.clone(), library, alone);
        driver.is_twin = distinct[index] != *icd;
        facts.drivers.push(driver);
    }
    let has_hung = facts.outcomes().any(Outcome::has_hung);
    facts.together = together?.finish(if has_hung { Depth::Listing } else { Depth::Report });
    match_platforms(facts);
    Ok(())
}

fn first_alike<'a>(icds: &'a [Icd], icd: &'a Icd) -> &'a Icd {
    icds.iter().find(|other| other.contents == icd.contents).unwrap_or(icd)
}

fn try_driver(lab: &Lab, icd: &Icd, can_choose: bool) -> io::Result<(Library, Option<Outcome>)> {
    let open = || Library::open(&[&icd.library()], lab.timeouts);
    if !can_choose {
        return Ok((open()?, None));
    }
    let trial = Trial::alone(icd);
    let (library, alone) =
        alongside(open, || lab.begin(&trial, Depth::Kernel).map(|run| run.finish(Depth::Kernel)));
    Ok((library?, Some(alone?)))
}

/// Tells each driver which of the platforms of all together are its own.
fn match_platforms(facts: &mut Facts) {
    let mut unmatched = facts.together.platforms.clone();
    for index in 0..facts.drivers.len() {
        let driver = &facts.drivers[index];
        let own = driver.platforms().iter();
        let mut together: Vec<_> = own.filter_map(|p| take_matching(&mut unmatched, p)).collect();
        // Other loaders than ocl-icd load a library once, however many files name it.
        if together.is_empty()
            && let Some(first) = facts.earlier_with_library(index)
        {
            together = first.together.clone();
        }
        facts.drivers[index].together = together;
    }
}

fn look_for_libraries(facts: &mut Facts, timeouts: Timeouts) -> io::Result<()> {
    for driver in &mut facts.drivers {
        match &driver.library {
            Library::Unloadable(_) => driver.stray = libraries::find_stray(&driver.icd.library()),
            Library::Driver(path) if driver.vendor() == Some(Vendor::Intel) => {
                // A device tells it, and the library is large.
                driver.intel_release = match driver.release() {
                    Some(version) if !driver.is_empty() => libraries::parse_intel_release(&version),
                    _ => libraries::intel_release(path),
                };
            }
            _ => {}
        }
    }
    if HAS_ICD_FILES && facts.driver_of(Vendor::Nvidia).is_none() {
        facts.unregistered_nvidia = match Library::open(&[NVIDIA_LIBRARY], timeouts)? {
            Library::Driver(path) => Some(Stray { path, search_path: None }),
            _ => libraries::find_stray(NVIDIA_LIBRARY).filter(|stray| stray.search_path.is_some()),
        };
    }
    Ok(())
}

/// After a driver has hung in the kernel, opening its node could hang us too.
fn read_system(facts: &Facts, timeouts: Timeouts) -> System {
    if facts.outcomes().any(|outcome| outcome.is_stuck) || timeouts.is_expired() {
        return System::read();
    }
    let devices = facts.outcomes().flat_map(Outcome::gpus);
    let listed: Vec<PciAddress> = devices.filter_map(|device| device.key.address).collect();
    let opened = within(timeouts.grace(timeouts.slow), move || {
        let mut system = System::read();
        system.open_nodes(&listed);
        system
    });
    opened.unwrap_or_else(System::read)
}

fn look_up_files(facts: &Facts) -> Files {
    let mut files = Files::default();
    files.look_in(&facts.registrations.location);
    for icd in facts.registrations.icds() {
        files.look_up(icd.library().as_ref());
        if let Some(folder) = icd.file.as_deref().and_then(Path::parent) {
            files.look_in(folder);
        }
    }
    for stray in facts.drivers.iter().filter_map(|driver| driver.stray.as_ref()) {
        files.look_up(&stray.path);
    }
    for library in paths_in(facts, "OCL_ICD_FILENAMES") {
        files.look_up(&library);
    }
    for folder in paths_in(facts, "LD_LIBRARY_PATH") {
        files.look_up(&folder.join(LOADER_NAME));
    }
    // Windows gives the same error for a missing DLL as for one whose own DLLs are missing.
    let mut folders = paths_in(facts, "PATH");
    folders.extend(env::current_exe().ok().and_then(|path| Some(path.parent()?.into())));
    if cfg!(windows) {
        let dlls = facts.registrations.dlls.iter().map(|dll| dll.name.clone());
        for name in dlls.chain(facts.registrations.icds().map(Icd::library)) {
            files.look_among(&folders, name.as_ref());
        }
    }
    files
}

fn paths_in(facts: &Facts, variable: &str) -> Vec<PathBuf> {
    facts.environment.get(variable).into_iter().flat_map(env::split_paths).collect()
}

/// A scheduler or container may withhold a card by any variable or preload, so a card that only a
/// change reveals is listed, and no more.
fn may_see_others_gpus(facts: &Facts) -> bool {
    let confinement = &facts.system.confinement;
    confinement.is_job
        || confinement.is_container
        || Vendor::all_filters().any(|name| facts.environment.has(name))
}

/// Those that are listed without any change, each as often as one listing has it.
fn own_gpus(facts: &Facts) -> Vec<Key> {
    let mut own: Vec<Key> = Vec::new();
    for outcome in facts.outcomes() {
        let listed: Vec<Key> = outcome.gpus().map(|gpu| gpu.key.clone()).collect();
        own.retain(|key| !listed.contains(key));
        own.extend(listed);
    }
    own
}

fn inquire_into_each(facts: &mut Facts, lab: &Lab) {
    let mut order: Vec<usize> = (0..facts.drivers.len()).collect();
    // rusticl is not switched on for a GPU that another driver can be brought to serve.
    order.sort_by_key(|&index| facts.drivers[index].is_rusticl());
    for index in order {
        let driver = &facts.drivers[index];
        if driver.is_twin || matches!(driver.library, Library::NotDriver) {
            continue;
        }
        let Some(alone) = driver.alone() else { continue };
        let Some(question) = questions::for_driver(facts, driver, alone) else { continue };
        let mut case = inquire(lab, &question, alone.clone());
        if let Some(cure) = &mut case.inquiry.cure {
            // A crash takes down every program, so it is enough that an unneeded driver goes quiet.
            cure.restores |= question.wanted.any_device && facts.knows_device();
            if !cure.removals.is_empty() {
                cure.costs = costs(facts, lab, driver, cure);
            }
        }
        facts.drivers[index].case = Some(case);
    }
}

/// The devices that other drivers lose by this one's cure.
fn costs(facts: &Facts, lab: &Lab, cured: &Driver, cure: &Cure) -> Vec<String> {
    let mut others = members(facts);
    others.retain(|member| *member.icd != cured.icd && member.alone.has_device());
    let lost = in_parallel(others, |member| {
        let outcome = lab.run(&Trial::alone(member.icd).with(&cure.changes), Depth::Listing);
        let gains = member.alone.gains_over(&outcome);
        gains.iter().map(|gain| gain.device.name.clone()).collect::<Vec<_>>()
    });
    lost.concat()
}

/// The drivers that neither crash nor hang alone, each once.
fn members(facts: &Facts) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    for (index, driver) in facts.drivers.iter().enumerate() {
        let is_first = driver.path().is_some() && facts.earlier_with_library(index).is_none();
        if is_first && let Some(alone) = driver.alone().filter(|alone| !alone.has_fault()) {
            members.push(Member { icd: &driver.icd, alone });
        }
    }
    members
}

/// As programs get them, unless one is faulty alone. That would hide what happens to the others.
fn sound_drivers(facts: &Facts) -> Trial {
    if facts.drivers.iter().filter_map(Driver::alone).any(Outcome::has_fault) {
        clash::trial(&members(facts))
    } else {
        Trial::default()
    }
}

fn inquire_into_clashes(facts: &mut Facts, lab: &Lab) {
    let trial = sound_drivers(facts);
    let is_loaders_doing = facts.better_loader().is_some() || facts.lacks_slash();
    if is_loaders_doing || lab.timeouts.is_expired() || members(facts).is_empty() {
        return;
    }
    let is_whole = trial.drivers.is_none();
    let outcome = if is_whole { facts.together.clone() } else { lab.run(&trial, Depth::Report) };
    if !clash::is_harmed(&members(facts), &outcome) {
        return;
    }
    let case = inquire(lab, &questions::for_all(facts, trial, &outcome), outcome);
    let is_harmed = clash::is_harmed(&members(facts), &case.outcome);
    if is_whole {
        facts.together = case.outcome.clone();
    }
    let mut clashes = Vec::new();
    if is_harmed && case.cure().is_none() {
        clashes = clash::find(lab, &members(facts), &case.outcome);
    }
    match clashes.pop_if(|clash| clash.drivers.len() == 1) {
        Some(lone) => blame(facts, &lone.victim, case),
        None if clashes.is_empty() => facts.shared = Some(case),
        None => facts.clashes = clashes,
    }
}

fn blame(facts: &mut Facts, icd: &Icd, case: Case) {
    if let Some(driver) = facts.drivers.iter_mut().find(|driver| driver.icd == *icd) {
        let platforms = driver.platforms().into();
        driver.case = Some(Case { outcome: Outcome { platforms, ..case.outcome }, ..case });
    }
}

/// Where the loader always loads every driver, or there is none.
fn inquire_into_all(facts: &mut Facts, lab: &Lab) {
    let mut outcome = facts.together.clone();
    if outcome.symptom.is_none() && outcome.has_device() {
        outcome = lab.run(&Trial::default(), Depth::Kernel);
    }
    // Where no GPU is known to be missing, a filter may yet hide all of a vendor's.
    let mut vendors = Vendor::ALL.into_iter().filter(|&v| facts.loaded_driver_of(v).is_some());
    let may_hide_gpus = vendors.any(|v| v.filters().iter().any(|name| facts.environment.has(name)));
    let question = questions::for_all(facts, Trial::default(), &outcome);
    if !question.is_pressing && !may_hide_gpus {
        return;
    }
    let mut suspects: Vec<Icd> = Vec::new();
    if outcome.phase() == Some(Phase::Start) {
        suspects.extend(facts.registrations.icds().cloned());
    }
    // Side by side, so that a hang is waited out only once more.
    let (starts, case) = alongside(
        || in_parallel(&suspects, |icd| trials::start_without_loader(icd, lab.timeouts)),
        || inquire(lab, &question, outcome),
    );
    if case.cure().is_some() || case.outcome.symptom.is_none() || starts.iter().all(Option::is_none)
    {
        facts.shared = Some(case);
        return;
    }
    for (icd, outcome) in suspects.iter().zip(starts) {
        if let Some(outcome) = outcome {
            blame(facts, icd, Case { outcome, inquiry: case.inquiry.clone() });
        }
    }
}

/// Whether the drivers that work here would also work in a service, and in a C++ program.
fn try_in_other_programs(facts: &mut Facts, lab: &Lab, program: Option<&Program>) {
    const SWITCH: &str = "RUSTICL_ENABLE";
    if lab.timeouts.is_expired() {
        return;
    }
    let has_switch = facts.environment.has(SWITCH);
    in_parallel(&mut facts.drivers, |driver| {
        let Some(alone) = driver.alone().filter(|a| a.has_device() && a.symptom.is_none()) else {
            return;
        };
        let member = Member { icd: &driver.icd, alone };
        let mut needs_switch = false;
        if has_switch && driver.is_rusticl() {
            let trial = Trial::alone(&driver.icd).with(&[Change::unset(SWITCH)]);
            needs_switch = lab.run(&trial, Depth::Listing).is_worse_than(alone);
        }
        // A program that is named is examined with the libraries that it really has.
        if program.is_none() && !driver.is_twin {
            driver.beside_cxx = program::beside_cxx(lab, &member);
        }
        driver.needs_switch = needs_switch;
    });
}

/// `None` if the drivers hang even without it, or the deadline passes.
fn examine_program(facts: &Facts, lab: &Lab, program: &Program) -> Option<program::ProgramCase> {
    let trial = sound_drivers(facts);
    if trial.drivers.is_none() && facts.together.has_hung() {
        return None;
    }
    let case = program::examine(lab, program, &trial, &members(facts));
    if lab.timeouts.is_expired() { None } else { Some(case) }
}
