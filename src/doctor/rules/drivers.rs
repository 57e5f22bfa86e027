//! Drivers that load, but crash, hang, clash or fail.

use super::registration::remove;
use super::switches::cache_complaint;
use crate::doctor::clash::{Clash, stem};
use crate::doctor::driver::Driver;
use crate::doctor::experiments::unbuildable;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, NEW_FOLDER};
use crate::doctor::vendor::Vendor;
use crate::probe::Experiment;
use crate::snapshot::{Cause, Culprit};
use crate::text::joined;

/// How much of a driver's output is evidence.
const QUOTED_LINES: usize = 5;

pub fn output_tail(experiment: Option<&Experiment>) -> Vec<String> {
    quote(experiment.map_or(&[], |experiment| &experiment.observed.output))
}

fn quote(output: &[String]) -> Vec<String> {
    let said = Vec::from_iter(output.iter().filter(|line| !line.contains("POCL_DEBUG flags")));
    let last = &said[said.len().saturating_sub(QUOTED_LINES)..];
    last.iter().map(|line| format!("it printed: {}", line.trim())).collect()
}

/// The experiments to judge: each driver alone, and all together if that alone shows a fault or is
/// the only one. pocl's is left out if its cache folder is bad, which has a rule of its own.
fn experiments(facts: &Facts) -> Vec<(Option<&Driver>, &Experiment)> {
    let alone = facts.drivers.iter().filter_map(|d| Some((Some(d), d.alone.as_ref()?)));
    let mut experiments = Vec::from_iter(alone);
    let is_faulty = |experiment: &Experiment| {
        experiment.snapshot.faults.iter().any(|fault| !fault.failure.is_deadline())
            || experiment.observed.exit_failure.is_some()
    };
    let is_accounted_for = !facts.clashes.is_empty()
        || experiments.iter().any(|(_, experiment)| is_faulty(experiment));
    if experiments.is_empty() || (is_faulty(&facts.together) && !is_accounted_for) {
        experiments.push((None, &facts.together));
    }
    experiments.retain(|(driver, _)| driver.and_then(cache_complaint).is_none());
    experiments
}

fn blame(finding: Finding, remedy: &str, facts: &Facts, driver: Option<&Driver>) -> Finding {
    match driver {
        Some(driver) => finding
            .remedy(format!("{remedy} To do without the driver, unregister it."))
            .command(remove(facts, &driver.icd))
            .about(&driver.icd),
        None => finding.remedy(remedy).explains(Vendor::ALL),
    }
}

fn who(driver: Option<&Driver>) -> String {
    driver.map_or("a driver".into(), Driver::title)
}

pub fn faults(facts: &Facts) -> Vec<Finding> {
    let judge = |(driver, experiment): (Option<&Driver>, &Experiment)| {
        let first = experiment.snapshot.faults.first();
        let failure =
            first.map(|fault| &fault.failure).or(experiment.observed.exit_failure.as_ref());
        let failure = failure.filter(|failure| !failure.is_deadline())?;
        let hang = |how| {
            let finding = Finding::error("driver-hang", format!("{} {how}", who(driver)));
            match cfg!(target_os = "linux") {
                true => finding.command(format!("{}dmesg | tail -n 50", facts.system.sudo())),
                false => finding,
            }
        };
        let crash = |whom| {
            let verdict = format!("{} crashes, and brings down {whom}", who(driver));
            (Finding::error("driver-crash", verdict), "Update the driver.")
        };
        let (finding, remedy) = match (&failure.cause, first.map(|fault| &fault.culprit)) {
            (Cause::TimedOut(_), _) if experiment.observed.is_stuck => (
                hang("hangs inside the kernel")
                    .evidence(["its process is in state D, and cannot be killed"]),
                "Read the kernel's log, then reboot.",
            ),
            (Cause::TimedOut(_), _) => {
                (hang("does not answer"), "Read the kernel's log, and update the driver.")
            }
            (_, None) => crash("programs as they end"),
            (_, Some(Culprit::Loader)) => crash("every OpenCL program"),
            _ => crash("programs that use it"),
        };
        let finding = finding.evidence([format!("it {}", failure.told())]);
        Some(blame(finding.evidence(output_tail(Some(experiment))), remedy, facts, driver))
    };
    experiments(facts).into_iter().filter_map(judge).collect()
}

pub fn clashes(facts: &Facts) -> Vec<Finding> {
    let judge = |clash: &Clash| {
        let victim = &facts.drivers[clash.victim];
        let others = clash.drivers.iter().filter(|&&index| index != clash.victim);
        let others = joined(others.map(|&index| facts.drivers[index].title()), " and ");
        let (title, icd) = (victim.title(), |&index: &usize| &facts.drivers[index].icd);
        let verdict = match &clash.fault {
            Some(_) => format!("{others} and {title} each work alone, but cannot share a process"),
            None => format!("{title} works alone, but loses devices beside {others}"),
        };
        let shadowed = Vec::from_iter(clash.shadowed.iter().take(QUOTED_LINES));
        let finding = Finding::error("driver-clash", verdict)
            .evidence(clash.drivers.iter().map(|index| format!("loaded: {}", icd(index))))
            .evidence(clash.fault.iter().map(|fault| format!("together they {}", fault.told())))
            .evidence(&clash.message)
            .evidence(shadowed.iter().map(|(own, copy)| {
                format!("alone it has {}, but {} is loaded first", own.display(), copy.display())
            }))
            .evidence(quote(&clash.output))
            .evidence(clash.likewise.iter().map(|i| format!("the same happens beside {}", icd(i))));
        let newer_runtime =
            shadowed.iter().find(|(own, _)| clash.message.is_some() && stem(own) == "libstdc++");
        if let Some((own, _)) = newer_runtime {
            let remedy =
                "Load the newer libstdc++ first, or choose one driver with OCL_ICD_VENDORS.";
            return finding.remedy(remedy).with([("LD_PRELOAD", Some(own))]);
        }
        let finding = finding.remedy("Give each program one of them.");
        match victim.icd.file.as_ref().filter(|_| facts.has_ocl_icd()) {
            Some(file) => finding.with([("OCL_ICD_VENDORS", Some(file))]),
            None => finding.with([
                ("OCL_ICD_VENDORS", Some(NEW_FOLDER)),
                ("OCL_ICD_FILENAMES", Some(&victim.icd.library())),
            ]),
        }
    };
    facts.clashes.iter().map(judge).collect()
}

pub fn unusable_devices(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (driver, experiment) in experiments(facts) {
        let mut add = |id, what: &str, evidence: Vec<String>, remedy| {
            if !evidence.is_empty() {
                let finding = Finding::error(id, format!("{} {what}", who(driver)));
                let finding = finding.evidence(evidence).evidence(output_tail(Some(experiment)));
                findings.push(blame(finding, remedy, facts, driver));
            }
        };
        let errors = experiment.snapshot.platforms.iter().filter_map(|p| p.online.as_ref().err());
        let errors = errors.filter(|failure| failure.code().is_some()).map(ToString::to_string);
        let remedy = "Read the kernel's log, and update the driver.";
        add("cannot-list", "fails to list its devices", errors.collect(), remedy);
        let remedy = match experiment.observed.output.iter().any(|line| line.contains(".bc")) {
            true => "Install the libclc that matches Mesa's LLVM, or change driver.",
            false => "Update or change the driver, or free the device if another program holds it.",
        };
        let what = "lists a device on which a trivial kernel cannot be built";
        add("cannot-build", what, unbuildable(experiment), remedy);
    }
    findings
}
