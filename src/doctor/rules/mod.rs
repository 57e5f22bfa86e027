//! From facts to findings. A rule is a pure function: it reads no file and starts no driver.
//!
//! `cures.rs` and `symptoms.rs` tell what the trials have found, and `switches.rs` offers them the known
//! remedies. The other files judge what no trial can change, such as a file, a node or a chip.
//! docs/troubleshooting.md lists the ids.

mod amd;
mod boards;
mod clashes;
mod confinement;
mod cures;
mod dlls;
mod evidence;
mod finding;
mod install;
mod intel;
mod lacks;
mod loader;
mod mesa;
mod nodes;
mod nvidia;
mod programs;
mod registration;
mod shares;
pub mod switches;
mod symptoms;
#[cfg(unix)]
#[cfg(test)]
mod tests;
mod unexplained;
mod unregister;

use super::facts::Facts;
use crate::snapshot::Failure;
pub use finding::{Aim, Finding, Proposal, Severity};
pub use unexplained::unexplained;

type Rule = fn(&Facts) -> Vec<Finding>;

/// These judge what was seen.
const RULES: &[Rule] = &[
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
    cures::all,
    symptoms::all,
    symptoms::unrepeated,
    symptoms::unsteady_listings,
    clashes::all,
    mesa::libclc,
    mesa::needs_switch,
    nodes::denied,
    nvidia::unregistered,
    boards::wrong_kernel_driver,
    programs::named,
    programs::cxx,
    shares::not_ours,
    shares::same_cards,
];

/// These infer why a GPU is missing. For each GPU, only the first that finds a cause counts.
const GPU_RULES: &[Rule] = &[
    confinement::sandbox,
    confinement::wsl,
    nodes::absent,
    shares::wrong_filters,
    nvidia::mismatch,
    nvidia::uvm,
    nvidia::fabric_manager,
    boards::tegra,
    amd::unsupported,
    intel::wrong_release,
    intel::small_bar,
    lacks::libraries,
];

pub fn judge(facts: &Facts) -> Vec<Finding> {
    // After the deadline, what is absent proves nothing.
    if facts.is_incomplete {
        return [loader::absent, symptoms::faults].iter().flat_map(|rule| rule(facts)).collect();
    }
    let mut findings: Vec<Finding> = RULES.iter().flat_map(|rule| rule(facts)).collect();
    for finding in GPU_RULES.iter().flat_map(|rule| rule(facts)) {
        if is_news(&finding, &findings) {
            findings.push(finding);
        }
    }
    findings
}

/// Whether no earlier error is about its driver, or explains all of its GPUs.
fn is_news(finding: &Finding, earlier: &[Finding]) -> bool {
    let errors: Vec<&Finding> = earlier.iter().filter(|finding| finding.is_error()).collect();
    if finding.driver.is_some() && errors.iter().any(|error| error.driver == finding.driver) {
        return false;
    }
    finding.gpus.is_empty()
        || finding.gpus.iter().any(|gpu| errors.iter().all(|error| !error.gpus.contains(gpu)))
}

/// Adds the missing GPUs that an error explains to its evidence, unless they are there.
pub fn name_gpus(facts: &Facts, finding: &mut Finding) {
    if facts.is_incomplete || !finding.is_error() {
        return;
    }
    for gpu in facts.missing().filter(|gpu| finding.gpus.contains(&gpu.address)) {
        if !finding.evidence.iter().any(|line| line.starts_with(&gpu.address)) {
            finding.evidence.push(format!("not found: {gpu}"));
        }
    }
}

/// It names the calls that were pending, but accuses no driver, which may only be slow.
pub fn deadline(facts: &Facts) -> Finding {
    let alone = facts.drivers.iter().filter_map(|driver| Some((driver.title(), driver.alone()?)));
    let mut pending = Vec::new();
    for (who, outcome) in alone.chain([("all drivers".into(), &facts.together)]) {
        for fault in outcome.faults.iter().filter(|fault| was_pending(&fault.failure)) {
            pending.push(format!("with {who}: {fault}"));
        }
        if let Some(failure) = outcome.exit_failure.as_ref().filter(|failure| was_pending(failure))
        {
            pending.push(format!("with {who}: {}", failure.told()));
        }
    }
    Finding::error("deadline", "the deadline passed before everything was examined")
        .evidence(pending)
        .remedy("Allow more time. A driver that hangs is named as soon as --timeout ends its call.")
}

fn was_pending(failure: &Failure) -> bool {
    failure.is_deadline() && failure.is_fault()
}
