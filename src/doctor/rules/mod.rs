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

type Rule = fn(&Facts) -> Vec<Finding>;

const RULES: [Rule; 17] = [
    loader::absent,
    loader::shadowed,
    loader::private,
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
    RULES.iter().flat_map(|rule| rule(facts)).collect()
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
            unexplained.push(
                note.evidence(drivers::output_tail(driver.alone.as_ref()))
                    .remedy("Nothing needs doing."),
            );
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
    match facts.driver_of(vendor) {
        Some(driver) => Finding::error(
            "unexplained",
            format!("{vendor}'s driver does not list this GPU, for no known cause"),
        )
        .evidence(gpus)
        .evidence(drivers::output_tail(driver.alone.as_ref()))
        .remedy(
            "Read the kernel's log, and report it with the output of 'clinfo doctor --markdown'.",
        )
        .command(format!(
            "{}dmesg | grep -i {}",
            facts.system.sudo(),
            vendor.kernel_driver()
        )),
        None => Finding::error("no-driver", format!("no OpenCL driver serves this {vendor} GPU"))
            .evidence(gpus)
            .remedy(match vendor {
                Vendor::Amd => {
                    "Install ROCm's OpenCL runtime, or Mesa's. On Debian and Ubuntu:".into()
                }
                _ => format!("Install {vendor}'s OpenCL driver. On Debian:"),
            })
            .command(format!("{}apt install {}", facts.system.sudo(), vendor.package())),
    }
}

fn no_device(facts: &Facts, has_drivers: bool) -> Finding {
    if !crate::probe::Registry::IS_IN_FILES {
        return Finding::error("unexplained", "there is no usable device, for no known cause")
            .evidence(["the loader lists no available device"])
            .remedy("Install or update the graphics driver from the GPU's vendor.");
    }
    let finding = match has_drivers {
        true => Finding::error(
            "unexplained",
            "no installed driver has a usable device, for no known cause",
        )
        .evidence(
            facts
                .drivers
                .iter()
                .map(|driver| format!("{} lists no available device", driver.title())),
        ),
        false => Finding::error("no-driver", "no OpenCL driver is registered")
            .evidence([format!("{} has no .icd file", facts.registry.location.display())]),
    };
    finding
        .remedy("Install a driver for your hardware. pocl makes the processor a device. On Debian and Ubuntu:")
        .command(format!("{}apt install --reinstall pocl-opencl-icd", facts.system.sudo()))
}
