//! Drivers that work alone, but not together.

use itertools::Itertools;

use super::evidence::{QUOTED_LINES, output_tail};
use super::finding::{Aim, Finding};
use crate::doctor::driver::title;
use crate::doctor::facts::Facts;
use crate::doctor::host::Change;
use crate::doctor::host::libraries::stem;
use crate::doctor::trials::clash::Clash;

pub fn all(facts: &Facts) -> Vec<Finding> {
    facts.clashes.iter().map(|clash| prescribe(facts, describe(clash), clash)).collect()
}

fn describe(clash: &Clash) -> Finding {
    let victim = title(&clash.victim);
    let others = clash.drivers.iter().filter(|icd| **icd != clash.victim).map(title).join(" and ");
    let verdict = match clash.outcome.failure() {
        Some(_) => format!("{others} and {victim} each work alone, but cannot share a process"),
        None => format!("{victim} works alone, but loses devices beside {others}"),
    };
    let shadowed = clash.shadowed.iter().take(QUOTED_LINES).map(|(own, copy)| {
        format!("alone it has {}, but {} is loaded first", own.display(), copy.display())
    });
    Finding::error("driver-clash", verdict)
        .evidence(clash.drivers.iter().map(|icd| format!("loaded: {icd}")))
        .evidence(clash.outcome.failure().map(|failure| format!("together they give {failure}")))
        .evidence(&clash.message)
        .evidence(shadowed)
        .evidence(output_tail(&clash.outcome.output))
}

fn prescribe(facts: &Facts, finding: Finding, clash: &Clash) -> Finding {
    // A newer libstdc++ serves the users of an older one too.
    let newer = clash.shadowed.iter().find(|(own, _)| stem(own) == "libstdc++");
    if let (Some((own, _)), Some(_)) = (newer, &clash.message) {
        let preload = Change::AddEntry("LD_PRELOAD", own.display().to_string());
        return finding
            .remedy("Load the newer libstdc++ first, or choose one driver with OCL_ICD_VENDORS.")
            .proposing(facts, vec![preload], Aim::MoreDevices);
    }
    let choice = match &clash.victim.file {
        Some(file) if facts.has_ocl_icd() => vec![Change::Set("OCL_ICD_VENDORS", file.into())],
        _ => vec![
            Change::NewFolder("OCL_ICD_VENDORS"),
            Change::Set("OCL_ICD_FILENAMES", clash.victim.library().into()),
        ],
    };
    finding.remedy("Give each program one of them.").proposing(facts, choice, Aim::OneDriver)
}
