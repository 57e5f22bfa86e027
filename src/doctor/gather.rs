//! Gathering the facts: what is tried, and when.
//!
//! First each driver is tried alone, all at once, so that hangs cost one wait. Then the host is read,
//! which says what is missing. Only what lacks something is inquired into, in `follow_up.rs`.

use std::path::PathBuf;
use std::{env, io};

use itertools::Itertools;

use super::driver::Driver;
use super::facts::Facts;
use super::follow_up;
use super::host::libraries::{self, Stray};
use super::host::{Environment, Files, Program, System};
use super::knowledge::vendors::{NVIDIA_LIBRARY, Vendor};
use super::trials::{Case, Depth, Key, Lab, Outcome, Trial, take_matching};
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

    follow_up::run(&mut facts, &lab, program);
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
    let distinct: Vec<Icd> = icds.iter().unique_by(|icd| &icd.contents).cloned().collect();
    let can_choose = facts.can_choose_drivers();
    let mut lab_for_all = lab.clone();
    if facts.loader.as_ref().is_ok_and(|loader| loader.has_hung) {
        lab_for_all.timeouts = lab.timeouts.after_hang();
    }
    let (tried, together) = alongside(
        || in_parallel(&distinct, |icd| try_driver(lab, icd, can_choose)),
        || lab_for_all.begin(&all, Depth::Report),
    );
    let tried: Vec<(Library, Option<Case>)> = tried.into_iter().collect::<io::Result<_>>()?;
    for icd in &icds {
        let index =
            distinct.iter().position(|own| own.contents == icd.contents).expect("it is one");
        let (library, case) = tried[index].clone();
        let mut driver = Driver::new(icd.clone(), library, case);
        driver.is_twin = distinct[index] != *icd;
        facts.drivers.push(driver);
    }
    let has_hung = facts.outcomes().any(Outcome::has_hung);
    facts.together = together?.finish(if has_hung { Depth::Listing } else { Depth::Report });
    match_platforms(facts);
    Ok(())
}

fn try_driver(lab: &Lab, icd: &Icd, can_choose: bool) -> io::Result<(Library, Option<Case>)> {
    let open = || Library::open(&[&icd.library()], lab.timeouts);
    if !can_choose {
        return Ok((open()?, None));
    }
    let trial = Trial::alone(icd);
    let (library, alone) =
        alongside(open, || lab.begin(&trial, Depth::Kernel).map(|run| run.finish(Depth::Kernel)));
    let (mut library, mut case) = (library?, Case { outcome: alone?, ..Case::default() });
    if let Library::Faulty(failure) = library.clone()
        && !failure.is_hang()
        && !case.outcome.has_fault()
    {
        library = open()?;
        if !matches!(library, Library::Faulty(_)) {
            case.inquiry.unrepeated = Some(failure);
        }
    }
    Ok((library, Some(case)))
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
    let folders = facts.registrations.icds().filter_map(|icd| icd.file.as_deref()?.parent());
    for folder in folders.chain([facts.registrations.location.as_path()]).unique() {
        files.look_in(folder);
    }
    for icd in facts.registrations.icds() {
        files.look_up(icd.library().as_ref());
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
    if cfg!(windows) {
        let mut folders = paths_in(facts, "PATH");
        folders.extend(env::current_exe().ok().and_then(|path| Some(path.parent()?.into())));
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
    confinement.is_job || confinement.is_container || !facts.environment.filters().is_empty()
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
