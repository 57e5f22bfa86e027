//! The missing GPUs and empty drivers that nothing else has explained.

use itertools::Itertools;

use super::boards::makers_driver;
use super::confinement::nvidia_library;
use super::evidence::{self, output_tail, ruled_out, sought};
use super::finding::Finding;
use super::install::{self, Choice};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::vendors::Vendor;
use crate::sys::{HAS_ICD_FILES, VENDORS_KEY};
use crate::text::quoted;

const BUG_REPORT: &str = "clinfo doctor --markdown > bug-report.md";

pub fn unexplained(facts: &Facts, findings: &[Finding]) -> Vec<Finding> {
    let errors: Vec<&Finding> = findings.iter().filter(|finding| finding.is_error()).collect();
    let mut open: Vec<&Gpu> = facts.missing().collect();
    open.retain(|gpu| errors.iter().all(|error| !error.gpus.contains(&gpu.address)));
    // On a phone, the GPU's driver is the loader too.
    if facts.loader.is_err() && facts.system.phone_driver.is_none() {
        open.clear();
    }
    let (unserved, served): (Vec<&Gpu>, _) = open.into_iter().partition(|g| lacks_driver(facts, g));
    let mut more = Vec::new();
    for alike in unserved.chunk_by(|a, b| a.vendor == b.vendor && a.support() == b.support()) {
        more.push(no_driver(facts, alike));
    }

    let is_usable = facts.together.devices().any(|device| device.is_available);
    let has_drivers = !facts.registrations.entries.is_empty() && !facts.names_no_library();
    // Elsewhere the loader comes with the driver, so one remedy does for both.
    let lacks_drivers = HAS_ICD_FILES
        && !has_drivers
        && facts.system_registrations.entries.is_empty()
        && errors.iter().all(|finding| ["no-loader", "override-wrong"].contains(&finding.id));
    if more.is_empty() && (errors.is_empty() || lacks_drivers) {
        if !served.is_empty() {
            return vec![unlisted(facts, &served)];
        } else if !is_usable {
            return vec![if has_drivers { no_device(facts) } else { none_registered(facts) }];
        }
    }
    for driver in facts.drivers.iter().filter(|driver| is_idle(facts, driver, findings)) {
        let verdict = format!("{} starts, and finds no hardware that it serves", driver.title());
        let note = Finding::note("no-hardware", verdict).evidence(output_tail(driver.output()));
        more.push(note.remedy("Nothing needs doing."));
    }
    more
}

fn is_idle(facts: &Facts, driver: &Driver, findings: &[Finding]) -> bool {
    let may_serve = facts.missing().any(|gpu| driver.is_for(gpu) == Some(true));
    driver.is_empty()
        && !driver.is_cured()
        && !may_serve
        && findings.iter().all(|finding| finding.driver.as_ref() != Some(&driver.icd))
}

/// Whether no driver is there for it, or only rusticl while another could be had.
fn lacks_driver(facts: &Facts, gpu: &Gpu) -> bool {
    match facts.driver_for(gpu) {
        Some(driver) => driver.is_rusticl() && !choices(facts, gpu).is_empty(),
        None => true,
    }
}

/// What is not installed yet, and could serve it.
fn choices(facts: &Facts, gpu: &Gpu) -> Vec<Choice> {
    let mut choices = install::drivers_for(facts, gpu);
    choices.retain(|choice| choice.software != Software::Rusticl || facts.rusticl().is_none());
    choices
}

fn no_driver(facts: &Facts, gpus: &[&Gpu]) -> Finding {
    let first = gpus[0];
    let vendor = first.vendor.unwrap_or(Vendor::Board);
    let verdict = format!("no OpenCL driver serves this {vendor} GPU");
    let mut finding = Finding::error("no-driver", verdict).evidence(gpus);
    if let Some(rusticl) = facts.driver_for(first) {
        finding = finding.evidence([format!("{} does not list it", rusticl.title())]);
    }
    let choices = choices(facts, first);
    if first.driver() == "nvidia" && facts.system.confinement.is_container {
        nvidia_library(facts, finding)
    } else if choices.is_empty() {
        makers_driver(facts, finding, first)
    } else {
        finding.install_any(facts, &choices)
    }
}

fn unlisted(facts: &Facts, gpus: &[&Gpu]) -> Finding {
    let drivers = gpus.iter().filter_map(|gpu| facts.driver_for(gpu));
    let drivers: Vec<&Driver> = drivers.unique_by(|driver| driver.title()).collect();
    let titles = drivers.iter().map(|driver| driver.title()).join(" and ");
    let nodes = gpus.iter().filter_map(|gpu| facts.system.node_of(gpu));
    let bound = gpus.iter().map(|gpu| gpu.driver()).unique().join("|");
    Finding::error("unexplained", format!("{titles} does not list this GPU, for no known cause"))
        .evidence(gpus)
        .evidence(nodes.filter(|node| node.error.is_some()))
        .evidence(drivers.iter().flat_map(|driver| what_was_tried(facts, driver)))
        .remedy("Read the kernel's log. Attach it and the report to a bug report for the driver.")
        .command(format!("{}dmesg | grep -iE {}", facts.system.sudo(), quoted(bound)))
        .command(BUG_REPORT)
}

fn what_was_tried(facts: &Facts, driver: &Driver) -> Vec<String> {
    let mut lines = output_tail(driver.output());
    lines.extend(evidence::release(driver));
    if let Some(case) = &driver.case {
        lines.extend(sought(&case.outcome));
        lines.extend(evidence::of_inquiry(facts, &case.inquiry));
    }
    lines.extend(ruled_out(facts, Some(driver)).or_else(|| ruled_out(facts, None)));
    lines
}

const FOR_PROCESSOR: &str = "A GPU needs its own driver, and pocl makes the processor a device.";
const FROM_VENDOR: &str = "Install or update the graphics driver from the GPU's vendor.";

fn none_registered(facts: &Facts) -> Finding {
    let finding = Finding::error("no-driver", "no OpenCL driver is registered");
    if cfg!(windows) {
        return finding
            .evidence([format!("no display adapter names a DLL, and nor does {VENDORS_KEY}")])
            .remedy(FROM_VENDOR);
    }
    if !HAS_ICD_FILES {
        return no_device(facts);
    }
    let finding =
        finding.evidence([format!("{} has no .icd file", facts.registrations.location.display())]);
    if facts.system.phone_driver.is_some() {
        return makers_driver(facts, finding, &Gpu::default());
    }
    with_pocl(facts, finding.remedy(FOR_PROCESSOR))
}

fn with_pocl(facts: &Facts, finding: Finding) -> Finding {
    let has_pocl = facts.drivers.iter().any(|driver| driver.mentions("pocl"));
    if has_pocl { finding } else { finding.install(facts, Software::Pocl) }
}

fn no_device(facts: &Facts) -> Finding {
    if !HAS_ICD_FILES {
        return Finding::error("unexplained", "there is no usable device, for no known cause")
            .evidence(["the loader lists no available device"])
            .evidence(ruled_out(facts, None))
            .remedy(FROM_VENDOR)
            .remedy("For a bug report:")
            .command(BUG_REPORT);
    }
    let is_for_absent_gpus = facts.system.has_bus
        && !facts.drivers.is_empty()
        && facts.drivers.iter().all(|driver| driver.vendor().is_some() && driver.is_empty());
    if is_for_absent_gpus {
        let verdict = "the installed drivers are for GPUs that are not here";
        let evidence = facts.drivers.iter().filter_map(|driver| {
            let (title, vendor) = (driver.title(), driver.vendor()?);
            Some(format!("{title} serves {vendor} GPUs, and this process has none that it could"))
        });
        let finding = Finding::error("no-hardware", verdict).evidence(evidence);
        return with_pocl(facts, finding.remedy(FOR_PROCESSOR));
    }
    let verdict = "no installed driver has a usable device, for no known cause";
    let mut finding = Finding::error("unexplained", verdict);
    for driver in &facts.drivers {
        finding = finding
            .evidence([format!("{} lists no available device", driver.title())])
            .evidence(what_was_tried(facts, driver));
    }
    with_pocl(facts, finding.remedy(FOR_PROCESSOR))
        .remedy("If a driver should have a device, attach the report to a bug report for it.")
        .command(BUG_REPORT)
}
