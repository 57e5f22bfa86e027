//! ICD files, and the libraries that they name.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::confinement::nvidia_library;
use super::finding::{Finding, Severity};
use super::unregister::{remove, rename};
use super::{evidence, lacks};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::knowledge::messages::CANNOT_OPEN;
use crate::doctor::knowledge::vendors::Vendor;
use crate::probe::{Entry, Library};
use crate::snapshot::Icd;
use crate::sys::HAS_ICD_FILES;
use crate::text::quoted;

/// A GPU driver that is broken costs nothing on a machine without such a GPU.
pub fn severity(facts: &Facts, vendor: Option<Vendor>) -> Severity {
    let is_needless =
        vendor.is_some_and(|vendor| facts.system.has_bus && !facts.lacks_gpu_of(vendor));
    if is_needless && facts.together.has_device() { Severity::Warning } else { Severity::Error }
}

/// The command that makes the ICD file name this library.
pub fn register(facts: &Facts, file: &Path, library: impl AsRef<OsStr>) -> String {
    format!("echo {} | {}tee {}", quoted(library), facts.system.sudo(), quoted(file))
}

/// The command that opens the path to everyone, from the first folder that this user cannot enter.
fn make_readable(facts: &Facts, path: &Path) -> String {
    let hidden = path.ancestors().take_while(|folder| !facts.files.exists(folder)).count();
    let mut paths: Vec<String> = path.ancestors().take(hidden + 1).map(quoted).collect();
    paths.reverse();
    format!("{}chmod a+rX {}", facts.system.sudo(), paths.join(" "))
}

pub fn unread_files(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in &facts.registrations.entries {
        match entry {
            Entry::Registered(_) => {}
            Entry::Unreadable(path, error) => findings.push(unreadable(facts, path, error)),
            Entry::Misnamed(icd) => findings.extend(misnamed(facts, icd)),
        }
    }
    findings
}

fn unreadable(facts: &Facts, path: &Path, error: &io::Error) -> Finding {
    if error.kind() == ErrorKind::PermissionDenied {
        let verdict = format!("{} is hidden from this user", path.display());
        return Finding::error("icd-unreadable", verdict)
            .evidence([format!("opening it gives: {error}")])
            .remedy("Make it and the folders above it readable.")
            .command(make_readable(facts, path))
            .explains(facts.missing());
    }
    let is_dangling = error.kind() == ErrorKind::NotFound;
    Finding::error("icd-ignored", format!("the loader skips {}", path.display()))
        .evidence([if is_dangling { "it is a link to nothing".into() } else { error.to_string() }])
        .remedy("Put an ICD file or a link to one in its place, or move it away.")
        .command(remove(facts, &Icd { file: Some(path.into()), contents: Vec::new() }))
}

fn misnamed(facts: &Facts, icd: &Icd) -> Option<Finding> {
    let (file, library) = (icd.file.as_ref()?, icd.library());
    let name = file.file_name()?.to_string_lossy();
    // As in `nvidia.icd.bak`: somebody has switched it off.
    let is_retired = name.contains(".icd");
    let is_spare = is_retired || facts.registrations.icds().any(|other| other.library() == library);
    let gpus = Vendor::of_library(&library).map(|v| facts.missing_of(v)).unwrap_or_default();
    let is_harmless = is_spare && gpus.is_empty() && facts.together.has_device();
    let severity = if is_harmless { Severity::Note } else { Severity::Error };
    let stem = name.split(if is_retired { ".icd" } else { "." }).next()?;
    let finding =
        Finding::new("icd-ignored", severity, format!("the loader skips {}", file.display()))
            .evidence([format!("it names {library}, but its own name does not end in .icd")])
            .remedy("Rename it, if the driver is wanted.")
            .command(rename(facts, file, |suffix| {
                file.with_file_name(format!("{stem}{suffix}.icd"))
            }));
    Some(finding.explains(gpus))
}

pub fn broken_libraries(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    if facts.names_no_library() {
        return findings;
    }
    for driver in facts.drivers.iter().filter(|d| d.platforms().is_empty() && !d.is_cured()) {
        let finding = malformed(facts, driver).or_else(|| unloadable(facts, driver));
        findings.extend(finding.map(|finding| finding.about(facts, driver)));
    }
    findings
}

/// Loaders strip one line feed, and nothing else. ocl-icd stops at the first.
fn malformed(facts: &Facts, driver: &Driver) -> Option<Finding> {
    let (file, contents) = (driver.icd.file.as_ref()?, &driver.icd.contents);
    let is_one_line = facts.loader.as_ref().is_ok_and(|loader| !loader.is_ocl_icd());
    let read = if is_one_line {
        contents.strip_suffix(b"\n").unwrap_or(contents)
    } else {
        contents.split(|&byte| byte == b'\n').next()?
    };
    let text = encoding_rs::UTF_8.decode(contents).0;
    let mut lines = text.split_terminator(['\n', '\r']).map(str::trim);
    let meant = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    if meant.map(str::as_bytes) == Some(read) {
        return None;
    }
    let verdict = format!("{} does not hold one clean line with a library's name", file.display());
    let finding = Finding::new("icd-malformed", severity(facts, driver.vendor()), verdict)
        .evidence([format!("it holds \"{}\"", contents[..contents.len().min(200)].escape_ascii())]);
    Some(match meant.filter(|line| !line.contains(char::is_control)) {
        Some(library) => finding.remedy("Write it again.").command(register(facts, file, library)),
        None => finding
            .remedy("Reinstall the driver, or move the file away.")
            .command(remove(facts, &driver.icd)),
    })
}

fn unloadable(facts: &Facts, driver: &Driver) -> Option<Finding> {
    let (title, name) = (driver.title(), driver.icd.library());
    let severity = severity(facts, driver.vendor());
    match &driver.library {
        Library::Driver(_) | Library::Faulty(_) => None,
        Library::NotDriver => {
            let verdict = format!("{title} names a library that is no driver");
            let finding = Finding::new("not-an-icd", severity, verdict)
                .evidence([format!(
                    "{name} loads, but is a loader itself or offers no clIcdGetPlatformIDsKHR"
                )])
                .remedy("Name the vendor's driver library in its place, or else unregister it.");
            Some(finding.command(remove(facts, &driver.icd)))
        }
        // The linker's message starts with the file that it failed on.
        Library::Unloadable(message)
            if message.starts_with(&format!("{name}{CANNOT_OPEN}: No")) =>
        {
            let verdict = format!("{title} names a library that is not there");
            supply(
                facts,
                Finding::new("library-missing", severity, verdict).evidence([message]),
                driver,
            )
        }
        Library::Unloadable(message) => {
            let verdict = format!("the library of {title} is there, but cannot be loaded");
            let mut finding =
                Finding::new("library-unloadable", severity, verdict).evidence([message]);
            if let Some(case) = &driver.case {
                finding = finding.evidence(evidence::of_inquiry(facts, &case.inquiry));
            }
            Some(mend(facts, finding, driver, message))
        }
    }
}

/// Adds the remedy for a library that is not there. `None` if another finding has the cause.
fn supply(facts: &Facts, finding: Finding, driver: &Driver) -> Option<Finding> {
    if let (Some(stray), Some(file)) = (&driver.stray, &driver.icd.file) {
        let finding = finding.evidence([format!("there is a copy at {}", stray.path.display())]);
        // The trials have tried the search path.
        return Some(if stray.search_path.is_some() {
            finding.remedy("With its folder in LD_LIBRARY_PATH it still gave no device, so look for a second cause.")
        } else {
            finding.remedy("Name that copy.").command(register(facts, file, &stray.path))
        });
    }
    let is_mounted = facts.system.confinement.is_container
        || facts.environment.has("NVIDIA_DRIVER_CAPABILITIES");
    if is_mounted && driver.vendor() == Some(Vendor::Nvidia) {
        // The library comes with the GPU.
        if facts.lacks_gpu_of(Vendor::Nvidia) && facts.system.node("/dev/nvidiactl").is_none() {
            return None;
        }
        return Some(nvidia_library(facts, finding));
    }
    let finding = finding
        .remedy("Name the library by its full path, or add its folder to the linker's configuration and run ldconfig.")
        .remedy("If the driver is gone:");
    Some(finding.command(remove(facts, &driver.icd)))
}

fn mend(facts: &Facts, finding: Finding, driver: &Driver, message: &str) -> Finding {
    let name = driver.icd.library();
    let path = match &driver.stray {
        Some(stray) if !name.contains('/') => &stray.path,
        _ => Path::new(&name),
    };
    if message.starts_with(&format!("{name}{CANNOT_OPEN}: Permission")) {
        finding.remedy("Make it readable.").command(make_readable(facts, path))
    } else if message.contains("ELF") {
        finding
            .remedy("Install a build of the driver for this system's architecture.")
            .command(format!("file -L {}", quoted(path)))
    } else if let Some(remedy) =
        lacks::lift_limits(facts).filter(|_| !message.contains(CANNOT_OPEN))
    {
        finding.remedy(remedy)
    } else {
        finding
            .remedy("Install what the message names, or a build of the driver for this system.")
            .remedy("To see what it needs:")
            .command(format!("ldd {}", quoted(path)))
    }
}

pub fn duplicates(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    // Windows drivers often name their DLL both for the adapter and for old loaders.
    if !HAS_ICD_FILES {
        return findings;
    }
    let (severity, harm) = if facts.has_ocl_icd() {
        (Severity::Warning, "so its devices can be listed twice")
    } else {
        (Severity::Note, "but this loader loads it once")
    };
    for (index, driver) in facts.drivers.iter().enumerate() {
        let (Some(first), Some(path)) = (facts.earlier_with_library(index), driver.path()) else {
            continue;
        };
        let both =
            format!("{} and {} both lead to {}", first.title(), driver.title(), path.display());
        let verdict = format!("one driver is registered twice, {harm}");
        let finding = Finding::new("duplicate", severity, verdict).evidence([both]);
        findings.push(finding.remedy("Move one away.").command(remove(facts, &driver.icd)));
    }
    findings
}
