//! The changes that trials have shown to bring a device back.

use itertools::Itertools;

use super::evidence::{output_tail, removed};
use super::finding::{Finding, Severity};
use super::registration::severity;
use super::switches;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::Change;
use crate::doctor::knowledge::variables::{CAUSES, is_gpu_filter};
use crate::doctor::trials::{Cure, Device, Outcome, names};

struct Cured<'a> {
    /// `None` for all together.
    driver: Option<&'a Driver>,
    before: &'a Outcome,
    cure: &'a Cure,
}

pub fn all(facts: &Facts) -> Vec<Finding> {
    // Cures that remove from one variable are told as one, or their commands would undo each other.
    let mut groups: Vec<Vec<Cured>> = Vec::new();
    let mut by_switch = Vec::new();
    for (driver, case) in facts.cases() {
        let Some(cure) = case.cure() else { continue };
        let cured = Cured { driver, before: &case.outcome, cure };
        if !cure.switches.is_empty() {
            by_switch.extend(switched(facts, cured));
            continue;
        }
        let sharing = groups.extract_if(.., |group| shares_variable(group, cure));
        let mut group: Vec<Cured> = sharing.flatten().collect();
        group.push(cured);
        groups.push(group);
    }
    groups.iter().map(|group| without(facts, group)).chain(by_switch).collect()
}

fn shares_variable(group: &[Cured], cure: &Cure) -> bool {
    let mut earlier = group.iter().flat_map(|cured| &cured.cure.removals);
    earlier.any(|change| cure.removals.iter().any(|own| own.name() == change.name()))
}

fn switched(facts: &Facts, cured: Cured) -> Option<Finding> {
    let mut offered = switches::of(facts, cured.driver?).into_iter();
    let mut finding = offered.find(|switch| switch.changes == cured.cure.switches[0])?.finding;
    for removal in &cured.cure.removals {
        finding = finding.evidence([format!("{} is in the way too", removed(facts, removal))]);
    }
    Some(conclude(finding, facts, &[cured]))
}

fn without(facts: &Facts, group: &[Cured]) -> Finding {
    let removals = distinct(group.iter().flat_map(|cured| &cured.cure.removals));
    let mut partners = distinct(group.iter().flat_map(|cured| &cured.cure.partners));
    partners.retain(|partner| !removals.contains(partner));
    let [culprits, company] =
        [&removals, &partners].map(|list| list.iter().map(|c| removed(facts, c)).join(" and "));
    let ending = if removals.len() == 1 { "s" } else { "" };
    let is_fault = group.iter().any(|cured| cured.before.symptom.is_some() || !cured.before.loads);
    let mut verdict = if is_fault {
        format!("{culprits} break{ending} OpenCL")
    } else {
        format!("{culprits} hide{ending} a device")
    };
    if !partners.is_empty() {
        verdict += &format!(", together with {company}");
    }
    let mut finding = Finding::new(id(facts, group, &removals), gravity(facts, group), verdict);
    for cured in group {
        finding =
            finding.evidence([harm(facts, cured)]).evidence(output_tail(&cured.before.output));
    }
    finding = finding.remedy("Remove that setting, or correct it. Keep the drivers.");
    if !partners.is_empty() {
        finding = finding.remedy("Each is harmless without the other.");
    }
    if removals.iter().any(|removal| matches!(removal, Change::NewFolder(_))) {
        finding = finding.remedy("Until you find it, give only that program an empty home.");
    }
    conclude(finding, facts, group)
}

fn distinct<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<Change> {
    changes.unique().cloned().collect()
}

fn id(facts: &Facts, group: &[Cured], removals: &[Change]) -> &'static str {
    let mut ids = removals.iter().map(known_cause);
    if facts.loader.is_err() {
        "no-loader"
    } else if let Ok(Some(id)) = ids.all_equal_value() {
        id
    } else if group.iter().all(|cured| !cured.before.loads) {
        "library-unloadable"
    } else {
        "environment"
    }
}

fn known_cause(removal: &Change) -> Option<&'static str> {
    let name = removal.name().to_string_lossy();
    if is_gpu_filter(&name) {
        return Some("device-filter");
    }
    CAUSES.iter().find(|(own, _)| *own == name).map(|(_, id)| *id)
}

/// A GPU's driver that only fails to load costs nothing where there is no such GPU.
fn gravity(facts: &Facts, group: &[Cured]) -> Severity {
    if group.iter().any(|cured| cured.before.loads || cured.cure.outcome.has_device()) {
        return Severity::Error;
    }
    let each = group.iter().map(|cured| severity(facts, cured.driver.and_then(Driver::vendor)));
    each.min().unwrap_or_default()
}

fn who(cured: &Cured) -> String {
    cured.driver.map_or("the loader".into(), Driver::title)
}

fn harm(facts: &Facts, cured: &Cured) -> String {
    let load_error = match cured.driver {
        Some(driver) => driver.load_error(),
        None => facts.loader.as_ref().err().cloned(),
    };
    let harm = match (cured.before.failure(), load_error) {
        (Some(failure), _) => format!("gives {failure}"),
        (None, Some(message)) => format!("does not load: {message}"),
        (None, None) => format!("lists {}", names(cured.before.devices())),
    };
    format!("as it is, {} {harm}", who(cured))
}

/// Adds what came of the cures, and their commands unless they do harm.
fn conclude(mut finding: Finding, facts: &Facts, group: &[Cured]) -> Finding {
    for cured in group {
        let after = &cured.cure.outcome;
        finding.gpus.extend(cured.cure.gpus.iter().cloned());
        finding.driver = cured.driver.map(|driver| driver.icd.clone());
        finding = finding.evidence([format!("with the remedy, {} {}", who(cured), result(after))]);
    }
    let costs = group.iter().flat_map(|cured| &cured.cure.costs).unique().join(" and ");
    if !costs.is_empty() {
        return finding.remedy(format!(
            "Do so only for the programs that need this driver, since it costs {costs}."
        ));
    }
    if group.iter().any(|cured| may_widen_share(facts, cured)) {
        return finding.remedy("But if it was set to share the machine, the other GPUs are somebody else's, and it must stay.");
    }
    finding.cured_by(facts, &distinct(group.iter().flat_map(|cured| &cured.cure.changes)))
}

/// Whether the process has some of a driver's GPUs, and gets more of them by losing what may have been
/// set to keep it to those.
fn may_widen_share(facts: &Facts, cured: &Cured) -> bool {
    let had_its_like = |new: &Device| {
        new.key.is_gpu && cured.before.gpus().any(|own| own.key.platform == new.key.platform)
    };
    let is_suspect = |removal: &Change| {
        facts.system.confinement.is_job || is_gpu_filter(&removal.name().to_string_lossy())
    };
    let gains = cured.cure.outcome.gains_over(cured.before);
    gains.iter().any(|gain| gain.is_new && had_its_like(gain.device))
        && cured.cure.removals.iter().any(is_suspect)
}

fn result(outcome: &Outcome) -> String {
    match outcome.failure() {
        Some(failure) => format!("lists {}, but then gives {failure}", names(outcome.devices())),
        None if outcome.has_device() && outcome.has_computed() => {
            format!("computes on {}", names(outcome.devices()))
        }
        None => format!("lists {}", names(outcome.devices())),
    }
}
