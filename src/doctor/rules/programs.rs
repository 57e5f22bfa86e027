//! Devices that we have, and that another program loses to a library of its own.

use itertools::Itertools;

use super::evidence::output_tail;
use super::finding::{Finding, Severity};
use crate::doctor::facts::Facts;
use crate::doctor::host::libraries::stem;
use crate::doctor::trials::program::Harm;
use crate::sys::LOADER_NAME;

const ID: &str = "program-library";

/// The one of `--program`.
pub fn named(facts: &Facts) -> Vec<Finding> {
    let Some(program) = &facts.program else { return Vec::new() };
    let path = program.path.display();
    if let Err(reason) = &program.outcome {
        let finding = Finding::error(ID, format!("{path} cannot start in this environment"))
            .evidence([reason])
            .remedy("Install what it lacks. If a script starts it, run this with the variables that the script sets.");
        return vec![finding];
    }
    let mut findings = Vec::new();
    for harm in &program.harms {
        let libraries = harm.libraries.iter().map(|library| library.display()).join(" and ");
        let verdict = if harm.victims.is_empty() {
            format!("{path} loads {libraries}, with which a driver fails")
        } else {
            format!("{path} loads {libraries}, and so loses {}", victims(harm))
        };
        findings.push(explain(Finding::error(ID, verdict), facts, harm));
    }
    if program.is_unexplained {
        let verdict =
            format!("the drivers did worse with the libraries of {path}, but not every time");
        findings.push(
            Finding::new("unexplained", Severity::Warning, verdict).remedy("Run this again."),
        );
    }
    findings
}

pub fn cxx(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for driver in &facts.drivers {
        // Where that costs every program the device, the clash is the finding.
        let is_told = facts.clashes.iter().any(|clash| clash.victim == driver.icd);
        if let Some(harm) = driver.beside_cxx.as_ref().filter(|_| !is_told) {
            let verdict = format!(
                "{} fails once the system's libstdc++ is loaded, so C++ programs lose {}",
                driver.title(),
                victims(harm)
            );
            findings.push(explain(Finding::new(ID, Severity::Warning, verdict), facts, harm));
        }
    }
    findings
}

fn victims(harm: &Harm) -> String {
    harm.victims.iter().unique().join(" and ")
}

fn explain(finding: Finding, facts: &Facts, harm: &Harm) -> Finding {
    let finding = finding
        .evidence(&harm.message)
        .evidence(harm.outcome.symptom.iter().flat_map(|symptom| &symptom.evidence))
        .evidence(output_tail(&harm.outcome.output))
        .evidence(
            harm.copies.iter().map(|copy| format!("the drivers work with {}", copy.display())),
        );
    let is_loader = harm.libraries.iter().all(|library| stem(library) == stem(LOADER_NAME));
    match &harm.cure {
        Some(changes) => finding
            .remedy("Have the program load that copy in place of the other.")
            .remedy("Set this only for the program that needs it.")
            .cured_by(facts, changes),
        None if is_loader => finding.remedy("Have the program use the system's loader."),
        None => finding.remedy(
            "Use a build of the program without that library, or a build of the driver that fits it.",
        ),
    }
}
