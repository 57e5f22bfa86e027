//! From facts to findings. A rule may look a path up, but starts no driver and changes nothing.
//! docs/troubleshooting.md lists them.

mod clashes;
mod confinement;
mod dlls;
mod drivers;
mod loader;
mod mesa;
mod nodes;
mod registration;
mod shares;
mod switches;
mod unexplained;
mod unregister;
mod vendors;

use super::facts::Facts;
use super::finding::Finding;
use crate::snapshot::Failure;
pub use unexplained::unexplained;

type Rule = fn(&Facts) -> Vec<Finding>;

/// These judge what was seen.
const RULES: [Rule; 21] = [
    loader::absent,
    loader::shadowed,
    loader::private,
    loader::missing_slash,
    loader::wrong_override,
    loader::ignored_override,
    registration::unread_files,
    dlls::switched_off,
    if cfg!(windows) { dlls::broken } else { registration::broken_libraries },
    registration::duplicates,
    drivers::additions,
    drivers::faults,
    drivers::failures,
    clashes::clashes,
    switches::pocl,
    mesa::libclc,
    mesa::needs_switch,
    nodes::denied,
    vendors::nvidia_unregistered,
    shares::not_ours,
    shares::same_cards,
];

/// These infer why a GPU is missing. For each vendor, only the first that finds a cause counts.
const GPU_RULES: [Rule; 7] = [
    confinement::sandbox,
    confinement::wsl,
    nodes::absent,
    switches::filters,
    vendors::vendors,
    mesa::switched_off,
    drivers::lacking_libraries,
];

pub fn judge(facts: &Facts) -> Vec<Finding> {
    // After the deadline, what is absent proves nothing.
    if facts.is_incomplete {
        return [loader::absent, drivers::faults].iter().flat_map(|rule| rule(facts)).collect();
    }
    let mut findings = Vec::from_iter(RULES.iter().flat_map(|rule| rule(facts)));
    for finding in GPU_RULES.iter().flat_map(|rule| rule(facts)) {
        let errors = || findings.iter().filter(|earlier| earlier.is_error());
        let is_open = |vendor| errors().all(|earlier| !earlier.vendors.contains(vendor));
        let is_repeat = finding.driver.is_some() && errors().any(|e| e.driver == finding.driver);
        if !is_repeat && (finding.vendors.is_empty() || finding.vendors.iter().any(is_open)) {
            findings.push(finding);
        }
    }
    findings
}

/// Adds the missing GPUs that an error explains to its evidence, unless they are there.
pub fn name_gpus(facts: &Facts, finding: &mut Finding) {
    for gpu in facts.missing().filter(|_| !facts.is_incomplete) {
        let is_explained =
            finding.is_error() && gpu.vendor.is_some_and(|v| finding.vendors.contains(&v));
        if is_explained && !finding.evidence.iter().any(|line| line.starts_with(&gpu.address)) {
            finding.evidence.push(format!("not found: {gpu}"));
        }
    }
}

/// It names the calls that were pending, but accuses no driver, which may only be slow.
pub fn deadline(facts: &Facts) -> Finding {
    let alone = facts.drivers.iter().filter_map(|d| Some((d.title(), d.alone.as_ref()?)));
    let mut pending = Vec::new();
    for (who, experiment) in alone.chain([("all drivers".into(), &facts.together)]) {
        let is_pending = |failure: &Failure| failure.is_deadline() && failure.is_fault();
        let faults = experiment.snapshot.faults.iter().filter(|fault| is_pending(&fault.failure));
        let at_exit = experiment.observed.exit_failure.iter().filter(|failure| is_pending(failure));
        let lines = faults.map(ToString::to_string).chain(at_exit.map(Failure::told));
        pending.extend(lines.map(|line| format!("with {who}: {line}")));
    }
    Finding::error("deadline", "the deadline passed before everything was examined")
        .evidence(pending)
        .remedy("Allow more time. A driver that hangs is named as soon as --timeout ends its call.")
}
