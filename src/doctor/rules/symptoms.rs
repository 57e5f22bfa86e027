//! Drivers that load, but crash, hang or fail, where no change to the environment has helped.

use super::evidence::{self, output_tail, sought, who};
use super::finding::{Finding, Severity};
use super::unregister::{removal, remove};
use super::{amd, lacks, nvidia};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::knowledge::messages::{NO_LINKER, NVIDIA_UNKNOWN_ERROR};
use crate::doctor::knowledge::packages::Software;
use crate::doctor::trials::{Case, Phase, Stage, Symptom, names};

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
            let verdict =
                format!("{} lists a device that once gave a wrong result", who(facts, driver));
            let finding = Finding::error("cannot-compute", verdict)
                .evidence([failure])
                .remedy("The card may be failing. Keep the driver, and test its memory.");
            findings.push(finding.command("clinfo check --test-memory 50%"));
        } else if failure.is_fault() {
            let id = if failure.is_hang() { "driver-hang" } else { "driver-crash" };
            let verdict = format!(
                "{} failed once beside other programs, but not by itself",
                who(facts, driver)
            );
            let finding = Finding::new(id, Severity::Warning, verdict)
                .evidence([format!("it {}", failure.told())]);
            findings.push(finding.remedy("If programs fail now and then, update the driver."));
        }
    }
    findings
}

/// A driver that gives no error, but does not always list its devices.
pub fn unsteady_listings(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (driver, case) in facts.cases().filter(|(_, case)| case.outcome.symptom.is_none()) {
        let Some(better) = &case.inquiry.at_times else { continue };
        let gains = better.gains_over(&case.outcome);
        let devices = names(gains.iter().map(|gain| gain.device));
        let verdict = format!("{} lists {devices} only now and then", who(facts, driver));
        let finding = Finding::error("cannot-list", verdict)
            .evidence(output_tail(&case.outcome.output))
            .evidence(evidence::of_inquiry(facts, &case.inquiry))
            .remedy(READ_LOG);
        findings.push(match driver {
            Some(driver) => finding.about(facts, driver),
            None => finding.explains(facts.missing()),
        });
    }
    findings
}

impl Patient<'_> {
    fn finding(&self) -> Finding {
        let (facts, outcome) = (self.facts, &self.case.outcome);
        let finding = if outcome.printed(NO_LINKER) && cfg!(unix) {
            self.describe("no-linker", "builds kernels, but cannot link them")
                .remedy("It needs ld in PATH. Keep the driver.")
                .install(facts, Software::Linker)
        } else if self.symptom.failure.is_fault() {
            self.of_fault()
        } else {
            self.of_error()
        };
        match self.driver {
            Some(driver) => finding.evidence(evidence::release(driver)).about(facts, driver),
            None => finding.explains(facts.missing()),
        }
    }

    fn of_fault(&self) -> Finding {
        if !self.symptom.failure.is_hang() {
            let what = match self.symptom.phase {
                Phase::Start => "crashes, and brings down every OpenCL program",
                Phase::Exit => "crashes, and brings down programs as they end",
                _ => "crashes, and brings down programs that use it",
            };
            return self.prescribe(self.describe("driver-crash", what), UPDATE);
        }
        let system = &self.facts.system;
        let read_log = format!("{}dmesg | tail -n 50", system.sudo());
        let read_log = cfg!(target_os = "linux").then_some(read_log);
        if !self.case.outcome.is_stuck {
            let finding = self.describe("driver-hang", "does not answer").commands(read_log);
            return self.prescribe(finding, READ_LOG);
        }
        self.describe("driver-hang", "hangs inside the kernel")
            .evidence(["its process is in state D, and cannot be killed"])
            .remedy(if system.confinement.is_container {
                "Only the host can mend that. Have its kernel's log read."
            } else {
                "Read the kernel's log, then reboot."
            })
            .commands(read_log)
    }

    fn of_error(&self) -> Finding {
        let (facts, phase) = (self.facts, self.symptom.phase);
        if self.symptom.is_busy() {
            let (id, what) = match phase {
                Phase::List => {
                    ("cannot-list", "is too busy or short of memory to list its devices")
                }
                _ => ("device-busy", "has a device that is busy or short of memory"),
            };
            return self.describe(id, what).remedy(BUSY);
        }
        if self.has_lost_uvm() {
            let finding =
                self.describe("nvidia-uvm", "lists a GPU, but cannot make a context on it").remedy(
                    "The module nvidia_uvm has most likely failed, as it does after a suspend.",
                );
            return nvidia::reload_uvm(facts, finding);
        }
        let (id, what, advice) = match phase {
            Phase::List => ("cannot-list", "fails to list its devices", READ_LOG),
            Phase::After(Stage::Listed) => {
                ("cannot-build", "lists a device on which no context can be made", READ_LOG)
            }
            Phase::After(Stage::HasContext) => {
                ("cannot-build", "lists a device on which a small kernel cannot be built", UPDATE)
            }
            _ => ("cannot-compute", "lists a device on which a small kernel fails", READ_LOG),
        };
        let finding = self.describe(id, what);
        if self.case.outcome.printed(".bc") {
            return finding.remedy("Keep the driver.").install(facts, Software::Libclc);
        }
        self.prescribe(finding, advice)
    }

    /// A finding without a remedy.
    fn describe(&self, id: &'static str, what: &str) -> Finding {
        Finding::error(id, format!("{} {what}", self.culprit()))
            .evidence(&self.symptom.evidence)
            .evidence(output_tail(&self.case.outcome.output))
            .evidence(sought(&self.case.outcome))
            .evidence(evidence::of_inquiry(self.facts, &self.case.inquiry))
    }

    /// Where no driver can be tried alone, the platform that was being called is the best clue.
    fn culprit(&self) -> String {
        let called = self.case.outcome.faults.first().and_then(|f| f.culprit.platform_name());
        match called {
            Some(platform) if self.driver.is_none() => format!("the driver of '{platform}'"),
            _ => who(self.facts, self.driver),
        }
    }

    fn has_lost_uvm(&self) -> bool {
        let failure = &self.symptom.failure;
        cfg!(unix) && failure.code() == Some(NVIDIA_UNKNOWN_ERROR) && failure.step.creates_context()
    }

    /// `advice` is what to do if the driver lacks nothing.
    fn prescribe(&self, finding: Finding, advice: &str) -> Finding {
        let (facts, outcome) = (self.facts, &self.case.outcome);
        if let Some(remedy) = lacks::remedy(facts, self.driver, outcome) {
            return finding.remedy(remedy).remedy("Keep the driver.");
        }
        if !outcome.sought.is_empty() {
            let lack = lacks::install_library(facts, &outcome.sought);
            return finding.remedy(lack).remedy(format!("If that is not it: {advice}"));
        }
        let finding = match self.driver.and_then(|driver| amd::dropped_chip(facts, driver)) {
            Some(gpu) => amd::point_to_mesa(facts, finding.remedy(amd::DROPPED), gpu),
            None => finding.remedy(advice),
        };
        match self.driver.filter(|driver| self.is_to_blame(driver)) {
            Some(driver) => finding
                .remedy(format!("To do without the driver, {}.", removal(facts, &driver.icd)))
                .command(remove(facts, &driver.icd)),
            None => finding,
        }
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
            && !is_one_of_many
            && !self.facts.registrations.is_of_adapter(&driver.icd)
    }
}
