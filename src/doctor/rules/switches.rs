//! Changes that are known to bring a device back. Each is offered to the trials where it fits, and its
//! finding is given only if it has worked.

use super::evidence::{output_tail, release};
use super::finding::{Finding, Severity};
use super::shares::filter_finding;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::{Change, Gpu};
use crate::doctor::knowledge::chips::{INTEL_KERNEL_FIX, ROCM_6, Support};
use crate::doctor::knowledge::kernel_drivers::is_mesa_driver;
use crate::doctor::knowledge::messages::{NO_LINKER, POCL_CACHE};
use crate::doctor::knowledge::variables::RUSTICL_ENABLE;
use crate::doctor::knowledge::vendors::Vendor;
use crate::text::quoted;

pub struct Switch {
    pub changes: Vec<Change>,
    pub finding: Finding,
}

pub fn of(facts: &Facts, driver: &Driver) -> Vec<Switch> {
    let kinds = [pocl_cache, linker, search_path, filter, pre_vega, address_space];
    let mut switches: Vec<Switch> = kinds.iter().filter_map(|kind| kind(facts, driver)).collect();
    if driver.is_rusticl() && driver.path().is_some() {
        switches.extend(mesa_drivers(facts, driver).into_iter().map(|n| rusticl(facts, n)));
    }
    switches
}

/// What pocl says of its cache folder.
pub fn cache_complaint(driver: &Driver) -> Option<&str> {
    for line in driver.output() {
        if let Some(start) = POCL_CACHE.iter().find_map(|words| line.find(words)) {
            // Its next message, which starts with the date, may follow on the same line.
            return line[start..].split("[20").next();
        }
    }
    None
}

fn pocl_cache(_: &Facts, driver: &Driver) -> Option<Switch> {
    let verdict = "pocl has nowhere to write its cache, so it has no usable device";
    let finding = Finding::error("pocl-cache", verdict)
        .evidence([format!("pocl says: {}", cache_complaint(driver)?)])
        .remedy("Point POCL_CACHE_DIR at a folder that you can write to.");
    Some(Switch { changes: vec![Change::NewFolder("POCL_CACHE_DIR")], finding })
}

fn linker(facts: &Facts, driver: &Driver) -> Option<Switch> {
    const PROGRAMS: &str = "/usr/bin";
    let folders = facts.environment.entries("PATH").unwrap_or_default();
    if !driver.alone()?.printed(NO_LINKER) || folders.iter().any(|folder| folder == PROGRAMS) {
        return None;
    }
    let verdict = format!("{} builds kernels, but finds no linker in PATH", driver.title());
    let finding = Finding::error("no-linker", verdict)
        .evidence(output_tail(driver.output()))
        .remedy(format!("Put {PROGRAMS} in PATH. Keep the driver."));
    Some(Switch { changes: vec![Change::AddEntry("PATH", PROGRAMS.into())], finding })
}

fn search_path(_: &Facts, driver: &Driver) -> Option<Switch> {
    let folder = driver.stray.as_ref()?.search_path.clone()?;
    let verdict = format!("{} names a library that is not on the search path", driver.title());
    let finding = Finding::error("library-missing", verdict)
        .evidence(driver.load_error())
        .evidence([format!("it is in {folder}")])
        .remedy("Add that folder to LD_LIBRARY_PATH. In a container, do so in the image.");
    Some(Switch { changes: vec![Change::AddEntry("LD_LIBRARY_PATH", folder)], finding })
}

/// A scheduler's filter keeps a job to its share, and so does the outer one of two.
fn filter(facts: &Facts, driver: &Driver) -> Option<Switch> {
    let owed = facts.owed_by(driver);
    let mut mistakes = facts.shares.mistakes.iter();
    let (vendor, mistake) = mistakes.find(|(own, _)| owed.iter().any(|gpu| gpu.is_of(*own)))?;
    let set = vendor.filters().iter().filter(|name| facts.environment.has(name)).count();
    if mistake.within.is_none() && (facts.system.confinement.is_job || set > 1) {
        return None;
    }
    let remedy = match mistake.within {
        Some(outer) => format!("Unset it. Keep {outer}, which chooses the GPUs already."),
        None => "Correct or unset it, unless it was set to share the machine.".into(),
    };
    let finding = filter_finding(facts, *vendor, mistake).remedy(remedy);
    Some(Switch { changes: vec![mistake.fix.clone()], finding })
}

fn pre_vega(facts: &Facts, driver: &Driver) -> Option<Switch> {
    let is_for_old_chip = driver.vendor() == Some(Vendor::Amd)
        && facts.owed_by(driver).iter().any(|gpu| gpu.support() == Some(Support::Legacy));
    if !is_for_old_chip || rocm_build(driver).is_some_and(|build| build >= ROCM_6) {
        return None;
    }
    let finding = Finding::error("amd-unsupported", "ROCm accepts Polaris only if it is told to")
        .evidence(release(driver))
        .remedy("Set this variable. ROCm 6 has dropped it; rusticl serves such a GPU too.");
    Some(Switch { changes: vec![Change::Set("ROC_ENABLE_PRE_VEGA", "1".into())], finding })
}

/// From a version such as `OpenCL 2.1 AMD-APP (3602.0)`.
fn rocm_build(driver: &Driver) -> Option<u32> {
    let (_, rest) = driver.platforms().first()?.version.split_once("AMD-APP")?;
    rest.split_once('(')?.1.split(['.', ')']).next()?.parse().ok()
}

fn address_space(facts: &Facts, driver: &Driver) -> Option<Switch> {
    let fits = driver.vendor() == Some(Vendor::Intel)
        && facts.owed_by(driver).iter().any(|gpu| gpu.has_driver("i915"))
        && facts.system.kernel_version()? >= (6, 8)
        && driver.intel_release.is_none_or(|release| release < INTEL_KERNEL_FIX);
    if !fits {
        return None;
    }
    let verdict = "Intel's runtime and this kernel disagree on the GPU's address space";
    let finding = Finding::error("intel-kernel", verdict)
        .evidence([format!("the kernel is {}", facts.system.kernel)])
        .evidence(release(driver))
        .remedy("Update the runtime or the kernel. Meanwhile:");
    let changes = vec![
        Change::Set("NEOReadDebugKeys", "1".into()),
        Change::Set("OverrideGpuAddressSpace", "48".into()),
    ];
    Some(Switch { changes, finding })
}

/// The drivers of Mesa's that `RUSTICL_ENABLE` names.
fn enabled(facts: &Facts) -> Vec<String> {
    let value = facts.environment.text(RUSTICL_ENABLE).unwrap_or_default();
    value.split([',', ':']).filter(|word| is_mesa_driver(word)).map(String::from).collect()
}

/// Those that fit a missing GPU. The processor is no cure for the want of one.
fn mesa_drivers(facts: &Facts, rusticl: &Driver) -> Vec<&'static str> {
    let enabled = enabled(facts);
    if facts.missing().next().is_none() {
        return if rusticl.is_empty() && enabled.is_empty() {
            vec!["llvmpipe"]
        } else {
            Vec::new()
        };
    }
    let mut names = Vec::new();
    for gpu in facts.missing().filter(|gpu| !is_back(facts, rusticl, gpu)) {
        for name in gpu.mesa_drivers() {
            if !names.contains(&name) && !enabled.iter().any(|own| own == name) {
                names.push(name);
            }
        }
    }
    names
}

/// Whether the cure of another driver brings it back.
fn is_back(facts: &Facts, rusticl: &Driver, gpu: &Gpu) -> bool {
    let others = facts.drivers.iter().filter(|driver| driver.icd != rusticl.icd);
    let mut cures = others.filter_map(|driver| driver.case.as_ref()?.cure());
    cures.any(|cure| cure.gpus.contains(&gpu.address))
}

fn rusticl(facts: &Facts, name: &str) -> Switch {
    let value = facts.environment.text(RUSTICL_ENABLE).filter(|value| !value.is_empty());
    let is_wanted = value.is_some() || facts.missing().next().is_some() || !facts.knows_device();
    let severity = if is_wanted { Severity::Error } else { Severity::Note };
    let evidence = match &value {
        Some(value) => format!("{RUSTICL_ENABLE}={} does not name {name}", quoted(value)),
        None => format!("{RUSTICL_ENABLE} is not set"),
    };
    let verdict = "rusticl lists a device only when it is switched on";
    let finding = Finding::new("rusticl-off", severity, verdict)
        .evidence([evidence])
        .remedy("To use it, name Mesa's driver. A service needs that in its own environment.");
    let change = if value.is_some() && enabled(facts).is_empty() {
        Change::Set(RUSTICL_ENABLE, name.into())
    } else {
        Change::AddEntry(RUSTICL_ENABLE, name.into())
    };
    Switch { changes: vec![change], finding }
}
