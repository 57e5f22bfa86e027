//! A diagnosis for people.

use itertools::Itertools;

use crate::doctor::diagnosis::Diagnosis;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::rules::{Finding, Severity};
use crate::doctor::trials::{Outcome, Platform, names};
use crate::probe::{Library, LoaderInfo};
use crate::sys::HAS_ICD_FILES;
use crate::sys::root::ROOT_VARIABLE;
use crate::text::{counted, printable, quoted};

/// The facts, the findings and a last line.
pub fn text(diagnosis: &Diagnosis) -> String {
    let mut blocks = vec![block(fact_lines(&diagnosis.facts))];
    blocks.extend(diagnosis.findings.iter().map(|finding| block(finding_lines(finding))));
    blocks.push(block(vec![summary(diagnosis)]));
    blocks.join("\n")
}

pub fn summary(diagnosis: &Diagnosis) -> String {
    let facts = &diagnosis.facts;
    let found = match diagnosis.findings.iter().filter(|finding| finding.is_error()).count() {
        0 => "No problem found".into(),
        errors => format!("{} found", counted(errors, "problem")),
    };
    if facts.together.faults.iter().any(|fault| fault.failure.is_deadline()) {
        return format!("{found}. What programs see is not known.");
    }
    let devices = counted(facts.together.devices().count(), "device");
    match facts.program.as_ref().and_then(|program| program.outcome.as_ref().ok()) {
        Some(theirs) => {
            let count = theirs.devices().count();
            format!("{found}. Programs see {devices}, and {count} with this one's libraries.")
        }
        None => format!("{found}. Programs see {devices}."),
    }
}

pub fn block(lines: Vec<String>) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn line(label: &str, text: impl AsRef<str>) -> String {
    format!("{label:<10}{}", text.as_ref())
}

pub fn fact_lines(facts: &Facts) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(root) = &facts.system.made_up_root {
        let root = quoted(root);
        lines
            .push(line("Root", format!("{ROOT_VARIABLE}={root} is read in place of this machine")));
    }
    lines.push(line("Loader", facts.loader.as_ref().map_or("none".into(), loader)));
    if HAS_ICD_FILES {
        lines.push(line("Folder", facts.registrations.location.display().to_string()));
    }
    for (name, value) in facts.environment.shown() {
        lines.push(line("Variable", format!("{name}={}", quoted(value))));
    }
    lines.extend(host_lines(facts));
    for driver in &facts.drivers {
        lines.extend(driver_lines(facts, driver));
    }
    if facts.loader.is_ok() && !facts.can_choose_drivers() {
        lines.push(line("Drivers", listing(&facts.together, &facts.together.platforms)));
    }
    if let Some(program) = &facts.program {
        let seen = match &program.outcome {
            Ok(outcome) => listing(outcome, &outcome.platforms),
            Err(_) => "does not start".into(),
        };
        lines.push(line("Program", format!("{}: {seen}", program.path.display())));
    }
    lines.extend(facts.not_examined().iter().map(|what| line("", format!("not examined: {what}"))));
    lines
}

fn host_lines(facts: &Facts) -> Vec<String> {
    let system = &facts.system;
    let mut lines = Vec::new();
    lines.extend(system.confinement.sandbox.map(|sandbox| line("Inside", sandbox)));
    if system.confinement.is_container {
        lines.push(line("Inside", "a container"));
    }
    if system.confinement.is_job {
        lines.push(line("Inside", "a scheduler's job"));
    }
    if system.is_wsl() {
        lines.push(line("Inside", "WSL"));
    }
    for (gpu, standing) in facts.gpus() {
        let outcome = match facts.is_found(standing) {
            Some(true) => "found",
            Some(false) => "not found",
            None => "not looked for",
        };
        lines.push(line("GPU", format!("{gpu}: {outcome}")));
    }
    if system.has_bus && system.gpus.is_empty() {
        lines.push(line("GPU", "none on the PCI bus"));
    }
    let lacks_gpu = facts.missing().next().is_some() && !facts.is_incomplete;
    for node in system.nodes.iter().filter(|node| node.error.is_some() || lacks_gpu) {
        lines.push(line("Node", node.to_string()));
    }
    lines
}

fn driver_lines(facts: &Facts, driver: &Driver) -> Vec<String> {
    let mut lines = vec![line("Driver", format!("{}: {}", driver.title(), library(driver)))];
    lines.extend(facts.registrations.dll(&driver.icd).map(|dll| line("", dll.to_string())));
    lines.extend(driver.release().map(|release| line("", format!("release {release}"))));
    let can_start = !matches!(driver.library, Library::Unloadable(_) | Library::NotDriver);
    if let Some(alone) = driver.alone()
        && can_start
        && facts.can_choose_drivers()
    {
        let alone = listing(alone, &alone.platforms);
        let together = listing(&facts.together, &driver.together);
        if alone == together {
            lines.push(line("", format!("alone and together: {alone}")));
        } else {
            lines.push(line("", format!("alone: {alone}")));
            lines.push(line("", format!("together: {together}")));
        }
    }
    lines
}

fn loader(loader: &LoaderInfo) -> String {
    let mut text = loader.name.clone().unwrap_or("unnamed".into());
    if let Some(version) = &loader.version {
        text += &format!(" {version}");
    }
    if let Some(opencl) = loader.supported() {
        text += &format!(", OpenCL {opencl}");
    }
    if let Some(path) = &loader.path {
        text += &format!(", {}", path.display());
    }
    text
}

fn library(driver: &Driver) -> String {
    let name = driver.icd.library();
    if driver.is_unopened() {
        return format!("{} had not loaded by the deadline", quoted(name));
    }
    match (driver.path(), driver.load_error()) {
        (Some(path), _) if driver.icd.names(path) => format!("{name} loads"),
        (Some(path), _) => format!("{name} loads from {}", path.display()),
        (None, Some(error)) => format!("{} does not load: {error}", quoted(name)),
        (None, None) => format!("{} is no driver", quoted(name)),
    }
}

/// These of the outcome's platforms, or the fault that left it without any device.
fn listing(outcome: &Outcome, platforms: &[Platform]) -> String {
    if let Some(fault) = outcome.faults.first().filter(|_| !outcome.has_device()) {
        return format!("{} ({})", fault.failure.cause.name(), fault.failure.cause.detail());
    }
    if platforms.is_empty() {
        return "no platform".into();
    }
    platforms
        .iter()
        .map(|platform| format!("{} ({})", platform.name, names(&platform.devices)))
        .join("; ")
}

pub fn finding_lines(finding: &Finding) -> Vec<String> {
    let severity = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let certainty = if finding.confirmed == Some(true) { " (confirmed)" } else { "" };
    let mut lines = vec![format!("{severity}[{}]: {}", finding.id, finding.verdict)];
    lines.extend(finding.evidence.iter().map(|line| format!("  - {line}")));
    lines.push(format!("  Remedy{certainty}: {}", finding.remedy));
    lines.extend(finding.commands.iter().map(|command| format!("    {command}")));
    lines
}
