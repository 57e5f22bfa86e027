//! What a sound driver may fail for want of: a resource, a permission, a file or a node.

use itertools::Itertools;

use super::evidence::{output_tail, sought};
use super::finding::Finding;
use super::nodes;
use super::switches::cache_complaint;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::knowledge::messages::{CANNOT_OPEN, NO_FILE, NO_PERMISSION, NO_RESOURCE};
use crate::doctor::trials::Outcome;

/// The remedy, if the driver's own words, its nodes or this process's limits show a lack.
pub fn remedy(facts: &Facts, driver: Option<&Driver>, outcome: &Outcome) -> Option<String> {
    let libraries = named_as_missing(outcome);
    if !libraries.is_empty() {
        return Some(install_library(facts, &libraries));
    }
    let said = outcome.output.join("\n").to_lowercase();
    let has_said = |table: &[&str]| table.iter().any(|words| said.contains(words));
    let mut owed = driver.into_iter().flat_map(|driver| facts.owed_by(driver));
    let remedy = if has_said(NO_RESOURCE) {
        "It says that it has run out of something. Free what it names, or raise the limit on that."
    } else if has_said(NO_PERMISSION) {
        "It says that it lacks a permission, and may work only for root. Grant what it names."
    } else if has_said(NO_FILE) {
        "It says that a file is missing. Install what it names."
    } else if driver.and_then(cache_complaint).is_some() {
        "It cannot write its cache. Give it a folder with room in POCL_CACHE_DIR."
    } else if owed.any(|gpu| !nodes::are_open(facts, gpu)) {
        "A node of its GPU is absent or does not open. Mend that first."
    } else if let Some(remedy) = lift_limits(facts) {
        return Some(remedy);
    } else if outcome.failure().is_some_and(|failure| failure.cause.detail() == "SIGKILL") {
        "Something else killed it, as the kernel does when memory runs out."
    } else {
        return None;
    };
    Some(remedy.into())
}

/// No trial can do that itself.
pub fn lift_limits(facts: &Facts) -> Option<String> {
    let limits = &facts.system.tight_limits;
    if limits.is_empty() {
        return None;
    }
    let limits = limits.iter().join(" and ");
    Some(format!("A sound driver may fail under {limits}, so run this again without that."))
}

/// The libraries for which a driver's output quotes the dynamic linker.
pub fn named_as_missing(outcome: &Outcome) -> Vec<String> {
    let mut names = Vec::new();
    for line in &outcome.output {
        if let Some((before, _)) = line.split_once(CANNOT_OPEN) {
            names.extend(before.rsplit([' ', '\'', '"', '(']).next().map(String::from));
        }
    }
    names.into_iter().unique().collect()
}

pub fn install_library(facts: &Facts, libraries: &[String]) -> String {
    let how = if facts.system.confinement.is_container {
        "Add it to the image, or update the toolkit that mounts the driver."
    } else {
        "Install it, or add its folder to the linker's configuration."
    };
    format!("The driver cannot open {}. {how}", libraries.join(" or "))
}

/// A driver that starts, but has no device for want of a library that it opens itself.
pub fn libraries(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (driver, case) in facts.cases() {
        let Some(driver) = driver.filter(|d| d.is_empty() && !d.is_cured()) else { continue };
        let named = named_as_missing(&case.outcome);
        let is_needed = match driver.vendor() {
            Some(vendor) => facts.lacks_gpu_of(vendor),
            None => !facts.knows_device() || !named.is_empty(),
        };
        let libraries = if named.is_empty() { &case.outcome.sought } else { &named };
        if is_needed && !libraries.is_empty() {
            let verdict = format!("{} starts, but lacks a library of its own", driver.title());
            let finding = Finding::error("library-needed", verdict)
                .evidence(output_tail(driver.output()))
                .evidence(sought(&case.outcome))
                .remedy(install_library(facts, libraries));
            findings.push(finding.about(facts, driver));
        }
    }
    findings
}
