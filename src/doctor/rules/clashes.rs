//! Drivers that work alone, but not together.

use itertools::join;

use super::drivers::{QUOTED_LINES, output_tail};
use crate::doctor::clash::Clash;
use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, NEW_FOLDER};
use crate::doctor::libraries::stem;

pub fn clashes(facts: &Facts) -> Vec<Finding> {
    let judge = |clash: &Clash| {
        let victim = &facts.drivers[clash.victim];
        let others = clash.drivers.iter().filter(|&&index| index != clash.victim);
        let others = join(others.map(|&index| facts.drivers[index].title()), " and ");
        let (title, icd) = (victim.title(), |&index: &usize| &facts.drivers[index].icd);
        let verdict = match &clash.fault {
            Some(_) => format!("{others} and {title} each work alone, but cannot share a process"),
            None => format!("{title} works alone, but loses devices beside {others}"),
        };
        let shadowed = Vec::from_iter(clash.shadowed.iter().take(QUOTED_LINES));
        let finding = Finding::error("driver-clash", verdict)
            .evidence(clash.drivers.iter().map(|index| format!("loaded: {}", icd(index))))
            .evidence(clash.fault.iter().map(|fault| format!("together they {}", fault.told())))
            .evidence(&clash.message)
            .evidence(shadowed.iter().map(|(own, copy)| {
                format!("alone it has {}, but {} is loaded first", own.display(), copy.display())
            }))
            .evidence(output_tail(&clash.output))
            .evidence(clash.likewise.iter().map(|i| format!("the same happens beside {}", icd(i))));
        let newer_runtime =
            shadowed.iter().find(|(own, _)| clash.message.is_some() && stem(own) == "libstdc++");
        if let Some((own, _)) = newer_runtime {
            let remedy =
                "Load the newer libstdc++ first, or choose one driver with OCL_ICD_VENDORS.";
            return finding.remedy(remedy).with([("LD_PRELOAD", Some(own))]);
        }
        let finding = finding.remedy("Give each program one of them.");
        match victim.icd.file.as_ref().filter(|_| facts.has_ocl_icd()) {
            Some(file) => finding.with([("OCL_ICD_VENDORS", Some(file))]),
            None => finding.with([
                ("OCL_ICD_VENDORS", Some(NEW_FOLDER)),
                ("OCL_ICD_FILENAMES", Some(&victim.icd.library())),
            ]),
        }
    };
    facts.clashes.iter().map(judge).collect()
}
