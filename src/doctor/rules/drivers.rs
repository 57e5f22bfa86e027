//! Drivers that load, but crash, hang or fail, and what else may be to blame.

use itertools::join;

use super::switches::cache_complaint;
use super::unregister::{removal, remove};
use crate::doctor::checkup::{Checkup, Stage, Symptom, is_busy};
use crate::doctor::driver::Driver;
use crate::doctor::experiments::devices;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::vendor::Vendor;

/// How much of a driver's output is evidence.
pub const QUOTED_LINES: usize = 5;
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

pub fn output_tail(output: &[String]) -> Vec<String> {
    let said = Vec::from_iter(output.iter().filter(|line| !line.contains("POCL_DEBUG flags")));
    let last = &said[said.len().saturating_sub(QUOTED_LINES)..];
    last.iter().map(|line| format!("it printed: {}", line.trim())).collect()
}

pub fn sought(checkup: &Checkup) -> Vec<String> {
    checkup.sought.iter().map(|name| format!("it looked in vain for {name}")).collect()
}

fn who(driver: Option<&Driver>) -> String {
    driver.map_or("a driver".into(), Driver::title)
}

fn about(finding: Finding, driver: Option<&Driver>) -> Finding {
    match driver {
        Some(driver) => finding.about(&driver.icd),
        None => finding.explains(Vendor::ALL),
    }
}

/// One finding for each layer or preload, however many drivers it breaks.
pub fn additions(facts: &Facts) -> Vec<Finding> {
    let mut cured =
        Vec::from_iter(facts.checkups().filter(|(_, checkup)| !checkup.cure.is_empty()));
    cured.sort_by_key(|(_, checkup)| checkup.cure);
    let judge = |cured: &[(Option<&Driver>, &Checkup)]| {
        let names = cured[0].1.cure;
        let values = names.iter().filter_map(|name| facts.assignment(name));
        let verdict = format!("what {} loads breaks OpenCL", join(names, " or "));
        let mut finding = Finding::error("layer-or-preload", verdict).evidence(values);
        for &(driver, checkup) in cured {
            let harm = checkup
                .symptom
                .as_ref()
                .map_or("has no device".into(), |s| format!("gives {}", s.failure));
            finding = finding.evidence([format!("with it, {} {harm}", who(driver))]);
            finding = finding.evidence(output_tail(driver.map_or(&[], Driver::output)));
        }
        let unset = names.iter().map(|&name| (name, None::<&str>));
        finding
            .explains(Vendor::ALL)
            .remedy("Unset it, or update what it names. Keep the drivers.")
            .with(unset)
            .shown_to_work()
    };
    cured.chunk_by(|a, b| a.1.cure == b.1.cure).map(judge).collect()
}

pub fn faults(facts: &Facts) -> Vec<Finding> {
    let unrepeated = facts.checkups().filter_map(|(driver, checkup)| {
        let failure = checkup.unrepeated.as_ref()?;
        if failure.is_wrong() {
            let verdict = format!("{} lists a device that once gave a wrong result", who(driver));
            let finding = Finding::error("cannot-compute", verdict).evidence([failure]);
            let remedy = "The card may be failing. Keep the driver, and test its memory.";
            return Some(finding.remedy(remedy).command("clinfo check --test-memory 50%".into()));
        }
        let id = if failure.is_hang() { "driver-hang" } else { "driver-crash" };
        let verdict =
            format!("{} failed once beside other programs, but not by itself", who(driver));
        let warning = Finding::new(id, Severity::Warning, verdict)
            .evidence([format!("it {}", failure.told())]);
        Some(warning.remedy("If programs fail now and then, update the driver."))
    });
    symptoms(facts, true).into_iter().chain(unrepeated).collect()
}

pub fn failures(facts: &Facts) -> Vec<Finding> {
    symptoms(facts, false)
}

fn symptoms(facts: &Facts, are_faults: bool) -> Vec<Finding> {
    let judge = |(driver, checkup): (Option<&Driver>, &Checkup)| {
        let symptom = checkup.symptom.as_ref().filter(|s| s.failure.is_fault() == are_faults)?;
        let has_other_rule = !checkup.cure.is_empty() || driver.and_then(cache_complaint).is_some();
        let finding = (!has_other_rule).then(|| diagnose(facts, driver, checkup, symptom))?;
        Some(about(
            finding.evidence(&symptom.evidence).evidence(output_tail(&symptom.output)),
            driver,
        ))
    };
    facts.checkups().filter_map(judge).collect()
}

fn diagnose(
    facts: &Facts,
    driver: Option<&Driver>,
    checkup: &Checkup,
    symptom: &Symptom,
) -> Finding {
    let (failure, sudo) = (&symptom.failure, facts.system.sudo());
    // Where no driver can be tried alone, the platform that was being called is the best clue.
    let called =
        facts.together.snapshot.faults.first().and_then(|fault| fault.culprit.platform_name());
    let culprit = match called.filter(|_| driver.is_none() && facts.environment_for_one().is_none())
    {
        Some(platform) => format!("the driver of '{platform}'"),
        None => who(driver),
    };
    let error = |id, what: &str| Finding::error(id, format!("{culprit} {what}"));
    let printed = |text| symptom.output.iter().any(|line| line.contains(text));
    if printed("linker command failed") && cfg!(unix) {
        return error("no-linker", "builds kernels, but cannot link them")
            .remedy(
                "It needs a working linker, ld, in PATH. Keep the driver. On Debian and Ubuntu:",
            )
            .command(format!("{sudo}apt install binutils gcc"));
    }
    let crash = |whom| {
        (error("driver-crash", &format!("crashes, and brings down {whom}")), "Update the driver.")
    };
    let (mut finding, remedy) = match symptom.stage {
        _ if symptom.is_stuck => (
            error("driver-hang", "hangs inside the kernel")
                .evidence(["its process is in state D, and cannot be killed"]),
            "Read the kernel's log, then reboot.",
        ),
        _ if failure.is_hang() => (error("driver-hang", "does not answer"), READ_LOG),
        Stage::Start => crash("every OpenCL program"),
        Stage::Exit => crash("programs as they end"),
        _ if failure.is_fault() => crash("programs that use it"),
        Stage::List if is_busy(failure) => {
            (error("cannot-list", "is too busy or short of memory to list its devices"), BUSY)
        }
        Stage::List => (error("cannot-list", "fails to list its devices"), READ_LOG),
        _ if is_busy(failure) => {
            (error("device-busy", "has a device that is busy or short of memory"), BUSY)
        }
        Stage::Run => {
            (error("cannot-compute", "lists a device on which a small kernel fails"), READ_LOG)
        }
        _ => (
            error("cannot-build", "lists a device on which a trivial kernel cannot be built"),
            if printed(".bc") {
                "Install the libclc that matches Mesa's LLVM, or change driver."
            } else {
                "Update or change the driver."
            },
        ),
    };
    finding = finding.evidence(sought(checkup));
    if failure.is_hang() && cfg!(target_os = "linux") {
        finding = finding.command(format!("{sudo}dmesg | tail -n 50"));
    }
    if !checkup.lacks.is_empty() {
        return finding.remedy(install(facts, &checkup.lacks));
    } else if !checkup.sought.is_empty() && !failure.is_fault() {
        return finding.remedy(format!("{} Otherwise: {remedy}", install(facts, &checkup.sought)));
    }
    // It may be one bad card's fault, and the driver's other cards would go with it.
    let is_one_of_many = |driver: &Driver| {
        matches!(symptom.stage, Stage::Query | Stage::Build | Stage::Run)
            && driver.alone.iter().flat_map(devices).count() > symptom.evidence.len()
    };
    let driver = driver.filter(|driver| {
        !is_one_of_many(driver) && !facts.registrations.is_of_adapter(&driver.icd)
    });
    match driver.filter(|_| checkup.is_proven && !is_busy(failure)) {
        Some(driver) => finding
            .remedy(format!("{remedy} To do without the driver, {}.", removal(facts, &driver.icd)))
            .command(remove(facts, &driver.icd)),
        None => finding.remedy(remedy),
    }
}

fn install(facts: &Facts, libraries: &[String]) -> String {
    let how = if facts.system.confinement.is_container {
        "Add it to the image, or update the toolkit that mounts the driver."
    } else {
        "Install it, or add its folder to the linker's configuration."
    };
    format!("The driver cannot open {}. {how}", join(libraries, " or "))
}

/// A driver that starts, but has no device for want of a library that it opens itself.
pub fn lacking_libraries(facts: &Facts) -> Vec<Finding> {
    let is_alone = facts.experiments().flat_map(devices).next().is_none();
    let judge = |driver: &Driver| {
        let Checkup { lacks, sought: unfound, .. } = &driver.checkup;
        let libraries = if lacks.is_empty() { unfound } else { lacks };
        let is_needed = match driver.vendor() {
            Some(vendor) => facts.lacks_gpu_of(vendor),
            None => is_alone || !lacks.is_empty(),
        };
        let verdict = format!("{} starts, but lacks a library of its own", driver.title());
        let finding = Finding::error("library-needed", verdict)
            .evidence(output_tail(driver.output()))
            .evidence(sought(&driver.checkup))
            .remedy(install(facts, libraries));
        (is_needed && !libraries.is_empty()).then(|| finding.about(&driver.icd))
    };
    facts.drivers.iter().filter(|driver| driver.is_empty()).filter_map(judge).collect()
}
