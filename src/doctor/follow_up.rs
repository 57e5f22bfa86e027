//! The trials that follow the first ones: of what lacks something, and of how other programs fare.

use super::driver::Driver;
use super::facts::Facts;
use super::host::{Change, Program};
use super::knowledge::variables::RUSTICL_ENABLE;
use super::knowledge::vendors::Vendor;
use super::questions;
use super::trials::clash::{self, Member};
use super::trials::{
    self, Case, Concern, Cure, Depth, Lab, Outcome, Phase, Trial, inquire, program,
};
use crate::probe::Library;
use crate::snapshot::Icd;
use crate::sys::threads::{alongside, in_parallel};

pub fn run(facts: &mut Facts, lab: &Lab, program: Option<&Program>) {
    if facts.can_choose_drivers() {
        inquire_into_each(facts, lab);
        inquire_into_clashes(facts, lab);
        try_in_other_programs(facts, lab, program);
    } else {
        inquire_into_all(facts, lab);
    }
    if let Some(program) = program {
        facts.program = examine_program(facts, lab, program);
        facts.has_skipped_program = facts.program.is_none();
    }
}

fn inquire_into_each(facts: &mut Facts, lab: &Lab) {
    let mut order: Vec<usize> = (0..facts.drivers.len()).collect();
    // rusticl is not switched on for a GPU that another driver can be brought to serve.
    order.sort_by_key(|&index| facts.drivers[index].is_rusticl());
    for index in order {
        let driver = &facts.drivers[index];
        if driver.is_twin || matches!(driver.library, Library::NotDriver) {
            continue;
        }
        let Some(alone) = driver.alone() else { continue };
        let Some(question) = questions::for_driver(facts, driver, alone) else { continue };
        let mut case = inquire(lab, &question, alone.clone());
        if let Some(cure) = &mut case.inquiry.cure {
            // A crash takes down every program, so it is enough that an unneeded driver goes quiet.
            cure.restores |= question.wanted.any_device && facts.knows_device();
            if !cure.removals.is_empty() {
                cure.costs = costs(facts, lab, driver, cure);
            }
        }
        facts.drivers[index].case = Some(case);
    }
}

/// The devices that other drivers lose by this one's cure.
fn costs(facts: &Facts, lab: &Lab, cured: &Driver, cure: &Cure) -> Vec<String> {
    let mut others = members(facts);
    others.retain(|member| *member.icd != cured.icd && member.alone.has_device());
    let lost = in_parallel(others, |member| {
        let outcome = lab.run(&Trial::alone(member.icd).with(&cure.changes), Depth::Listing);
        member.alone.lost_in(&outcome)
    });
    lost.concat()
}

/// The drivers that are not erratic, each once.
fn members(facts: &Facts) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    for (index, driver) in facts.drivers.iter().enumerate() {
        let is_first = driver.path().is_some() && facts.earlier_with_library(index).is_none();
        if is_first
            && !driver.is_erratic()
            && let Some(alone) = driver.alone()
        {
            members.push(Member { icd: &driver.icd, alone });
        }
    }
    members
}

/// As programs get them, unless one is erratic. That would hide what happens to the others.
fn sound_drivers(facts: &Facts) -> Trial {
    if facts.drivers.iter().any(Driver::is_erratic) {
        clash::trial(&members(facts))
    } else {
        Trial::default()
    }
}

fn inquire_into_clashes(facts: &mut Facts, lab: &Lab) {
    let trial = sound_drivers(facts);
    let is_loaders_doing = facts.better_loader().is_some() || facts.lacks_slash();
    if is_loaders_doing || lab.timeouts.is_expired() || members(facts).is_empty() {
        return;
    }
    let is_whole = trial.drivers.is_none();
    let outcome = if is_whole { facts.together.clone() } else { lab.run(&trial, Depth::Report) };
    if !clash::is_harmed(&members(facts), &outcome) {
        return;
    }
    let case = inquire(lab, &questions::for_all(facts, trial, &outcome), outcome);
    let is_harmed = clash::is_harmed(&members(facts), &case.outcome);
    if is_whole {
        facts.together = case.outcome.clone();
    }
    let mut clashes = Vec::new();
    if is_harmed && case.cure().is_none() && case.inquiry.at_times.is_none() {
        clashes = clash::find(lab, &members(facts), &case.outcome);
    }
    match clashes.pop_if(|clash| clash.drivers.len() == 1) {
        Some(lone) => blame(facts, &lone.victim, case),
        None if clashes.is_empty() => facts.shared = Some(case),
        None => facts.clashes = clashes,
    }
}

fn blame(facts: &mut Facts, icd: &Icd, case: Case) {
    if let Some(driver) = facts.drivers.iter_mut().find(|driver| driver.icd == *icd) {
        let platforms = driver.platforms().into();
        driver.case = Some(Case { outcome: Outcome { platforms, ..case.outcome }, ..case });
    }
}

/// Where the loader always loads every driver, or there is none.
fn inquire_into_all(facts: &mut Facts, lab: &Lab) {
    let mut outcome = facts.together.clone();
    if outcome.symptom.is_none() && outcome.has_device() {
        outcome = lab.run(&Trial::default(), Depth::Kernel);
    }
    // Where no GPU is known to be missing, a filter may yet hide all of a vendor's.
    let mut vendors = Vendor::ALL.into_iter().filter(|&v| facts.loaded_driver_of(v).is_some());
    let may_hide_gpus = vendors.any(|v| v.filters().iter().any(|name| facts.environment.has(name)));
    let question = questions::for_all(facts, Trial::default(), &outcome);
    if question.concern == Concern::Idle && !may_hide_gpus {
        return;
    }
    let mut suspects: Vec<Icd> = Vec::new();
    if outcome.phase() == Some(Phase::Start) {
        suspects.extend(facts.registrations.icds().cloned());
    }
    // Side by side, so that a hang is waited out only once more.
    let (starts, case) = alongside(
        || in_parallel(&suspects, |icd| trials::start_without_loader(icd, lab.timeouts)),
        || inquire(lab, &question, outcome),
    );
    if case.cure().is_some() || case.outcome.symptom.is_none() || starts.iter().all(Option::is_none)
    {
        facts.shared = Some(case);
        return;
    }
    for (icd, outcome) in suspects.iter().zip(starts) {
        if let Some(outcome) = outcome {
            blame(facts, icd, Case { outcome, inquiry: case.inquiry.clone() });
        }
    }
}

/// Whether the drivers that work here would also work in a service, and in a C++ program.
fn try_in_other_programs(facts: &mut Facts, lab: &Lab, program: Option<&Program>) {
    let is_unsteady = facts.cases().any(|(_, case)| case.inquiry.at_times.is_some());
    if is_unsteady || lab.timeouts.is_expired() {
        return;
    }
    let has_switch = facts.environment.has(RUSTICL_ENABLE);
    in_parallel(&mut facts.drivers, |driver| {
        let Some(alone) = driver.alone().filter(|a| a.has_device() && a.symptom.is_none()) else {
            return;
        };
        let member = Member { icd: &driver.icd, alone };
        let mut needs_switch = false;
        if has_switch && driver.is_rusticl() {
            let trial = Trial::alone(&driver.icd).with(&[Change::unset(RUSTICL_ENABLE)]);
            needs_switch = lab.run(&trial, Depth::Listing).is_worse_than(alone);
        }
        // A program that is named is examined with the libraries that it really has.
        if program.is_none() && !driver.is_twin {
            driver.beside_cxx = program::beside_cxx(lab, &member);
        }
        driver.needs_switch = needs_switch;
    });
}

/// `None` if the drivers hang even without it, or the deadline passes.
fn examine_program(facts: &Facts, lab: &Lab, program: &Program) -> Option<program::ProgramCase> {
    let trial = sound_drivers(facts);
    if trial.drivers.is_none() && facts.together.has_hung() {
        return None;
    }
    let case = program::examine(lab, program, &trial, &members(facts));
    if lab.timeouts.is_expired() { None } else { Some(case) }
}
