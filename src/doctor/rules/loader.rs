//! The loader, and where it is told to look.

use std::env;
use std::path::Path;

use super::{mesa, switches};
use crate::catalog::CL_PLATFORM_VERSION;
use crate::doctor::experiments::{devices, gpu_count};
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity, unset};
use crate::doctor::vendor::Vendor;
use crate::probe::{Library, SYSTEM_FOLDER};
use crate::snapshot::{ApiVersion, Icd};
use crate::sys::HAS_ICD_FILES;
use crate::text::quoted;

pub fn absent(facts: &Facts) -> Vec<Finding> {
    let Err(reason) = &facts.loader else { return Vec::new() };
    let verdict = "there is no ICD loader that loads, so no program can reach a driver";
    let finding = Finding::error("no-loader", verdict).evidence([reason]);
    let detour = ["OPENCL_DYLIB_PATH", "LD_LIBRARY_PATH"]
        .into_iter()
        .find(|name| facts.variables.contains_key(name) && facts.system_loader.is_some());
    vec![match detour {
        Some(variable) => finding
            .remedy(format!("The system's loader is sound, but {variable} leads past it."))
            .without(variable),
        None if HAS_ICD_FILES => finding
            .remedy("Install one. On Debian and Ubuntu:")
            .command(format!("{}apt install ocl-icd-libopencl1", facts.system.sudo())),
        None if facts.variables.contains_key("OPENCL_DYLIB_PATH") => finding
            .remedy("OPENCL_DYLIB_PATH leads past the system's loader.")
            .without("OPENCL_DYLIB_PATH"),
        None => finding.remedy(
            "Install the graphics driver from the GPU's vendor, which brings one. If there is a \
             damaged copy beside this program, move it away.",
        ),
    }]
}

pub fn shadowed(facts: &Facts) -> Vec<Finding> {
    let (Ok(own), Some(system)) = (&facts.loader, facts.better_loader()) else { return Vec::new() };
    let (Some(own_path), Some(system_path)) = (&own.path, &system.path) else { return Vec::new() };
    // On boards the library is often the GPU's driver itself, and no ICD file would replace it.
    let alone = || facts.drivers.iter().flat_map(|driver| &driver.alone);
    if gpu_count(&facts.together) > alone().map(gpu_count).sum() {
        return Vec::new();
    }
    let platforms = facts.experiments().flat_map(|experiment| &experiment.snapshot.platforms);
    let newest =
        platforms.filter_map(|p| ApiVersion::parse(p.subject().text(CL_PLATFORM_VERSION)?)).max();
    let alone: usize = alone().map(|experiment| devices(experiment).count()).sum();
    let is_harmful = newest > own.opencl || devices(&facts.together).count() < alone;

    let search = facts.variables.get("LD_LIBRARY_PATH").map(env::split_paths).into_iter().flatten();
    let (holders, mut others): (Vec<_>, Vec<_>) = search.partition(|folder| {
        folder.join(crate::sys::LOADER_NAME).canonicalize().is_ok_and(|file| file == *own_path)
    });
    if holders.is_empty() {
        others.splice(..0, system_path.parent().map(Path::to_owned));
    }
    let describe = |path: &Path, opencl: Option<ApiVersion>| {
        let opencl = opencl.unwrap_or(ApiVersion(1, 0));
        format!("{} has the entry points of OpenCL {opencl}", path.display())
    };
    let severity = if is_harmful { Severity::Error } else { Severity::Warning };
    let verdict = "an older loader, as toolkits bring along, is used in place of the system's";
    let finding = Finding::new("loader-shadowed", severity, verdict)
        .evidence([describe(own_path, own.opencl), describe(system_path, system.opencl)])
        .evidence(newest.map(|version| format!("the newest platform has OpenCL {version}")))
        .remedy("Let the linker find the system's loader first, or remove the toolkit's copy.");
    let search = env::join_paths(&others).ok().filter(|_| !others.is_empty());
    vec![if facts.variables.contains_key("OPENCL_DYLIB_PATH") {
        finding.without("OPENCL_DYLIB_PATH")
    } else {
        finding.with([("LD_LIBRARY_PATH", search)])
    }]
}

/// The system's drivers that the loader is not told of.
fn hidden(facts: &Facts) -> Vec<&Icd> {
    let is_in_force =
        |icd: &&Icd| facts.registrations.icds().any(|other| other.library() == icd.library());
    facts.system_registrations.icds().filter(|icd| !is_in_force(icd)).collect()
}

fn vendors_of<'a>(icds: &'a [&Icd]) -> impl Iterator<Item = Vendor> + 'a {
    icds.iter().filter_map(|icd| Vendor::of_library(&icd.library()))
}

pub fn private(facts: &Facts) -> Vec<Finding> {
    let (hidden, location) = (hidden(facts), facts.registrations.location.display());
    if facts.registrations.variable.is_some() || hidden.is_empty() {
        return Vec::new();
    }
    let verdict = format!("this loader reads {location}, which lacks the system's drivers");
    let finding = Finding::error("private-loader", verdict)
        .evidence(hidden.iter().map(|icd| format!("not seen: {icd}")))
        .remedy(
            "Point it at the system's folder. In conda, the package ocl-icd-system does that too.",
        )
        .explains(vendors_of(&hidden));
    vec![finding.with([("OCL_ICD_VENDORS", Some(SYSTEM_FOLDER))]).only_if_confirmed()]
}

pub fn missing_slash(facts: &Facts) -> Vec<Finding> {
    let location = &facts.registrations.location;
    let verdict = "OCL_ICD_VENDORS lacks the final slash that this loader needs";
    let finding = Finding::error("override-wrong", verdict)
        .evidence([format!("OCL_ICD_VENDORS={} gives none of its drivers", quoted(location))])
        .evidence(["they do load from a folder whose name ends in a slash"])
        .remedy("Add the slash. Other loaders accept it too.")
        .explains(Vendor::ALL);
    Vec::from_iter(
        facts.lacks_slash().then(|| finding.with([("OCL_ICD_VENDORS", Some(location.join("")))])),
    )
}

pub fn wrong_override(facts: &Facts) -> Vec<Finding> {
    let (Some(variable), location) = (facts.registrations.variable, &facts.registrations.location)
    else {
        return Vec::new();
    };
    let hidden = hidden(facts);
    let problem = match facts.registrations.entries.is_empty() || is_no_library(facts) {
        true if location.is_dir() => "a folder without an .icd file",
        true if location.exists() => "a file, and this loader takes only a folder",
        true if location.to_string_lossy().contains(':') => {
            "a list, and the loader takes only one path"
        }
        true => "a path that does not exist",
        false if vendors_of(&hidden).any(|vendor| facts.lacks_gpu_of(vendor)) => {
            "a choice of drivers without the GPU's"
        }
        false if !hidden.is_empty() && has_only_empty_drivers(facts) => {
            "a choice of drivers without a device"
        }
        false => return Vec::new(),
    };
    let harm = if hidden.is_empty() { "leads to no driver" } else { "hides the system's drivers" };
    let finding = Finding::error("override-wrong", format!("{variable} {harm}"))
        .evidence([format!("{variable}={} names {problem}", quoted(location))])
        .evidence(hidden.iter().map(|icd| format!("not seen: {icd}")))
        .remedy("Unset it, or give it one folder of .icd files.")
        .explains(vendors_of(&hidden));
    vec![finding.without(variable)]
}

/// Whether every chosen driver starts but lists no device, and no variable would change that.
fn has_only_empty_drivers(facts: &Facts) -> bool {
    facts.together.snapshot.platform_count > 0
        && facts.drivers.iter().all(|driver| {
            let has_no_cause = driver.checkup.symptom.is_none() && driver.checkup.lacks.is_empty();
            driver.is_empty() && driver.vendor().is_none() && has_no_cause
        })
        && [switches::pocl, mesa::libclc, mesa::switched_off]
            .iter()
            .all(|rule| rule(facts).is_empty())
}

/// ocl-icd takes a value that is no folder for a library's name.
pub fn is_no_library(facts: &Facts) -> bool {
    let is_named = |icd: &Icd| icd.file.is_none() && icd.names(&facts.registrations.location);
    let is_absent = |library: &Library| {
        matches!(library, Library::Unloadable(_)) && !facts.registrations.location.exists()
    };
    facts.drivers.iter().any(|driver| is_named(&driver.icd) && is_absent(&driver.library))
}

pub fn ignored_override(facts: &Facts) -> Vec<Finding> {
    let value = facts.variables.get("OCL_ICD_FILENAMES").filter(|value| !value.is_empty());
    let Some(value) = value.filter(|_| facts.has_ocl_icd()) else { return Vec::new() };
    let is_registered = |library: &Path| {
        let real = library.canonicalize().ok();
        facts.drivers.iter().any(|driver| {
            driver.icd.names(library) || (real.is_some() && driver.path() == real.as_deref())
        })
    };
    let unseen = env::split_paths(value)
        .find(|library| !is_registered(library) && (library.is_relative() || library.exists()));
    let severity = if unseen.is_some() { Severity::Error } else { Severity::Warning };
    let verdict = "this loader, ocl-icd, does not read OCL_ICD_FILENAMES";
    let finding = Finding::new("override-ignored", severity, verdict)
        .evidence(facts.assignment("OCL_ICD_FILENAMES"));
    vec![match unseen {
        Some(library) => finding
            .remedy(
                "Give the library an ICD file. Or use OCL_ICD_VENDORS, which leaves the other drivers out:",
            )
            .explains(Vendor::of_library(&library.to_string_lossy()))
            .with([("OCL_ICD_VENDORS", Some(library))]),
        None => finding
            .remedy("What it names is registered anyway, or is not there.")
            .command(unset("OCL_ICD_FILENAMES")),
    }]
}
