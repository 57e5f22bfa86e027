//! Mesa's rusticl, which lists only the hardware that it is told to.

use super::drivers::output_tail;
use crate::doctor::driver::Driver;
use crate::doctor::experiments::devices;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::gpu::Gpu;
use crate::doctor::vendor::Vendor;
use crate::text::quoted;

const SWITCH: &str = "RUSTICL_ENABLE";
/// What it can name, as far as it matters which values are mistakes.
const MESA_DRIVERS: &str = "asahi etnaviv freedreno iris llvmpipe lp msm nouveau panfrost panthor r600 radeonsi swrast v3d zink";

/// The missing GPUs that are rusticl's to serve. If the vendor's own driver is registered and can
/// use that kernel driver, a missing GPU is its fault.
fn waiting(facts: &Facts) -> impl Iterator<Item = &Gpu> {
    let is_free = |vendor| vendor == Vendor::Board || facts.driver_of(vendor).is_none();
    facts
        .missing()
        .filter(move |gpu| gpu.mesa_driver().is_some() && gpu.vendor.is_some_and(is_free))
}

pub fn libclc(facts: &Facts) -> Vec<Finding> {
    let complains = |driver: &&Driver| {
        driver.is_empty()
            && driver.output().iter().any(|line| line.contains("Libclc failed to load"))
    };
    let judge = |driver: &Driver| {
        Finding::error("libclc", "rusticl cannot load libclc, so it has no device")
            .about(&driver.icd)
            .evidence(output_tail(driver.output()))
            .remedy("Install the libclc that matches Mesa's LLVM. On Debian and Ubuntu:")
            .command(format!(
                "{}apt install --reinstall '?installed ?name(^libclc)' mesa-opencl-icd",
                facts.system.sudo()
            ))
            .explains(waiting(facts).filter_map(|gpu| gpu.vendor))
    };
    facts.drivers.iter().filter(complains).map(judge).collect()
}

pub fn needs_switch(facts: &Facts) -> Vec<Finding> {
    let verdict = format!("rusticl has a device only because {SWITCH} is set here");
    let note = Finding::new("rusticl-on", Severity::Note, verdict)
        .evidence(facts.assignment(SWITCH))
        .remedy("Services and desktop launchers will not see it, unless their own environment has the variable.");
    Vec::from_iter(facts.drivers.iter().any(|driver| driver.needs_switch).then_some(note))
}

pub fn switched_off(facts: &Facts) -> Vec<Finding> {
    let is_rusticl =
        |driver: &&Driver| driver.mentions("rusticl") && driver.checkup.cure.is_empty();
    facts.drivers.iter().filter(is_rusticl).filter_map(|driver| switch(facts, driver)).collect()
}

fn switch(facts: &Facts, driver: &Driver) -> Option<Finding> {
    let value = facts.variable(SWITCH).filter(|value| !value.is_empty());
    let names =
        |name: &str| value.iter().any(|value| value.split([',', ':']).any(|word| word == name));
    let is_valid = MESA_DRIVERS.split(' ').any(names);
    let gpus = Vec::from_iter(waiting(facts).filter(|gpu| !gpu.mesa_driver().is_some_and(names)));
    if gpus.is_empty() && (is_valid || !driver.is_empty()) {
        return None;
    }
    let is_wanted = !gpus.is_empty()
        || value.is_some()
        || facts.experiments().flat_map(devices).next().is_none();
    let evidence = match &value {
        Some(value) => {
            format!("{SWITCH}={} names no Mesa driver for this machine's GPU", quoted(value))
        }
        None => format!("{SWITCH} is not set"),
    };
    // The variable replaces the build's defaults, so naming only the processor would hide a GPU.
    let mut wanted = Vec::from_iter(gpus.iter().filter_map(|gpu| gpu.mesa_driver()));
    wanted.extend(value.as_deref().filter(|_| is_valid));
    wanted.dedup();
    let wanted = if wanted.is_empty() { "llvmpipe".into() } else { wanted.join(",") };
    let severity = if is_wanted { Severity::Error } else { Severity::Note };
    let finding =
        Finding::new("rusticl-off", severity, "rusticl lists no device until it is switched on")
            .about(&driver.icd)
            .evidence([evidence])
            .remedy("To use it, name a Mesa driver. A service needs that in its own environment.")
            .with([(SWITCH, Some(wanted))]);
    Some(finding.explains(gpus.iter().filter_map(|gpu| gpu.vendor)))
}
