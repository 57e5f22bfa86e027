//! Healthy drivers that list no device until a variable is set or corrected.

use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, NEW_FOLDER};
use crate::doctor::share::granted;
use crate::doctor::vendor::Vendor;

/// pocl's words for a cache folder that cannot be made, is read-only, or has an empty name.
const CACHE_COMPLAINTS: [&str; 3] = [
    "Could not create top directory",
    "Could not write program source",
    "pocl_cache_init_topdir: Assertion",
];

pub fn pocl(facts: &Facts) -> Vec<Finding> {
    let judge = |driver: &Driver| match cache_complaint(driver) {
        Some(complaint) => Some(pocl_cache(driver, complaint)),
        None if driver.is_empty() && driver.mentions("pocl") => pocl_devices(facts, driver),
        None => None,
    };
    facts.drivers.iter().filter_map(judge).collect()
}

/// What pocl says of its cache folder, if it has no device or one that fails.
pub fn cache_complaint(driver: &Driver) -> Option<&str> {
    (driver.is_empty() || driver.checkup.symptom.is_some()).then_some(())?;
    // Its next message, which starts with the date, may follow on the same line.
    driver.output().iter().find_map(|line| {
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
    let assignment = facts.assignment("POCL_DEVICES")?;
    let finding = Finding::error("device-filter", "POCL_DEVICES hides pocl's devices")
        .about(&driver.icd)
        .evidence([format!("{assignment} names no back end that has a device")])
        .remedy("Unset it.");
    Some(finding.without("POCL_DEVICES"))
}

/// A variable that hides all of a vendor's GPUs. One that leaves some is only a note.
pub fn filters(facts: &Facts) -> Vec<Finding> {
    let judge = |vendor: Vendor| {
        let driver = facts.loaded_driver_of(vendor)?;
        // On Windows no GPU is known, so there only NVIDIA's usual way to hide them all counts.
        let is_hidden = cfg!(windows)
            && vendor == Vendor::Nvidia
            && facts.variable("CUDA_VISIBLE_DEVICES")? == "-1";
        (is_hidden || facts.lacks_gpu_of(vendor)).then_some(())?;
        let set =
            Vec::from_iter(vendor.filters().iter().filter_map(|&n| Some((n, facts.variable(n)?))));
        let gpus =
            Vec::from_iter(facts.system.gpus.iter().filter(|gpu| gpu.vendor == Some(vendor)));
        let names_none =
            |value: &str| granted(value, &gpus).is_none_or(|granted| granted.is_empty());
        let empty = set
            .iter()
            .find(|(_, value)| names_none(value) && (driver.is_empty() || driver.alone.is_none()));
        let (name, _) = empty.or(set.first().filter(|_| driver.is_filtered))?;
        let finding = Finding::error("device-filter", format!("{name} hides all {vendor} GPUs"))
            .about(&driver.icd)
            .evidence(set.iter().filter_map(|(name, _)| facts.assignment(name)));
        Some(if facts.system.confinement.is_job {
            finding.remedy("Ask the scheduler for a GPU when you start the job. Leave the variable alone: the others belong to other jobs.")
        } else {
            finding
                .remedy("Correct or unset it, unless it was set to share the machine.")
                .with(set.iter().map(|&(name, _)| (name, None::<&str>)))
        })
    };
    Vendor::ALL.into_iter().filter_map(judge).collect()
}
