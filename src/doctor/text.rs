//! A diagnosis for people.

use itertools::join;

use super::Diagnosis;
use super::confinement::Confinement;
use super::driver::Driver;
use super::experiments::{PlatformSummary, devices, platforms};
use super::facts::Facts;
use super::finding::{Finding, Severity};
use crate::probe::{Experiment, Library, LoaderInfo};
use crate::sys::HAS_ICD_FILES;
use crate::text::{counted, printable, quoted};

impl Diagnosis {
    /// The facts, the findings and a last line.
    pub fn to_text(&self) -> String {
        let findings = self.findings.iter().map(|finding| block(finding_lines(finding)));
        let blocks = [block(fact_lines(&self.facts))].into_iter().chain(findings);
        join(blocks.chain([self.summary() + "\n"]), "\n")
    }

    pub(super) fn summary(&self) -> String {
        let errors =
            self.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let devices = counted(devices(&self.facts.together).count(), "device");
        let is_unknown =
            self.facts.together.snapshot.faults.iter().any(|f| f.failure.is_deadline());
        match errors {
            _ if is_unknown => {
                format!("{} found. What programs see is not known.", counted(errors, "problem"))
            }
            0 => format!("No problem found. Programs see {devices}."),
            _ => format!("{} found. Programs see {devices}.", counted(errors, "problem")),
        }
    }
}

pub fn block(lines: Vec<String>) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn fact_lines(facts: &Facts) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.push(format!("{label:<10}{text}"));
    add("Loader", facts.loader.as_ref().map_or("none".into(), loader));
    if HAS_ICD_FILES {
        add("Folder", facts.registrations.location.display().to_string());
    }
    for (name, value) in &facts.variables {
        add("Variable", format!("{name}={}", quoted(value)));
    }
    let system = &facts.system;
    let lacks_gpu = facts.missing().next().is_some() && !facts.is_incomplete;
    let Confinement { is_container, sandbox, is_job } = system.confinement;
    let others =
        [(is_container, "a container"), (is_job, "a scheduler's job"), (system.is_wsl(), "WSL")];
    let others = others.into_iter().filter_map(|(is_inside, name)| is_inside.then_some(name));
    sandbox.into_iter().chain(others).for_each(|name| add("Inside", name.into()));
    for (gpu, standing) in facts.gpus() {
        let outcome = match facts.is_found(standing) {
            Some(true) => "found",
            Some(false) => "not found",
            None => "not looked for",
        };
        add("GPU", format!("{gpu}: {outcome}"));
    }
    if system.has_bus && system.gpus.is_empty() {
        add("GPU", "none on the PCI bus".into());
    }
    for node in system.nodes.iter().filter(|node| node.error.is_some() || lacks_gpu) {
        add("Node", node.to_string());
    }
    for driver in &facts.drivers {
        add("Driver", format!("{}: {}", driver.title(), library(driver)));
        facts.registrations.dll(&driver.icd).inspect(|dll| add("", dll.to_string()));
        let can_start = !matches!(driver.library, Library::Unloadable(_) | Library::NotDriver);
        let Some(alone) = driver.alone.as_ref().filter(|_| can_start) else { continue };
        let (alone, together) =
            (outcome(alone, &platforms(alone)), outcome(&facts.together, &driver.together));
        if alone == together {
            add("", format!("alone and together: {alone}"));
        } else {
            add("", format!("alone: {alone}"));
            add("", format!("together: {together}"));
        }
    }
    if facts.loader.is_ok() && facts.environment_for_one().is_none() {
        add("Drivers", outcome(&facts.together, &platforms(&facts.together)));
    }
    facts.not_examined().into_iter().for_each(|what| add("", format!("not examined: {what}")));
    lines
}

fn loader(loader: &LoaderInfo) -> String {
    let name = loader.name.as_deref().unwrap_or("unnamed");
    let name = join([name].into_iter().chain(loader.version.as_deref()), " ");
    let opencl = loader.supported().map(|version| format!("OpenCL {version}"));
    let path = loader.path.as_ref().map(|path| path.display().to_string());
    join([Some(name), opencl, path].into_iter().flatten(), ", ")
}

fn library(driver: &Driver) -> String {
    match (&driver.library, driver.load_error()) {
        (Library::Driver(path), _) if driver.icd.names(path) => {
            format!("{} loads", path.display())
        }
        (Library::Driver(path), _) => {
            format!("{} loads from {}", driver.icd.library(), path.display())
        }
        _ if driver.is_unopened() => {
            format!("{} had not loaded by the deadline", quoted(driver.icd.library()))
        }
        (_, Some(error)) => format!("{} does not load: {error}", quoted(driver.icd.library())),
        _ => format!("{} is no driver", quoted(driver.icd.library())),
    }
}

fn outcome(experiment: &Experiment, listed: &[PlatformSummary]) -> String {
    let platform = |platform: &PlatformSummary| {
        let alike = platform.devices.chunk_by(PartialEq::eq).map(|names| match names.len() {
            1 => names[0].clone(),
            count => format!("{count} x {}", names[0]),
        });
        let devices =
            if platform.devices.is_empty() { "no device".into() } else { join(alike, ", ") };
        format!("{} ({devices})", platform.name)
    };
    match (listed, experiment.snapshot.faults.first()) {
        (_, Some(fault)) if devices(experiment).next().is_none() => {
            format!("{} ({})", fault.failure.cause.name(), fault.failure.cause.detail())
        }
        ([], _) => "no platform".into(),
        _ => join(listed.iter().map(platform), "; "),
    }
}

pub fn finding_lines(finding: &Finding) -> Vec<String> {
    let severity = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let certainty = match finding.confirmed {
        Some(true) => " (confirmed)",
        Some(false) if finding.severity == Severity::Error => {
            " (likely, though not enough by itself in a trial)"
        }
        Some(false) => " (it brought no device in a trial)",
        None => "",
    };
    let mut lines = vec![format!("{severity}[{}]: {}", finding.id, finding.verdict)];
    lines.extend(finding.evidence.iter().map(|line| format!("  - {line}")));
    lines.push(format!("  Remedy{certainty}: {}", finding.remedy));
    lines.extend(finding.commands.iter().map(|command| format!("    {command}")));
    lines
}
