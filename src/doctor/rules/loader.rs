//! The loader, and where it is told to look.

use std::env;
use std::path::Path;

use super::finding::{Aim, Finding, Severity};
use super::lacks::named_as_missing;
use super::mesa::lacks_libclc;
use super::switches::cache_complaint;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::{Change, Gpu};
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::vendors::Vendor;
use crate::doctor::trials::Outcome;
use crate::probe::SYSTEM_FOLDER;
use crate::snapshot::{ApiVersion, Icd};
use crate::sys::{HAS_ICD_FILES, LOADER_NAME};
use crate::text::quoted;

const VENDORS: &str = "OCL_ICD_VENDORS";
const FILENAMES: &str = "OCL_ICD_FILENAMES";

/// A variable that leads past a sound loader is found by the trials.
pub fn absent(facts: &Facts) -> Vec<Finding> {
    let Err(reason) = &facts.loader else { return Vec::new() };
    if facts.shared.as_ref().is_some_and(|case| case.cure().is_some()) && !facts.is_incomplete {
        return Vec::new();
    }
    let verdict = "there is no ICD loader that loads, so no program can reach a driver";
    let finding = Finding::error("no-loader", verdict).evidence([reason]);
    vec![if HAS_ICD_FILES {
        finding.install(facts, Software::Loader)
    } else {
        finding
            .remedy("Install the graphics driver from the GPU's vendor, which brings one.")
            .remedy("If there is a damaged copy beside this program, move it away.")
    }]
}

pub fn shadowed(facts: &Facts) -> Vec<Finding> {
    let (Ok(own), Some(system)) = (&facts.loader, facts.better_loader()) else { return Vec::new() };
    let (Some(own_path), Some(system_path)) = (&own.path, &system.path) else { return Vec::new() };
    // On boards the library is often the GPU's driver itself, and no ICD file would replace it.
    let alone: Vec<&Outcome> = facts.drivers.iter().filter_map(Driver::alone).collect();
    if facts.together.gpus().count() > alone.iter().flat_map(|outcome| outcome.gpus()).count() {
        return Vec::new();
    }
    let platforms = facts.outcomes().flat_map(|outcome| &outcome.platforms);
    let newest = platforms.filter_map(|platform| ApiVersion::parse(&platform.version)).max();
    let devices_alone = alone.iter().flat_map(|outcome| outcome.devices()).count();
    let is_harmful = newest > own.opencl || facts.together.devices().count() < devices_alone;

    let severity = if is_harmful { Severity::Error } else { Severity::Warning };
    let verdict = "an older loader, as toolkits bring along, is used in place of the system's";
    let finding = Finding::new("loader-shadowed", severity, verdict)
        .evidence([entry_points(own_path, own.opencl), entry_points(system_path, system.opencl)])
        .evidence(newest.map(|version| format!("the newest platform has OpenCL {version}")))
        .remedy("Let the linker find the system's loader first, or remove the toolkit's copy.");
    vec![finding.proposing(facts, way_past(facts, own_path, system_path), Aim::NewerLoader)]
}

fn entry_points(loader: &Path, opencl: Option<ApiVersion>) -> String {
    let opencl = opencl.unwrap_or(ApiVersion(1, 0));
    format!("{} has the entry points of OpenCL {opencl}", loader.display())
}

/// The changes with which programs get the system's loader, and not this one.
fn way_past(facts: &Facts, loader: &Path, systems: &Path) -> Vec<Change> {
    const SEARCH: &str = "LD_LIBRARY_PATH";
    if facts.environment.has("OPENCL_DYLIB_PATH") {
        return vec![Change::unset("OPENCL_DYLIB_PATH")];
    }
    let mut holders = facts.environment.entries(SEARCH).unwrap_or_default();
    holders.retain(|folder| facts.files.real(&Path::new(folder).join(LOADER_NAME)) == Some(loader));
    if holders.is_empty() {
        let folder = systems.parent().unwrap_or(systems);
        return vec![Change::AddEntry(SEARCH, folder.display().to_string())];
    }
    holders.into_iter().map(|folder| Change::RemoveEntry(SEARCH.into(), folder)).collect()
}

/// The system's drivers that the loader is not told of.
fn hidden(facts: &Facts) -> Vec<&Icd> {
    let mut icds: Vec<&Icd> = facts.system_registrations.icds().collect();
    icds.retain(|icd| facts.registrations.icds().all(|other| other.library() != icd.library()));
    icds
}

/// The missing GPUs of the vendors of these libraries.
fn gpus_of(facts: &Facts, libraries: impl IntoIterator<Item = String>) -> Vec<&Gpu> {
    let vendors = libraries.into_iter().filter_map(|library| Vendor::of_library(&library));
    vendors.flat_map(|vendor| facts.missing_of(vendor)).collect()
}

pub fn private(facts: &Facts) -> Vec<Finding> {
    let (hidden, location) = (hidden(facts), facts.registrations.location.display());
    if facts.registrations.variable.is_some() || hidden.is_empty() {
        return Vec::new();
    }
    let verdict = format!("this loader reads {location}, which lacks the system's drivers");
    let finding = Finding::error("private-loader", verdict)
        .evidence(hidden.iter().map(|icd| format!("not seen: {icd}")))
        .remedy("Point it at the system's folder.")
        .remedy("In conda, the package ocl-icd-system does that too.")
        .explains(gpus_of(facts, hidden.iter().map(|icd| icd.library())))
        .proposing(facts, vec![Change::Set(VENDORS, SYSTEM_FOLDER.into())], Aim::OtherDrivers);
    vec![finding.only_if_confirmed()]
}

pub fn missing_slash(facts: &Facts) -> Vec<Finding> {
    if !facts.lacks_slash() {
        return Vec::new();
    }
    let location = &facts.registrations.location;
    let verdict = format!("{VENDORS} lacks the final slash that this loader needs");
    let finding = Finding::error("override-wrong", verdict)
        .evidence([format!("{VENDORS}={} gives none of its drivers", quoted(location))])
        .evidence(["they do load from a folder whose name ends in a slash"])
        .remedy("Add the slash. Other loaders accept it too.")
        .explains(facts.missing());
    let with_slash = Change::Set(VENDORS, location.join("").into());
    vec![finding.proposing(facts, vec![with_slash], Aim::MoreDevices)]
}

pub fn wrong_override(facts: &Facts) -> Vec<Finding> {
    let Some(variable) = facts.registrations.variable else { return Vec::new() };
    let hidden = hidden(facts);
    let gpus = gpus_of(facts, hidden.iter().map(|icd| icd.library()));
    let names_none = facts.registrations.entries.is_empty() || facts.names_no_library();
    let problem = if names_none && !facts.together.has_device() {
        why_no_driver(facts)
    } else if !gpus.is_empty() {
        "a choice of drivers without the GPU's"
    } else if !hidden.is_empty() && has_only_idle_drivers(facts) {
        "a choice of drivers without a device"
    } else {
        return Vec::new();
    };
    let harm = if hidden.is_empty() { "leads to no driver" } else { "hides the system's drivers" };
    let location = quoted(&facts.registrations.location);
    let finding = Finding::error("override-wrong", format!("{variable} {harm}"))
        .evidence([format!("{variable}={location} names {problem}")])
        .evidence(hidden.iter().map(|icd| format!("not seen: {icd}")))
        .remedy("Unset it, or give it one folder of .icd files.")
        .explains(gpus);
    vec![finding.proposing(facts, vec![Change::unset(variable)], Aim::OtherDrivers)]
}

fn why_no_driver(facts: &Facts) -> &'static str {
    let location = &facts.registrations.location;
    if facts.files.is_folder(location) {
        "a folder without an .icd file"
    } else if facts.files.exists(location) {
        "a file, and this loader takes only a folder"
    } else if location.to_string_lossy().contains(':') {
        "a list, and the loader takes only one path"
    } else {
        "a path that does not exist"
    }
}

/// Whether every chosen driver starts but lists no device, and nothing is known to be wrong with it.
fn has_only_idle_drivers(facts: &Facts) -> bool {
    !facts.together.platforms.is_empty()
        && facts.drivers.iter().all(|driver| is_idle(driver) && facts.owed_by(driver).is_empty())
}

fn is_idle(driver: &Driver) -> bool {
    let Some(alone) = driver.alone() else { return false };
    let has_cause = driver.is_cured()
        || alone.symptom.is_some()
        || driver.case.as_ref().is_some_and(|case| case.inquiry.at_times.is_some())
        || !named_as_missing(alone).is_empty()
        || lacks_libclc(driver)
        || cache_complaint(driver).is_some();
    driver.is_empty() && driver.vendor().is_none() && !has_cause
}

pub fn ignored_override(facts: &Facts) -> Vec<Finding> {
    let list = facts.environment.get(FILENAMES).filter(|list| !list.is_empty());
    let Some(list) = list.filter(|_| facts.has_ocl_icd()) else { return Vec::new() };
    let unseen = env::split_paths(list).find(|library| is_unseen(facts, library));
    let severity = if unseen.is_some() { Severity::Error } else { Severity::Warning };
    let verdict = format!("this loader, ocl-icd, does not read {FILENAMES}");
    let finding = Finding::new("override-ignored", severity, verdict)
        .evidence(facts.environment.assignment(FILENAMES));
    vec![match unseen {
        Some(library) => finding
            .remedy("Give the library an ICD file.")
            .remedy(format!("Or use {VENDORS}, which leaves the other drivers out:"))
            .explains(gpus_of(facts, [library.display().to_string()]))
            .proposing(facts, vec![Change::Set(VENDORS, library.into())], Aim::OtherDrivers),
        None => finding
            .remedy("What it names is registered anyway, or is not there.")
            .commands(facts.environment.commands(&[Change::unset(FILENAMES)])),
    }]
}

/// Whether the library may exist, and no ICD file names it.
fn is_unseen(facts: &Facts, library: &Path) -> bool {
    let real = facts.files.real(library);
    let is_registered = facts
        .drivers
        .iter()
        .any(|driver| driver.icd.names(library) || (real.is_some() && driver.path() == real));
    !is_registered && (library.is_relative() || real.is_some())
}
