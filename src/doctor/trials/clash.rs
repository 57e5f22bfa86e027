//! Finding the drivers that work alone but not together.

use std::path::PathBuf;

use super::lab::{Lab, Trial};
use super::narrow::narrow;
use super::outcome::{Depth, Outcome, take_matching};
use crate::doctor::host::libraries::stem;
use crate::probe::Library;
use crate::snapshot::Icd;

/// A driver that does not crash or hang alone.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub icd: &'a Icd,
    pub alone: &'a Outcome,
}

pub struct Clash {
    /// In the order that they load. Two, unless it takes more. If it is one, that has a symptom in a
    /// call that only the drivers together are asked.
    pub drivers: Vec<Icd>,
    /// The one that loses devices. After a symptom it is the last.
    pub victim: Icd,
    pub outcome: Outcome,
    /// The dynamic linker's message on loading them in that order.
    pub message: Option<String>,
    /// Libraries that the victim loads alone, each with the other copy that it gets in their place.
    pub shadowed: Vec<(PathBuf, PathBuf)>,
}

pub fn trial(members: &[Member]) -> Trial {
    let drivers = members.iter().map(|member| member.icd.clone()).collect();
    Trial { drivers: Some(drivers), ..Trial::default() }
}

/// Whether the outcome of these drivers together is worse than each one's alone.
pub fn is_harmed(members: &[Member], together: &Outcome) -> bool {
    has_new_symptom(members, together) || !victims(members, together).is_empty()
}

/// Nothing is found unless the harm comes again.
pub fn find(lab: &Lab, members: &[Member], together: &Outcome) -> Vec<Clash> {
    let sound_time = members.iter().map(|member| member.alone.time).sum();
    let lab = if together.has_hung() { &lab.impatient(sound_time) } else { lab };
    if has_new_symptom(members, together) {
        let depth = together.depth_of_trouble();
        let group = narrow(members, |some| has_new_symptom(some, &lab.run(&trial(some), depth)));
        let outcome = lab.run(&trial(&group), depth);
        return match group.last() {
            Some(&last) if has_new_symptom(&group, &outcome) => {
                vec![examine(lab, &group, last, outcome)]
            }
            _ => Vec::new(),
        };
    }
    let mut clashes: Vec<Clash> = Vec::new();
    for victim in victims(members, together) {
        let mut others = members.to_vec();
        others.retain(|other| other.icd != victim.icd);
        let is_hit = |group: &[Member], outcome: &Outcome| {
            victims(group, outcome).iter().any(|member| member.icd == victim.icd)
        };
        let rivals = narrow(&others, |some| {
            let group = beside(victim, some, members);
            is_hit(&group, &lab.run(&trial(&group), Depth::Listing))
        });
        let group = beside(victim, &rivals, members);
        let outcome = lab.run(&trial(&group), Depth::Listing);
        if !rivals.is_empty() && is_hit(&group, &outcome) {
            clashes.push(examine(lab, &group, victim, outcome));
        }
    }
    clashes
}

/// The victim and some others, in the order of all.
fn beside<'a>(victim: Member, some: &[Member], all: &[Member<'a>]) -> Vec<Member<'a>> {
    let mut group = all.to_vec();
    group.retain(|member| member.icd == victim.icd || some.iter().any(|s| s.icd == member.icd));
    group
}

/// An error is not new if any of them has one alone.
fn has_new_symptom(members: &[Member], outcome: &Outcome) -> bool {
    let are_sound = members.iter().all(|member| member.alone.symptom.is_none());
    outcome.has_fault() || (outcome.symptom.is_some() && are_sound)
}

/// The drivers that have fewer devices in this outcome than alone.
fn victims<'a>(members: &[Member<'a>], outcome: &Outcome) -> Vec<Member<'a>> {
    let mut unmatched = outcome.platforms.clone();
    let mut victims = Vec::new();
    for member in members {
        let mut count = 0;
        for own in &member.alone.platforms {
            count += take_matching(&mut unmatched, own).map_or(0, |now| now.devices.len());
        }
        if count < member.alone.devices().count() {
            victims.push(*member);
        }
    }
    victims
}

fn examine(lab: &Lab, group: &[Member], victim: Member, outcome: Outcome) -> Clash {
    let names: Vec<String> = group.iter().map(|member| member.icd.library()).collect();
    let message = if outcome.has_fault() { None } else { load_error(lab, &names) };
    let mut shadowed = Vec::new();
    for own in victim.alone.libraries.difference(&outcome.libraries) {
        let others = group.iter().filter(|member| member.icd != victim.icd);
        let mut libraries = others.flat_map(|member| &member.alone.libraries);
        if let Some(copy) = libraries.find(|other| *other != own && stem(other) == stem(own)) {
            shadowed.push((own.clone(), copy.clone()));
        }
    }
    // What the linker names, or else the driver's own parts, are the likeliest cause.
    let is_suspect = |(own, _): &(PathBuf, PathBuf)| match &message {
        Some(message) => message.contains(&stem(own)),
        None => stem(own).starts_with(&stem(victim.icd.library())),
    };
    if shadowed.iter().any(is_suspect) {
        shadowed.retain(is_suspect);
    }
    let drivers = group.iter().map(|member| member.icd.clone()).collect();
    Clash { drivers, victim: victim.icd.clone(), outcome, message, shadowed }
}

/// What the dynamic linker says, if these libraries do not load in this order.
pub fn load_error(lab: &Lab, names: &[String]) -> Option<String> {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    match Library::open(&names, lab.timeouts) {
        Ok(Library::Unloadable(message)) => Some(message),
        _ => None,
    }
}
