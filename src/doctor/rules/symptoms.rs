//! Drivers that load, but crash, hang or fail, where no change to the environment has helped.

use itertools::Itertools;

use super::evidence::{self, output_tail, sought, who};
use super::finding::{Finding, Severity};
use super::switches::cache_complaint;
use super::unregister::{removal, remove};
use super::{amd, nodes, nvidia};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::knowledge::messages::*;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::trials::{Case, Outcome, Phase, Stage, Symptom};

const BUSY: &str = if cfg!(windows) {
    "Look in Task Manager for the program that holds it. Keep the driver."
} else {
    "Look for the program that holds it, with nvidia-smi, rocm-smi or fuser -v on its node, and for limits on memory. Keep the driver."
};
const READ_LOG: &str = if cfg!(windows) {
    "Read the System log in Event Viewer, and update the driver."
} else {
    "Read the kernel's log, and update the driver."
};
const UPDATE: &str = "Update the driver.";

struct Patient<'a> {
    facts: &'a Facts,
    /// `None` for all together.
    driver: Option<&'a Driver>,
    case: &'a Case,
    symptom: &'a Symptom,
}

pub fn all(facts: &Facts) -> Vec<Finding> {
    let mut patients = patients(facts);
    patients.sort_by_key(|patient| !patient.symptom.failure.is_fault());
    patients.iter().map(Patient::finding).collect()
}

/// Only the crashes and hangs.
pub fn faults(facts: &Facts) -> Vec<Finding> {
    let patients = patients(facts);
    patients.iter().filter(|p| p.symptom.failure.is_fault()).map(Patient::finding).collect()
}

fn patients(facts: &Facts) -> Vec<Patient<'_>> {
    let mut patients = Vec::new();
    for (driver, case) in facts.cases() {
        if let Some(symptom) = &case.outcome.symptom
            && case.cure().is_none()
        {
            patients.push(Patient { facts, driver, case, symptom });
        }
    }
    patients
}

/// An error code that does not come again was most likely caused by our other trials.
pub fn unrepeated(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (driver, case) in facts.cases() {
        let Some(failure) = &case.inquiry.unrepeated else { continue };
        if failure.is_wrong() {
            let verdict = format!("{} lists a device that once gave a wrong result", who(driver));
            let finding = Finding::error("cannot-compute", verdict)
                .evidence([failure])
                .remedy("The card may be failing. Keep the driver, and test its memory.");
            findings.push(finding.command("clinfo check --test-memory 50%"));
        } else if failure.is_fault() {
            let id = if failure.is_hang() { "driver-hang" } else { "driver-crash" };
            let verdict =
                format!("{} failed once beside other programs, but not by itself", who(driver));
            let finding = Finding::new(id, Severity::Warning, verdict)
                .evidence([format!("it {}", failure.told())]);
            findings.push(finding.remedy("If programs fail now and then, update the driver."));
        }
    }
    findings
}

impl Patient<'_> {
    fn finding(&self) -> Finding {
        let (facts, outcome) = (self.facts, &self.case.outcome);
        let (id, what, advice) = self.describe();
        let mut finding = Finding::error(id, format!("{} {what}", self.culprit()))
            .evidence(&self.symptom.evidence)
            .evidence(output_tail(&outcome.output))
            .evidence(sought(outcome))
            .evidence(evidence::of_inquiry(facts, &self.case.inquiry));
        if outcome.is_stuck {
            finding = finding.evidence(["its process is in state D, and cannot be killed"]);
        }
        finding = match self.driver {
            Some(driver) => finding.evidence(evidence::release(driver)).about(facts, driver),
            None => finding.explains(facts.missing()),
        };
        if outcome.has_hung() && cfg!(target_os = "linux") {
            finding = finding.command(format!("{}dmesg | tail -n 50", facts.system.sudo()));
        }
        self.prescribe(finding, advice)
    }

    /// Where no driver can be tried alone, the platform that was being called is the best clue.
    fn culprit(&self) -> String {
        let called = self.case.outcome.faults.first().and_then(|f| f.culprit.platform_name());
        match called {
            Some(platform) if self.driver.is_none() => format!("the driver of '{platform}'"),
            _ => who(self.driver),
        }
    }

    /// The id, what the driver does, and what to do if nothing more is known.
    fn describe(&self) -> (&'static str, &'static str, &'static str) {
        let (outcome, symptom) = (&self.case.outcome, self.symptom);
        if outcome.printed(NO_LINKER) && cfg!(unix) {
            return ("no-linker", "builds kernels, but cannot link them", "It needs ld in PATH.");
        }
        if outcome.is_stuck {
            return (
                "driver-hang",
                "hangs inside the kernel",
                "Read the kernel's log, then reboot.",
            );
        }
        if symptom.failure.is_hang() {
            return ("driver-hang", "does not answer", READ_LOG);
        }
        if symptom.failure.is_fault() {
            let what = match symptom.phase {
                Phase::Start => "crashes, and brings down every OpenCL program",
                Phase::Exit => "crashes, and brings down programs as they end",
                _ => "crashes, and brings down programs that use it",
            };
            return ("driver-crash", what, UPDATE);
        }
        match symptom.phase {
            Phase::List if symptom.is_busy() => {
                ("cannot-list", "is too busy or short of memory to list its devices", BUSY)
            }
            Phase::List => ("cannot-list", "fails to list its devices", READ_LOG),
            _ if symptom.is_busy() => {
                ("device-busy", "has a device that is busy or short of memory", BUSY)
            }
            _ if self.has_lost_uvm() => {
                ("nvidia-uvm", "lists a GPU, but cannot make a context on it", "")
            }
            Phase::After(Stage::Listed) => {
                ("cannot-build", "lists a device on which no context can be made", READ_LOG)
            }
            Phase::After(Stage::HasContext) => {
                ("cannot-build", "lists a device on which a small kernel cannot be built", UPDATE)
            }
            _ => ("cannot-compute", "lists a device on which a small kernel fails", READ_LOG),
        }
    }

    fn has_lost_uvm(&self) -> bool {
        let failure = &self.symptom.failure;
        cfg!(unix) && failure.code() == Some(NVIDIA_UNKNOWN_ERROR) && failure.step.creates_context()
    }

    fn prescribe(&self, finding: Finding, advice: &str) -> Finding {
        let (facts, outcome) = (self.facts, &self.case.outcome);
        if finding.id == "no-linker" {
            return finding
                .remedy(advice)
                .remedy("Keep the driver.")
                .install(facts, Software::Linker);
        }
        if finding.id == "nvidia-uvm" {
            let cause = "The module nvidia_uvm has most likely failed, as it does after a suspend.";
            return nvidia::reload_uvm(facts, finding.remedy(cause));
        }
        if self.symptom.is_busy() {
            return finding.remedy(advice);
        }
        if outcome.printed(".bc") && !outcome.has_fault() {
            return finding.remedy("Keep the driver.").install(facts, Software::Libclc);
        }
        if let Some(lack) = self.lack() {
            return finding.remedy(lack).remedy("Keep the driver.");
        }
        if !outcome.sought.is_empty() {
            let lack = install_library(facts, &outcome.sought);
            return finding.remedy(lack).remedy(format!("If that is not it: {advice}"));
        }
        let finding = match self.driver.and_then(|driver| amd::dropped_chip(facts, driver)) {
            Some(gpu) => amd::point_to_mesa(
                facts,
                finding.remedy("ROCm has dropped Polaris and older chips."),
                gpu,
            ),
            None => finding.remedy(advice),
        };
        match self.driver.filter(|driver| self.is_to_blame(driver)) {
            Some(driver) => finding
                .remedy(format!("To do without the driver, {}.", removal(facts, &driver.icd)))
                .command(remove(facts, &driver.icd)),
            None => finding,
        }
    }

    /// The file or permission that it lacks, by its own words or by its nodes.
    fn lack(&self) -> Option<String> {
        let (facts, outcome) = (self.facts, &self.case.outcome);
        let libraries = named_as_missing(outcome);
        if !libraries.is_empty() {
            return Some(install_library(facts, &libraries));
        }
        let said = outcome.output.join("\n").to_lowercase();
        let lack = if NO_PERMISSION.iter().any(|words| said.contains(words)) {
            "It says that it lacks a permission, and may work only for root. Grant what it names."
        } else if NO_FILE.iter().any(|words| said.contains(words)) {
            "It says that a file is missing. Install what it names."
        } else if cache_complaint(self.driver?).is_some() {
            "It cannot write its cache. Give it a folder with room in POCL_CACHE_DIR."
        } else if facts.owed_by(self.driver?).iter().any(|gpu| !nodes::are_open(facts, gpu)) {
            "A node of its GPU is absent or does not open. Mend that first."
        } else {
            return None;
        };
        Some(lack.into())
    }

    fn is_to_blame(&self, driver: &Driver) -> bool {
        let inquiry = &self.case.inquiry;
        let fails_bare = inquiry.bare.as_ref().is_some_and(|bare| bare.fails_alike);
        // It may be one bad card's fault, and the driver's other cards would go with it.
        let failed = self.case.outcome.devices().filter(|device| device.failure.is_some()).count();
        let is_one_of_many = matches!(self.symptom.phase, Phase::Query | Phase::After(_))
            && self.case.outcome.devices().count() > failed.max(1);
        fails_bare
            && inquiry.cure.is_none()
            && !inquiry.is_unsteady
            && !is_one_of_many
            && !self.facts.registrations.is_of_adapter(&driver.icd)
    }
}

/// The libraries for which a driver's output quotes the dynamic linker.
pub fn named_as_missing(outcome: &Outcome) -> Vec<String> {
    let mut names = Vec::new();
    for line in &outcome.output {
        if let Some((before, _)) = line.split_once(CANNOT_OPEN) {
            names.extend(before.rsplit([' ', '\'', '"', '(']).next().map(String::from));
        }
    }
    names.into_iter().unique().collect()
}

fn install_library(facts: &Facts, libraries: &[String]) -> String {
    let how = if facts.system.confinement.is_container {
        "Add it to the image, or update the toolkit that mounts the driver."
    } else {
        "Install it, or add its folder to the linker's configuration."
    };
    format!("The driver cannot open {}. {how}", libraries.join(" or "))
}

/// A driver that starts, but has no device for want of a library that it opens itself.
pub fn lacking_libraries(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (driver, case) in facts.cases() {
        let Some(driver) = driver.filter(|d| d.is_empty() && !d.is_cured()) else { continue };
        let named = named_as_missing(&case.outcome);
        let is_needed = match driver.vendor() {
            Some(vendor) => facts.lacks_gpu_of(vendor),
            None => !facts.knows_device() || !named.is_empty(),
        };
        let libraries = if named.is_empty() { &case.outcome.sought } else { &named };
        if is_needed && !libraries.is_empty() {
            let verdict = format!("{} starts, but lacks a library of its own", driver.title());
            let finding = Finding::error("library-needed", verdict)
                .evidence(output_tail(driver.output()))
                .evidence(sought(&case.outcome))
                .remedy(install_library(facts, libraries));
            findings.push(finding.about(facts, driver));
        }
    }
    findings
}
