//! From facts to findings. A rule may look a path up, but starts no driver and changes nothing.
//! docs/troubleshooting.md lists them.

mod drivers;
mod gpus;
mod loader;
mod nodes;
mod registration;
mod switches;

use super::experiments::devices;
use super::facts::Facts;
use super::finding::{Finding, Severity};
use super::vendor::Vendor;
use crate::catalog::CL_DEVICE_AVAILABLE;
use crate::snapshot::Failure;

type Rule = fn(&Facts) -> Vec<Finding>;

const RULES: [Rule; 18] = [
    loader::absent,
    loader::shadowed,
    loader::private,
    loader::missing_slash,
    loader::wrong_override,
    loader::ignored_override,
    registration::unread_files,
    registration::broken_libraries,
    registration::duplicates,
    drivers::faults,
    drivers::clashes,
    drivers::unusable_devices,
    switches::unset_or_wrong,
    nodes::denied,
    nodes::absent,
    gpus::confinement,
    gpus::filters,
    gpus::vendors,
];

pub fn judge(facts: &Facts) -> Vec<Finding> {
    // These two judge only what was seen to happen. The others also judge by what is absent.
    let rules: &[Rule] =
        if facts.is_incomplete { &[loader::absent, drivers::faults] } else { &RULES };
    rules.iter().flat_map(|rule| rule(facts)).collect()
}

/// It names the calls that were pending, but accuses no driver, which may only be slow.
pub fn deadline(facts: &Facts) -> Finding {
    let alone = facts.drivers.iter().filter_map(|d| Some((d.title(), d.alone.as_ref()?)));
    let mut pending = Vec::new();
    for (who, experiment) in alone.chain([("all drivers".into(), &facts.together)]) {
        let is_pending = |failure: &Failure| failure.is_deadline() && failure.is_hang();
        let faults = experiment.snapshot.faults.iter().filter(|fault| is_pending(&fault.failure));
        let at_exit = experiment.observed.exit_failure.iter().filter(|failure| is_pending(failure));
        let lines = faults.map(ToString::to_string).chain(at_exit.map(Failure::told));
        pending.extend(lines.map(|line| format!("with {who}: {line}")));
    }
    Finding::error("deadline", "the deadline passed before everything was examined")
        .evidence(pending)
        .remedy("Allow more time. A driver that hangs is named as soon as --timeout ends its call.")
}

/// Findings for the missing GPUs and empty drivers that no other finding explains.
pub fn unexplained(facts: &Facts, findings: &[Finding]) -> Vec<Finding> {
    let errors = || findings.iter().filter(|finding| finding.severity == Severity::Error);
    let mut unexplained = Vec::new();
    let has_drivers = !facts.registry.entries.is_empty() && !loader::is_no_library(facts);
    for vendor in Vendor::ALL.into_iter().filter(|&vendor| facts.lacks_gpu_of(vendor)) {
        if facts.loader.is_ok() && errors().all(|finding| !finding.vendors.contains(&vendor)) {
            unexplained.push(unserved(facts, vendor));
        }
    }
    for driver in facts.drivers.iter().filter(|driver| driver.is_empty()) {
        let has_finding =
            findings.iter().any(|finding| finding.driver.as_ref() == Some(&driver.icd));
        if !has_finding && !driver.vendor().is_some_and(|vendor| facts.lacks_gpu_of(vendor)) {
            let verdict =
                format!("{} starts, and finds no hardware that it serves", driver.title());
            let note = Finding::new("no-hardware", Severity::Note, verdict);
            let output = drivers::output_tail(driver.alone.as_ref());
            unexplained.push(note.evidence(output).remedy("Nothing needs doing."));
        }
    }

    let is_usable =
        devices(&facts.together).any(|(_, device)| device.number(CL_DEVICE_AVAILABLE) != Some(0));
    let is_explained =
        errors().chain(&unexplained).any(|finding| finding.severity == Severity::Error);
    let lacks_drivers = !has_drivers
        && facts.system_registry.entries.is_empty()
        && errors().all(|finding| ["no-loader", "override-wrong"].contains(&finding.id));
    if !is_usable && (!is_explained || (lacks_drivers && unexplained.is_empty())) {
        unexplained.push(no_device(facts, has_drivers));
    }
    unexplained
}

fn unserved(facts: &Facts, vendor: Vendor) -> Finding {
    let gpus = facts.missing_gpus(vendor);
    let sudo = facts.system.sudo();
    if let Some(driver) = facts.driver_of(vendor) {
        let verdict = format!("{vendor}'s driver does not list this GPU, for no known cause");
        let remedy =
            "Read the kernel's log, and report it with the output of 'clinfo doctor --markdown'.";
        return Finding::error("unexplained", verdict)
            .evidence(gpus)
            .evidence(drivers::output_tail(driver.alone.as_ref()))
            .remedy(remedy)
            .command(format!("{sudo}dmesg | grep -i {}", vendor.kernel_driver()));
    }
    let remedy = match vendor {
        Vendor::Amd => "Install ROCm's OpenCL runtime, or Mesa's. On Debian and Ubuntu:".into(),
        _ => format!("Install {vendor}'s OpenCL driver. On Debian:"),
    };
    let finding = Finding::error("no-driver", format!("no OpenCL driver serves this {vendor} GPU"));
    finding.evidence(gpus).remedy(remedy).command(format!("{sudo}apt install {}", vendor.package()))
}

fn no_device(facts: &Facts, has_drivers: bool) -> Finding {
    if !crate::probe::Registry::IS_IN_FILES {
        return Finding::error("unexplained", "there is no usable device, for no known cause")
            .evidence(["the loader lists no available device"])
            .remedy("Install or update the graphics driver from the GPU's vendor.");
    }
    let verdict = "no installed driver has a usable device, for no known cause";
    let empty = facts.drivers.iter().map(|d| format!("{} lists no available device", d.title()));
    let finding = match has_drivers {
        true => Finding::error("unexplained", verdict).evidence(empty),
        false => Finding::error("no-driver", "no OpenCL driver is registered")
            .evidence([format!("{} has no .icd file", facts.registry.location.display())]),
    };
    finding
        .remedy("Install a driver for your hardware. pocl makes the processor a device. On Debian and Ubuntu:")
        .command(format!("{}apt install --reinstall pocl-opencl-icd", facts.system.sudo()))
}
