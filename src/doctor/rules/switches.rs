//! Healthy drivers that list no device until a variable is set or corrected.

use crate::doctor::driver::Driver;
use crate::doctor::experiments::{devices, unbuildable};
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, NEW_FOLDER, Severity};
use crate::doctor::vendor::Vendor;
use crate::terminal::quoted;
use crate::text::joined;

/// pocl's words for a cache folder that cannot be made, is read-only, or has an empty name.
const CACHE_COMPLAINTS: [&str; 3] = [
    "Could not create top directory",
    "Could not write program source",
    "pocl_cache_init_topdir: Assertion",
];
/// What `RUSTICL_ENABLE` can name, as far as it matters which values are mistakes.
const MESA_DRIVERS: &str =
    "asahi etnaviv freedreno iris llvmpipe nouveau panfrost r600 radeonsi swrast zink";

pub fn unset_or_wrong(facts: &Facts) -> Vec<Finding> {
    let judge = |driver: &Driver| match cache_complaint(driver) {
        Some(complaint) => Some(pocl_cache(driver, complaint)),
        None if driver.is_empty() && driver.mentions("rusticl") => rusticl(facts, driver),
        None if driver.is_empty() && driver.mentions("pocl") => pocl_devices(facts, driver),
        None => None,
    };
    facts.drivers.iter().filter_map(judge).collect()
}

/// What pocl says of its cache folder, if it has no device that works.
pub fn cache_complaint(driver: &Driver) -> Option<&str> {
    let alone = driver.alone.as_ref()?;
    (devices(alone).count() == unbuildable(alone).len()).then_some(())?;
    // Its next message, which starts with the date, may follow on the same line.
    alone.observed.output.iter().find_map(|line| {
        CACHE_COMPLAINTS.iter().find_map(|start| line[line.find(start)?..].split("[20").next())
    })
}

fn pocl_cache(driver: &Driver, complaint: &str) -> Finding {
    Finding::error("pocl-cache", "pocl has nowhere to write its cache, so it has no usable device")
        .about(&driver.icd)
        .evidence([format!("pocl says: {complaint}")])
        .remedy("Point POCL_CACHE_DIR at a folder that you can write to.")
        .with([("POCL_CACHE_DIR", Some(NEW_FOLDER))])
}

fn pocl_devices(facts: &Facts, driver: &Driver) -> Option<Finding> {
    let value = quoted(facts.variables.get("POCL_DEVICES")?);
    let finding = Finding::error("device-filter", "POCL_DEVICES hides pocl's devices")
        .about(&driver.icd)
        .evidence([format!("POCL_DEVICES={value} names no back end that has a device")])
        .remedy("Unset it.");
    Some(finding.without("POCL_DEVICES"))
}

fn rusticl(facts: &Facts, driver: &Driver) -> Option<Finding> {
    let value = facts.variable("RUSTICL_ENABLE").filter(|value| !value.is_empty());
    let names = |name: &str| {
        value.as_ref().is_some_and(|value| value.split([',', ':']).any(|word| word == name))
    };
    // If the vendor's own driver is registered, a missing GPU is its fault and not rusticl's.
    let mut waiting = Vec::from(Vendor::ALL);
    waiting.retain(|&vendor| facts.lacks_gpu_of(vendor) && facts.driver_of(vendor).is_none());
    waiting.retain(|vendor| vendor.mesa_driver().is_some_and(|name| !names(name)));
    if waiting.is_empty() && MESA_DRIVERS.split(' ').any(names) {
        return None;
    }
    let is_wanted = !waiting.is_empty()
        || value.is_some()
        || facts.experiments().flat_map(devices).next().is_none();
    let wanted = joined(waiting.iter().filter_map(|vendor| vendor.mesa_driver()), ",");
    let evidence = match &value {
        Some(value) => {
            format!("RUSTICL_ENABLE={} names no Mesa driver for this machine", quoted(value))
        }
        None => "RUSTICL_ENABLE is not set".into(),
    };
    let severity = if is_wanted { Severity::Error } else { Severity::Note };
    let verdict = "rusticl lists no device until it is switched on";
    let finding = Finding::new("rusticl-off", severity, verdict)
        .about(&driver.icd)
        .evidence([evidence])
        .remedy("To use it, name a Mesa driver. A service needs that in its own environment.")
        .with([("RUSTICL_ENABLE", Some(if wanted.is_empty() { "llvmpipe" } else { &wanted }))]);
    Some(finding.explains(waiting))
}
