//! The DLLs that Windows' registry names.

use std::env;

use super::unregister::{removal, remove, switch};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::probe::Library;
use crate::sys::Dll;

/// Whether the file is in a place where Windows looks. It gives the same error for a missing DLL
/// as for one whose own DLLs are missing.
fn exists(name: &str) -> bool {
    let beside = env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let path = env::var_os("PATH").unwrap_or_default();
    beside.into_iter().chain(env::split_paths(&path)).any(|folder| folder.join(name).is_file())
}

pub fn switched_off(facts: &Facts) -> Vec<Finding> {
    let is_needed =
        facts.loader.is_ok() && facts.registrations.entries.is_empty() && !facts.has_device();
    let severity = if is_needed { Severity::Error } else { Severity::Note };
    let judge = |dll: &Dll| {
        Finding::new("icd-ignored", severity, format!("the loader skips {}", dll.name))
            .evidence([format!("it is {dll}, with a value other than the DWORD 0")])
            .remedy("If the driver is wanted, switch it on as an administrator.")
            .command(switch(dll, true))
    };
    facts
        .registrations
        .dlls
        .iter()
        .filter(|dll| !dll.is_enabled && exists(&dll.name))
        .map(judge)
        .collect()
}

pub fn broken(facts: &Facts) -> Vec<Finding> {
    let judge = |driver: &Driver| {
        let (name, dll) = (driver.icd.library(), facts.registrations.dll(&driver.icd));
        let (id, problem, evidence) = match &driver.library {
            Library::Driver(_) | Library::Faulty(_) => return None,
            Library::NotDriver => {
                ("not-an-icd", "is no driver", "it loads, but offers no clIcdGetPlatformIDsKHR")
            }
            Library::Unloadable(message) if exists(&name) => {
                ("library-unloadable", "is there, but cannot be loaded", message.as_str())
            }
            Library::Unloadable(message) => ("library-missing", "is not there", message.as_str()),
        };
        let is_of_adapter = facts.registrations.is_of_adapter(&driver.icd);
        // Graphics drivers register with their adapter, and older ones leave this entry behind.
        let is_left_over = !is_of_adapter && driver.vendor().is_some() && facts.has_device();
        let severity = if is_left_over { Severity::Warning } else { Severity::Error };
        let finding = Finding::new(id, severity, format!("{name} {problem}"))
            .evidence([evidence])
            .evidence(dll.map(|dll| format!("it is {dll}")))
            .about(&driver.icd);
        Some(if is_of_adapter {
            finding.remedy("Reinstall the graphics driver.")
        } else {
            finding
                .remedy(format!(
                    "Reinstall the driver. If it is no longer wanted, {}.",
                    removal(facts, &driver.icd)
                ))
                .command(remove(facts, &driver.icd))
        })
    };
    facts.drivers.iter().filter_map(judge).collect()
}
