//! The missing GPUs and empty drivers that no rule has explained.

use itertools::join;

use super::drivers::{output_tail, sought};
use super::loader::is_no_library;
use crate::catalog::CL_DEVICE_AVAILABLE;
use crate::doctor::driver::Driver;
use crate::doctor::experiments::devices;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::gpu::Gpu;
use crate::doctor::vendor::Vendor;
use crate::sys::{HAS_ICD_FILES, VENDORS_KEY};
use crate::text::quoted;

const POCL: &str =
    "Install a driver for your hardware. pocl makes the processor a device. On Debian and Ubuntu:";
const BUG_REPORT: &str = "clinfo doctor --markdown > bug-report.md";

pub fn unexplained(facts: &Facts, findings: &[Finding]) -> Vec<Finding> {
    let errors = || findings.iter().filter(|finding| finding.is_error());
    let is_open = |gpu: &&Gpu| {
        facts.loader.is_ok()
            && gpu.vendor.is_some_and(|v| errors().all(|e| !e.vendors.contains(&v)))
    };
    let (served, unserved): (Vec<&Gpu>, _) =
        facts.missing().filter(is_open).partition(|gpu| driver_for(facts, gpu).is_some());
    let of_vendor =
        |vendor| Vec::from_iter(unserved.iter().copied().filter(|g| g.vendor == Some(vendor)));
    let mut more =
        Vec::from_iter(Vendor::ALL.into_iter().filter_map(|v| no_driver(facts, v, &of_vendor(v))));

    let is_usable =
        devices(&facts.together).any(|(_, device)| device.number(CL_DEVICE_AVAILABLE) != Some(0));
    let has_drivers = !facts.registrations.entries.is_empty() && !is_no_library(facts);
    // Elsewhere the loader comes with the driver, so one remedy does for both.
    let lacks_drivers = HAS_ICD_FILES
        && !has_drivers
        && facts.system_registrations.entries.is_empty()
        && errors().all(|finding| ["no-loader", "override-wrong"].contains(&finding.id));
    if more.is_empty() && (errors().next().is_none() || lacks_drivers) {
        if !served.is_empty() {
            return vec![unlisted(facts, &served)];
        } else if !is_usable {
            return vec![no_device(facts, has_drivers)];
        }
    }

    let is_idle = |driver: &&Driver| {
        let is_own = |gpu: &Gpu| driver_for(facts, gpu).is_some_and(|own| own.icd == driver.icd);
        driver.is_empty()
            && !facts.missing().any(is_own)
            && findings.iter().all(|finding| finding.driver.as_ref() != Some(&driver.icd))
    };
    more.extend(facts.drivers.iter().filter(is_idle).map(|driver| {
        let verdict = format!("{} starts, and finds no hardware that it serves", driver.title());
        let note = Finding::new("no-hardware", Severity::Note, verdict);
        note.evidence(output_tail(driver.output())).remedy("Nothing needs doing.")
    }));
    more
}

/// The registered driver that should list it. Mesa is the usual one for AMD and for boards.
fn driver_for<'a>(facts: &'a Facts, gpu: &Gpu) -> Option<&'a Driver> {
    let mesa = || facts.drivers.iter().find(|driver| driver.mentions("rusticl"));
    match gpu.vendor? {
        Vendor::Board if gpu.mesa_driver().is_some() => mesa(),
        Vendor::Amd => facts.driver_of(Vendor::Amd).or_else(mesa),
        vendor => facts.driver_of(vendor),
    }
}

fn no_driver(facts: &Facts, vendor: Vendor, gpus: &[&Gpu]) -> Option<Finding> {
    let finding = Finding::error("no-driver", format!("no OpenCL driver serves this {vendor} GPU"));
    let (finding, first) = (finding.evidence(gpus), gpus.first()?);
    let remedy = match vendor {
        Vendor::Nvidia if facts.system.confinement.is_container => {
            return Some(super::confinement::nvidia_library(facts, finding));
        }
        Vendor::Board if first.mesa_driver().is_none() => {
            return Some(finding.remedy("Install the OpenCL driver that belongs to this kernel driver, such as libmali, from the board's maker."));
        }
        Vendor::Board => "Install Mesa with rusticl. On Debian and Ubuntu:".into(),
        Vendor::Amd => "Install ROCm's OpenCL runtime, or Mesa's. On Debian and Ubuntu:".into(),
        _ => format!("Install {vendor}'s OpenCL driver. On Debian:"),
    };
    Some(finding.remedy(remedy).command(format!(
        "{}apt install {}",
        facts.system.sudo(),
        vendor.package()
    )))
}

fn unlisted(facts: &Facts, gpus: &[&Gpu]) -> Finding {
    let mut drivers = Vec::from_iter(gpus.iter().filter_map(|gpu| driver_for(facts, gpu)));
    drivers.dedup_by_key(|driver| driver.title());
    let mut bound = Vec::from_iter(gpus.iter().map(|gpu| gpu.driver()));
    bound.dedup();
    let titles = join(drivers.iter().map(|driver| driver.title()), " and ");
    let failed_nodes =
        gpus.iter().filter_map(|gpu| facts.system.node_of(gpu)).filter(|n| n.error.is_some());
    Finding::error("unexplained", format!("{titles} does not list this GPU, for no known cause"))
        .evidence(gpus)
        .evidence(failed_nodes)
        .evidence(
            drivers.iter().flat_map(|d| [output_tail(d.output()), sought(&d.checkup)].concat()),
        )
        .evidence([ruled_out(facts)])
        .remedy("Read the kernel's log. Attach it and the report to a bug report for the driver.")
        .command(format!("{}dmesg | grep -iE {}", facts.system.sudo(), quoted(bound.join("|"))))
        .command(BUG_REPORT.into())
}

fn ruled_out(facts: &Facts) -> String {
    let causes = [
        (true, "the loader"),
        (HAS_ICD_FILES, "the registration"),
        (true, "a crash or hang"),
        (facts.environment_for_one().is_some(), "another driver"),
        (cfg!(target_os = "linux"), "the permissions of device nodes"),
        (HAS_ICD_FILES, "filter variables, layers and preloads"),
    ];
    format!("ruled out: {}", join(causes.iter().filter(|cause| cause.0).map(|cause| cause.1), ", "))
}

fn no_device(facts: &Facts, has_drivers: bool) -> Finding {
    let unknown = |verdict| Finding::error("unexplained", format!("{verdict}, for no known cause"));
    const INSTALL: &str = "Install or update the graphics driver from the GPU's vendor.";
    if cfg!(windows) && !has_drivers {
        return Finding::error("no-driver", "no OpenCL driver is registered")
            .evidence([format!("no display adapter names a DLL, and nor does {VENDORS_KEY}")])
            .remedy(INSTALL);
    } else if !HAS_ICD_FILES {
        return unknown("there is no usable device")
            .evidence(["the loader lists no available device".into(), ruled_out(facts)])
            .remedy(format!("{INSTALL} For a bug report:"))
            .command(BUG_REPORT.into());
    }
    let install = format!("{}apt install --reinstall pocl-opencl-icd", facts.system.sudo());
    let lacking = facts.drivers.iter().map(|driver| {
        let vendor = driver.vendor().filter(|_| facts.system.has_bus && driver.is_empty())?;
        Some(format!(
            "{} serves {vendor} GPUs, and this process has none that it could",
            driver.title()
        ))
    });
    let finding = match lacking.collect::<Option<Vec<_>>>() {
        _ if !has_drivers => Finding::error("no-driver", "no OpenCL driver is registered")
            .evidence([format!("{} has no .icd file", facts.registrations.location.display())]),
        Some(lacking) if !lacking.is_empty() => {
            Finding::error("no-hardware", "the installed drivers are for GPUs that are not here")
                .evidence(lacking)
        }
        _ => {
            let empty = facts.drivers.iter().flat_map(|driver| {
                let line = format!("{} lists no available device", driver.title());
                [vec![line], output_tail(driver.output()), sought(&driver.checkup)].concat()
            });
            let finding = unknown("no installed driver has a usable device").evidence(empty);
            return finding
                .evidence([ruled_out(facts)])
                .remedy("Install a driver for your hardware, or pocl for the processor. If one is there, attach the report to a bug report for it.")
                .command(install)
                .command(BUG_REPORT.into());
        }
    };
    finding.remedy(POCL).command(install)
}
