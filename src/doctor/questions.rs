//! What to ask of a driver that lacks something: which devices count, and what may be changed.

use super::driver::Driver;
use super::facts::Facts;
use super::host::Gpu;
use super::knowledge::vendors::Vendor;
use super::rules::switches;
use super::share::Standing;
use super::trials::{Concern, Outcome, Question, Trial, Wanted};

/// `None` if it lacks nothing.
pub fn for_driver(facts: &Facts, driver: &Driver, alone: &Outcome) -> Option<Question> {
    let mut gpus: Vec<&Gpu> = facts.missing().collect();
    // A driver that we do not know may serve any.
    gpus.retain(|gpu| driver.is_for(gpu).unwrap_or(true));
    if alone.symptom.is_none() && alone.has_device() && gpus.is_empty() {
        return None;
    }
    // Some other device is no cure for the want of a GPU that this driver is for.
    let is_for_gpus = (driver.vendor().is_some() || driver.is_rusticl()) && !gpus.is_empty();
    let is_lack = alone.symptom.is_some()
        || lists_more_together(facts)
        || !facts.knows_device()
        || !facts.owed_by(driver).is_empty()
        || (!alone.has_device() && !gpus.is_empty());
    Some(Question {
        trial: Trial::alone(&driver.icd),
        wanted: Wanted { any_device: !alone.has_device() && !is_for_gpus, ..wanting(facts, &gpus) },
        kept: kept(facts, alone),
        switches: switches::of(facts, driver).into_iter().map(|switch| switch.changes).collect(),
        concern: if is_lack { Concern::Lack } else { Concern::Idle },
    })
}

/// Some driver has then missed a device alone.
fn lists_more_together(facts: &Facts) -> bool {
    let alone = facts.drivers.iter().filter_map(Driver::alone).flat_map(Outcome::devices);
    facts.together.devices().count() > alone.count()
}

/// Of drivers that have trouble only together, or that cannot be tried alone.
pub fn for_all(facts: &Facts, trial: Trial, outcome: &Outcome) -> Question {
    let gpus: Vec<&Gpu> = facts.missing().collect();
    let concern = if facts.can_choose_drivers() {
        Concern::Clash
    } else if outcome.symptom.is_some() || !outcome.has_device() || !gpus.is_empty() {
        Concern::Lack
    } else {
        Concern::Idle
    };
    Question {
        trial,
        wanted: Wanted { any_device: true, ..wanting(facts, &gpus) },
        kept: kept(facts, outcome),
        switches: Vec::new(),
        concern,
    }
}

/// These GPUs, and no other devices.
pub fn wanting(facts: &Facts, gpus: &[&Gpu]) -> Wanted {
    let mut wanted = Wanted::default();
    for (gpu, standing) in facts.gpus() {
        if gpus.iter().any(|own| own.address == gpu.address) {
            wanted.gpus.push(gpu.clone());
        } else {
            wanted.other_gpus.push(gpu.clone());
        }
        if matches!(standing, Standing::Withheld(_) | Standing::Filtered(_)) {
            wanted.barred.push(gpu.clone());
        }
    }
    wanted
}

/// The variables that are set, and that stay so in every trial.
fn kept(facts: &Facts, outcome: &Outcome) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    if facts.system.confinement.is_job {
        // The scheduler may have set any of them.
        kept.extend(facts.environment.filters());
    } else {
        for vendor in Vendor::ALL {
            kept.extend(sharing_filters(facts, outcome, vendor).iter().map(|&name| name.into()));
        }
    }
    if facts.loader.is_ok() {
        kept.push("OPENCL_DYLIB_PATH".into());
    }
    kept.retain(|name| facts.environment.has(name));
    kept
}

/// A filter that leaves a GPU is there to share the machine, and so is the outer one of two.
fn sharing_filters(facts: &Facts, outcome: &Outcome, vendor: Vendor) -> &'static [&'static str] {
    match vendor.filters() {
        all if outcome.gpus().any(|gpu| gpu.key.vendor == Some(vendor)) => all,
        all @ [_, inner] if facts.environment.has(inner) => &all[..1],
        _ => &[],
    }
}
