//! GPUs that are not this process's, filters that leave too few, and cards that it has twice.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::finding::Finding;
use crate::catalog::CL_PLATFORM_NAME;
use crate::doctor::facts::Facts;
use crate::doctor::filters::Mistake;
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::vendors::Vendor;
use crate::doctor::share::Standing;
use crate::snapshot::cards::{self, Identity};
use crate::snapshot::{DeviceId, Selection, Subject};
use crate::text::{counted, quoted};

const NOTHING: &str = "Nothing needs doing.";

pub fn not_ours(facts: &Facts) -> Vec<Finding> {
    let mut groups: Vec<(Standing, Vec<&Gpu>)> = Vec::new();
    for (gpu, standing) in facts.gpus() {
        match groups.iter_mut().find(|(other, _)| *other == standing) {
            Some((_, gpus)) => gpus.push(gpu),
            None => groups.push((standing, vec![gpu])),
        }
    }
    groups.iter().filter_map(|(standing, gpus)| note(facts, *standing, gpus)).collect()
}

fn note(facts: &Facts, standing: Standing, gpus: &[&Gpu]) -> Option<Finding> {
    let count = counted(gpus.len(), "GPU");
    let note = match standing {
        Standing::Found | Standing::Missing | Standing::Ignored => return None,
        Standing::Withheld(reason) => {
            Finding::note("withheld", format!("{count} withheld: {reason}")).remedy(NOTHING)
        }
        Standing::Filtered(name) => {
            Finding::note("device-filter", format!("{name} leaves out {count}"))
                .evidence(facts.environment.assignment(name))
                .remedy(NOTHING)
                .remedy("The others may be somebody else's.")
        }
        Standing::Outdated => {
            Finding::note("no-driver", format!("no maintained OpenCL driver serves {count}"))
                .remedy(NOTHING)
        }
        Standing::Spare => {
            Finding::note("no-driver", "the integrated GPU is not in use, and a discrete one works")
                .remedy(NOTHING)
        }
    };
    Some(note.evidence(gpus))
}

/// Without a remedy.
pub fn filter_finding(facts: &Facts, vendor: Vendor, mistake: &Mistake) -> Finding {
    let Mistake { name, entry, within, .. } = mistake;
    let reason = match within {
        Some(outer) => {
            format!("it counts within what {outer} leaves, where there is no {}", quoted(entry))
        }
        None => format!("{} names no GPU, and the driver reads no further", quoted(entry)),
    };
    Finding::error("device-filter", format!("{name} hides {vendor} GPUs that it should leave"))
        .evidence(vendor.filters().iter().filter_map(|name| facts.environment.assignment(name)))
        .evidence([reason])
}

/// Those that no trial may change, or that it has changed in vain.
pub fn wrong_filters(facts: &Facts) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (vendor, mistake) in &facts.shares.mistakes {
        let mut cures = facts.cases().filter_map(|(_, case)| case.cure());
        if cures.any(|cure| cure.changes.iter().any(|change| change.name() == mistake.name)) {
            continue;
        }
        let remedy = if facts.system.confinement.is_job && mistake.within.is_none() {
            "Ask the scheduler for a GPU when you start the job. Leave the variable alone: the others belong to other jobs."
        } else {
            "Correct it. If the GPUs are still missing then, there is a second cause."
        };
        let finding = filter_finding(facts, *vendor, mistake).remedy(remedy);
        findings.push(finding.explains(facts.missing_of(*vendor)));
    }
    findings
}

pub fn same_cards(facts: &Facts) -> Vec<Finding> {
    let all = Selection::default();
    let devices = facts.together.snapshot.devices(&all);
    let devices: Vec<_> = devices.map(|(id, device)| (id, device, Identity::of(device))).collect();
    let numbers = cards::number_listed(&devices, |(id, _, identity)| (*id, identity));
    let mut cards: BTreeMap<usize, Vec<(DeviceId, Subject)>> = BTreeMap::new();
    for (&(id, device, _), number) in devices.iter().zip(numbers) {
        cards.entry(number).or_default().push((id, device));
    }
    let evidence: Vec<String> = cards.values().filter_map(|devices| listings(devices)).collect();
    if evidence.is_empty() {
        return Vec::new();
    }
    let verdict = "one card is under several platforms, so programs may take it for several GPUs";
    let note = Finding::note("same-card", verdict).evidence(evidence);
    vec![note.remedy("Tell programs that use every device which platform to take.")]
}

/// `None` if it is under only one platform. A driver that is registered twice has a finding of its own.
fn listings(devices: &[(DeviceId, Subject)]) -> Option<String> {
    if devices.iter().map(|(_, device)| device.name(CL_PLATFORM_NAME)).all_equal() {
        return None;
    }
    let address = devices.iter().find_map(|(_, device)| device.address());
    let card = address.map_or("one card".into(), |address| address.to_string());
    let mut each = devices.iter().map(|(id, d)| format!("{id} of {}", d.name(CL_PLATFORM_NAME)));
    Some(format!("{card} is {}", each.join(" and ")))
}
