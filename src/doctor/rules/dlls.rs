//! The DLLs that Windows' registry names.

use super::finding::{Finding, Severity};
use super::unregister::{removal, remove, switch};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::probe::Library;

pub fn switched_off(facts: &Facts) -> Vec<Finding> {
    let is_needed = facts.loader.is_ok()
        && facts.registrations.entries.is_empty()
        && !facts.together.has_device();
    let severity = if is_needed { Severity::Error } else { Severity::Note };
    let mut findings = Vec::new();
    for dll in &facts.registrations.dlls {
        if !dll.is_enabled && facts.files.exists(dll.name.as_ref()) {
            let verdict = format!("the loader skips {}", dll.name);
            let finding = Finding::new("icd-ignored", severity, verdict)
                .evidence([format!("it is {dll}, with a value other than the DWORD 0")])
                .remedy("If the driver is wanted, switch it on as an administrator.");
            findings.push(finding.command(switch(dll, true)));
        }
    }
    findings
}

pub fn broken(facts: &Facts) -> Vec<Finding> {
    facts.drivers.iter().filter_map(|driver| judge(facts, driver)).collect()
}

fn judge(facts: &Facts, driver: &Driver) -> Option<Finding> {
    let name = driver.icd.library();
    let (id, problem, evidence) = match &driver.library {
        Library::Driver(_) | Library::Faulty(_) => return None,
        Library::NotDriver => {
            ("not-an-icd", "is no driver", "it loads, but offers no clIcdGetPlatformIDsKHR")
        }
        Library::Unloadable(message) if facts.files.exists(name.as_ref()) => {
            ("library-unloadable", "is there, but cannot be loaded", message.as_str())
        }
        Library::Unloadable(message) => ("library-missing", "is not there", message.as_str()),
    };
    let is_of_adapter = facts.registrations.is_of_adapter(&driver.icd);
    // Graphics drivers register with their adapter, and older ones leave this entry behind.
    let is_left_over = !is_of_adapter && driver.vendor().is_some() && facts.together.has_device();
    let severity = if is_left_over { Severity::Warning } else { Severity::Error };
    let finding = Finding::new(id, severity, format!("{name} {problem}"))
        .evidence([evidence])
        .evidence(facts.registrations.dll(&driver.icd).map(|dll| format!("it is {dll}")))
        .about(facts, driver);
    if is_of_adapter {
        return Some(finding.remedy("Reinstall the graphics driver."));
    }
    let removal = removal(facts, &driver.icd);
    let remedy = format!("Reinstall the driver. If it is no longer wanted, {removal}.");
    Some(finding.remedy(remedy).command(remove(facts, &driver.icd)))
}
