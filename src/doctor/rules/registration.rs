//! ICD files, and the libraries that they name.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::confinement::nvidia_library;
use super::loader::is_no_library;
use super::unregister::{remove, rename};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::libraries::CANNOT_OPEN;
use crate::doctor::vendor::Vendor;
use crate::probe::{Entry, Library};
use crate::snapshot::Icd;
use crate::sys::HAS_ICD_FILES;
use crate::text::quoted;

/// A GPU driver that is broken costs nothing on a machine without such a GPU.
fn severity(facts: &Facts, vendor: Option<Vendor>) -> Severity {
    let is_needless =
        vendor.is_some_and(|vendor| facts.system.has_bus && !facts.lacks_gpu_of(vendor));
    if is_needless && facts.has_device() { Severity::Warning } else { Severity::Error }
}

/// The command that makes the ICD file name this library.
pub fn register(facts: &Facts, file: &Path, library: impl AsRef<std::ffi::OsStr>) -> String {
    format!("echo {} | {}tee {}", quoted(library), facts.system.sudo(), quoted(file))
}

/// The command that opens the path to everyone, from the first folder that this user cannot enter.
fn make_readable(facts: &Facts, path: &Path) -> String {
    let hidden = path.ancestors().take_while(|folder| !folder.exists()).count();
    let mut paths = Vec::from_iter(path.ancestors().take(hidden + 1).map(quoted));
    paths.reverse();
    format!("{}chmod a+rX {}", facts.system.sudo(), paths.join(" "))
}

pub fn unread_files(facts: &Facts) -> Vec<Finding> {
    let judge = |entry: &Entry| match entry {
        Entry::Registered(_) => None,
        Entry::Unreadable(path, error) => Some(unreadable(facts, path, error)),
        Entry::Misnamed(icd) => misnamed(facts, icd),
    };
    facts.registrations.entries.iter().filter_map(judge).collect()
}

fn unreadable(facts: &Facts, path: &Path, error: &io::Error) -> Finding {
    if error.kind() == ErrorKind::PermissionDenied {
        let verdict = format!("{} is hidden from this user", path.display());
        return Finding::error("icd-unreadable", verdict)
            .evidence([format!("opening it gives: {error}")])
            .remedy("Make it and the folders above it readable.")
            .command(make_readable(facts, path))
            .explains(Vendor::ALL);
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
    let is_needed = Vendor::of_library(&library).is_some_and(|vendor| facts.lacks_gpu_of(vendor));
    let is_harmless = is_spare && !is_needed && facts.has_device();
    let severity = if is_harmless { Severity::Note } else { Severity::Error };
    let stem = name.split(if is_retired { ".icd" } else { "." }).next()?;
    let finding =
        Finding::new("icd-ignored", severity, format!("the loader skips {}", file.display()))
            .evidence([format!("it names {library}, but its own name does not end in .icd")])
            .remedy("Rename it, if the driver is wanted.")
            .command(rename(facts, file, |suffix| {
                file.with_file_name(format!("{stem}{suffix}.icd"))
            }));
    Some(finding.about(icd))
}

pub fn broken_libraries(facts: &Facts) -> Vec<Finding> {
    let drivers =
        facts.drivers.iter().filter(|d| !is_no_library(facts) && d.checkup.cure.is_empty());
    let broken =
        drivers.filter(|d| d.alone.as_ref().is_none_or(|a| a.snapshot.platform_count == 0));
    let judge = |driver| malformed(facts, driver).or_else(|| unloadable(facts, driver));
    broken.filter_map(|driver| Some(judge(driver)?.about(&driver.icd))).collect()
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
    let finding = |id, verdict: String| Finding::new(id, severity(facts, driver.vendor()), verdict);
    Some(match &driver.library {
        Library::Driver(_) | Library::Faulty(_) => return None,
        Library::NotDriver => {
            finding("not-an-icd", format!("{title} names a library that is no driver"))
                .evidence([format!(
                    "{name} loads, but is a loader itself or offers no clIcdGetPlatformIDsKHR"
                )])
                .remedy("Name the vendor's driver library in its place, or else unregister it.")
                .command(remove(facts, &driver.icd))
        }
        // The linker's message starts with the file that it failed on.
        Library::Unloadable(message)
            if message.starts_with(&format!("{name}{CANNOT_OPEN}: No")) =>
        {
            let verdict = format!("{title} names a library that is not there");
            let finding = finding("library-missing", verdict).evidence([message]);
            let is_mounted = facts.system.confinement.is_container
                || facts.variables.contains_key("NVIDIA_DRIVER_CAPABILITIES");
            match is_mounted && driver.vendor() == Some(Vendor::Nvidia) && driver.copy.is_none() {
                // The library comes with the GPU, whose absence has a finding of its own.
                true if facts.lacks_gpu_of(Vendor::Nvidia)
                    && facts.system.node("/dev/nvidiactl").is_none() =>
                {
                    return None;
                }
                true => nvidia_library(facts, finding),
                false => remedy_absence(finding, facts, driver),
            }
        }
        Library::Unloadable(message) => {
            let verdict = format!("the library of {title} is there, but cannot be loaded");
            let finding = finding("library-unloadable", verdict).evidence([message]);
            remedy_load_error(finding, message, facts, driver)
        }
    })
}

fn remedy_absence(finding: Finding, facts: &Facts, driver: &Driver) -> Finding {
    const ADVICE: &str = "Name the library by its full path, or add its folder to the \
                          linker's configuration and run ldconfig. If the driver is gone:";
    match driver.copy.as_ref().zip(driver.icd.file.as_ref()) {
        Some((copy, file)) => finding
            .evidence([format!("there is a copy at {}", copy.display())])
            .remedy("Name that copy.")
            .command(register(facts, file, copy)),
        None => finding.remedy(ADVICE).command(remove(facts, &driver.icd)),
    }
}

fn remedy_load_error(finding: Finding, message: &str, facts: &Facts, driver: &Driver) -> Finding {
    let name = driver.icd.library();
    let path = driver.copy.as_deref().filter(|_| !name.contains('/')).unwrap_or(name.as_ref());
    if driver.is_shadowed {
        finding
            .remedy("LD_LIBRARY_PATH gives it a library that does not fit.")
            .without("LD_LIBRARY_PATH")
    } else if message.starts_with(&format!("{name}{CANNOT_OPEN}: Permission")) {
        finding.remedy("Make it readable.").command(make_readable(facts, path))
    } else if message.contains("ELF") {
        finding
            .remedy("Install a build of the driver for this system's architecture.")
            .command(format!("file -L {}", quoted(path)))
    } else {
        let remedy = "Install what the message names, or a build of the driver for this system. \
                      To see what it needs:";
        finding.remedy(remedy).command(format!("ldd {}", quoted(path)))
    }
}

pub fn duplicates(facts: &Facts) -> Vec<Finding> {
    let duplicate = |(index, driver): (usize, &Driver)| {
        // Windows drivers often name their DLL both for the adapter and for old loaders.
        let path = driver.path().filter(|_| HAS_ICD_FILES)?;
        let first = facts.drivers[..index].iter().find(|other| other.path() == Some(path))?;
        let both =
            format!("{} and {} both lead to {}", first.title(), driver.title(), path.display());
        let (severity, harm) = if facts.has_ocl_icd() {
            (Severity::Warning, "so its devices can be listed twice")
        } else {
            (Severity::Note, "but this loader loads it once")
        };
        let verdict = format!("one driver is registered twice, {harm}");
        let finding = Finding::new("duplicate", severity, verdict).evidence([both]);
        Some(finding.remedy("Move one away.").command(remove(facts, &driver.icd)))
    };
    facts.drivers.iter().enumerate().filter_map(duplicate).collect()
}
