//! Finding what in the environment costs a device, whatever its name.
//!
//! The search first looks for a lead: any changes that give a better outcome. It tries the known
//! switches, and then a bare environment. A variable that is needed can hide a lead, so if the bare one
//! is no better, it also tries parts of it. A lead is narrowed to the changes that matter, and those
//! are tried several times over before anything is accused. If something is still wrong, the search goes
//! on from there. If it finds no cure, the first trial is repeated, since a fault that comes and goes
//! makes every other trial worthless.

use std::time::{Duration, Instant};

use super::case::{Bare, Case, Concern, Cure, Inquiry, Question};
use super::lab::{Lab, Trial};
use super::narrow::{halves, narrow};
use super::outcome::{Depth, Outcome};
use crate::doctor::host::Change;

/// How often a hang may take its whole time. Any further trials are impatient, or are not made.
const MAX_WAITS: usize = 2;
/// No further part of the environment is tried after this. Some drivers take seconds to start.
const TIME_FOR_PARTS: Duration = Duration::from_secs(10);
/// A cure and the failure take turns this often, so that a fault which comes and goes by itself is not
/// put down to a variable. A failure without a cure is repeated as often. Slow drivers get fewer turns.
const MAX_TURNS: usize = 5;
const TIME_FOR_TURNS: Duration = Duration::from_secs(2);

/// Nothing else may be running, so that a failure can be nobody else's.
pub fn inquire(lab: &Lab, question: &Question, first: Outcome) -> Case {
    let mut search = Search {
        lab,
        question,
        depth: first.depth,
        waits: if first.is_stuck { MAX_WAITS } else { first.has_hung().into() },
        cure: Cure { outcome: first.clone(), ..Cure::default() },
        inquiry: Inquiry::default(),
        repeats: Vec::new(),
    };
    while search.is_lacking(&first) && search.improve() {}
    if search.cure.changes.is_empty() {
        return search.without_cure(first);
    }
    let Search { mut cure, mut inquiry, .. } = search;
    let wanted = &question.wanted;
    let gained = wanted.gpus_gained(&cure.outcome, &first);
    cure.gpus = gained.iter().map(|gpu| gpu.address.clone()).collect();
    cure.restores = wanted.is_gain(&cure.outcome, &first)
        || (cure.outcome.has_device() && first.symptom.is_some());
    inquiry.cure = Some(cure);
    Case { outcome: first, inquiry }
}

struct Search<'a> {
    lab: &'a Lab,
    question: &'a Question,
    /// That of the first outcome.
    depth: Depth,
    waits: usize,
    /// So far. Its outcome is the one to improve on.
    cure: Cure,
    inquiry: Inquiry,
    /// What came of each further trial without any change.
    repeats: Vec<Outcome>,
}

/// Changes that give a better outcome, most of which are likely to be needless.
struct Lead {
    switch: Vec<Change>,
    removals: Vec<Change>,
    outcome: Outcome,
}

impl Search<'_> {
    fn is_lacking(&self, first: &Outcome) -> bool {
        let (now, wanted) = (&self.cure.outcome, &self.question.wanted);
        now.symptom.is_some()
            || !now.has_device()
            || wanted.gpus_gained(now, first).len() < wanted.gpus.len()
            || (wanted.any_device && self.cure.changes.is_empty())
    }

    /// Adds to the cure, and says whether more may be found.
    fn improve(&mut self) -> bool {
        let Some(lead) = self.find_lead() else { return false };
        if self.question.concern == Concern::Idle && lead.removals.is_empty() {
            self.adopt(lead.switch, Vec::new(), lead.outcome);
            return false;
        }
        if self.is_better_unchanged(&lead) {
            return false;
        }
        let culprits = self.culprits(&lead);
        let partners = self.partners(&lead, &culprits);
        let changes = [lead.switch.clone(), culprits.clone()].concat();
        let Some(outcome) = self.confirm(&changes, &lead) else { return false };
        if !lead.switch.is_empty() && outcome.symptom.is_some() {
            return false;
        }
        self.cure.partners.extend(partners);
        self.adopt(lead.switch, culprits, outcome);
        true
    }

    /// Tells whether the failure stays, has gone by itself, or comes and goes.
    fn without_cure(mut self, first: Outcome) -> Case {
        if self.question.concern != Concern::Idle || !self.repeats.is_empty() {
            self.repeat();
        }
        let Some(better) = self.repeats.iter().find(|repeat| self.is_better(repeat)).cloned()
        else {
            return Case { outcome: first, inquiry: self.inquiry };
        };
        if self.repeats.iter().all(|repeat| self.is_better(repeat))
            && let Some(later) = self.run(&[], self.depth)
            && self.is_better(&later)
        {
            let inquiry = Inquiry { unrepeated: first.failure().cloned(), ..Inquiry::default() };
            return Case { outcome: later, inquiry };
        }
        Case { outcome: first, inquiry: Inquiry { at_times: Some(better), ..Inquiry::default() } }
    }

    fn repeat(&mut self) {
        let start = Instant::now();
        for _ in 0..MAX_TURNS {
            let Some(outcome) = self.run(&[], self.depth_of_trouble()) else { return };
            self.repeats.push(outcome);
            if start.elapsed() > TIME_FOR_TURNS {
                return;
            }
        }
    }

    fn adopt(&mut self, switch: Vec<Change>, removals: Vec<Change>, outcome: Outcome) {
        self.cure.changes.extend(switch.iter().chain(&removals).cloned());
        if !switch.is_empty() {
            self.cure.switches.push(switch);
        }
        self.cure.removals.extend(removals);
        self.cure.outcome = outcome;
    }

    fn find_lead(&mut self) -> Option<Lead> {
        let is_lack = self.question.concern == Concern::Lack;
        let switches = self.open_switches();
        for switch in &switches {
            // A device that a switch brings must work, too.
            let depth = if is_lack { self.depth } else { Depth::Listing };
            let outcome = self.run(switch, depth)?;
            if outcome.symptom.is_none()
                && self.question.wanted.is_gain(&outcome, &self.cure.outcome)
                && self.is_better(&outcome)
            {
                return Some(Lead { switch: switch.clone(), removals: Vec::new(), outcome });
            }
            if !self.inquiry.failed_switches.contains(switch) {
                self.inquiry.failed_switches.push(switch.clone());
            }
        }

        let mut removals = self.open_suspects();
        let mut outcome = self.run(&removals, self.depth_of_trouble())?;
        let fails_alike = outcome.phase().is_some() && outcome.phase() == self.cure.outcome.phase();
        let mut needed = Vec::new();
        let is_worse = outcome.is_worse_than(&self.cure.outcome);
        if is_worse && !removals.is_empty() && self.waits < MAX_WAITS {
            needed = self.needed_for_as_much(&removals, &outcome);
            removals = except(&removals, &needed);
            outcome = self.run(&removals, self.depth_of_trouble())?;
        }
        if self.is_better(&outcome) {
            return Some(Lead { switch: Vec::new(), removals, outcome });
        }
        let is_same = fails_alike || !outcome.is_worse_than(&self.cure.outcome);
        if self.cure.changes.is_empty() && is_same {
            self.inquiry.bare =
                Some(Bare { needed, kept: self.question.kept.clone(), fails_alike });
        }
        if is_lack { self.find_hidden_lead(&switches, &removals) } else { None }
    }

    /// If a harmful variable and a needed one have the same effect, a bare environment shows neither.
    fn find_hidden_lead(&mut self, switches: &[Vec<Change>], removals: &[Change]) -> Option<Lead> {
        let depth = self.depth_of_trouble();
        let mut parts: Vec<Vec<Change>> = Vec::new();
        parts.extend(removals.iter().filter(|c| c.is_likely()).map(|change| vec![change.clone()]));
        // A listing is cheap, and puts no load on a card that may be failing.
        parts.extend(halves(removals, if depth == Depth::Listing { 3 } else { 1 }));

        let with_switch = switches.iter().map(|switch| (switch.clone(), removals.to_vec()));
        let start = Instant::now();
        for (switch, removals) in with_switch.chain(parts.into_iter().map(|p| (Vec::new(), p))) {
            let outcome = self.run(&[&removals[..], &switch].concat(), depth)?;
            if self.is_better(&outcome) && !removals.is_empty() {
                return Some(Lead { switch, removals, outcome });
            }
            if start.elapsed() > TIME_FOR_PARTS {
                break;
            }
        }
        None
    }

    fn open_switches(&self) -> Vec<Vec<Change>> {
        // The one wait that is left belongs to the bare environment.
        if self.waits > 0 {
            return Vec::new();
        }
        let switches = self.question.switches.iter();
        switches.filter(|switch| !self.cure.switches.contains(switch)).cloned().collect()
    }

    /// Nothing is removed from a variable that a switch has set.
    fn open_suspects(&self) -> Vec<Change> {
        let mut suspects = except(&self.lab.environment.removals(), &self.cure.removals);
        suspects.retain(|suspect| {
            self.question.kept.iter().all(|name| suspect.name() != name.as_str())
        });
        for change in self.cure.switches.iter().flatten() {
            suspects.retain(|suspect| suspect.name() != change.name());
        }
        suspects
    }

    /// What must stay for the outcome to be no worse than it is now.
    fn needed_for_as_much(&self, removals: &[Change], bare: &Outcome) -> Vec<Change> {
        let now = &self.cure.outcome;
        let lists_less = !bare.loads || bare.lists_fewer_than(now);
        let depth = if lists_less { Depth::Listing } else { bare.depth };
        narrow_likely_first(removals, |kept| {
            !self.run_in_haste(&except(removals, kept), depth, bare).is_worse_than(now)
        })
    }

    fn culprits(&self, lead: &Lead) -> Vec<Change> {
        narrow_likely_first(&lead.removals, |some| {
            self.is_better_in_haste(&[some, &lead.switch].concat(), lead)
        })
    }

    /// What a culprit needs beside it to do harm.
    fn partners(&self, lead: &Lead, culprits: &[Change]) -> Vec<Change> {
        if culprits.is_empty() {
            return Vec::new();
        }
        let suspects = self.open_suspects();
        let helps_without = |kept: &[Change]| {
            self.is_better_in_haste(&[except(&suspects, kept), lead.switch.clone()].concat(), lead)
        };
        let mut needed = except(&suspects, &lead.removals);
        if needed.len() > 1 {
            needed = narrow(&needed, helps_without);
        }
        let others = except(&except(&suspects, &needed), culprits);
        let mut partners = Vec::new();
        for culprit in culprits {
            let kept = [&needed, std::slice::from_ref(culprit)].concat();
            if helps_without(&kept) {
                let found = narrow(&others, |some| !helps_without(&[&kept, some].concat()));
                partners.extend(except(&found, &partners));
            }
        }
        partners
    }

    /// The outcome of the changes at the full depth, if they help every time and nothing else does.
    fn confirm(&mut self, changes: &[Change], lead: &Lead) -> Option<Outcome> {
        let start = Instant::now();
        for turn in 0..MAX_TURNS {
            // The order varies, or a fault in every second process would pass for a cause.
            let is_cure_first = turn % 2 == 0;
            if !is_cure_first && self.is_better_unchanged(lead) {
                return None;
            }
            let with = self.run(changes, self.depth_of_trouble())?;
            if !self.is_better(&with) || (is_cure_first && self.is_better_unchanged(lead)) {
                return None;
            }
            if start.elapsed() > TIME_FOR_TURNS {
                break;
            }
        }
        if lead.removals.is_empty() && lead.outcome.depth == self.depth {
            return Some(lead.outcome.clone());
        }
        self.run(changes, self.depth).filter(|outcome| self.is_better(outcome))
    }

    fn depth_of_trouble(&self) -> Depth {
        self.cure.outcome.depth_of_trouble()
    }

    fn is_better(&self, outcome: &Outcome) -> bool {
        self.question.wanted.is_better(outcome, &self.cure.outcome)
    }

    /// Adds the changes to the cure so far. `None` if there may be no more trials.
    fn run(&mut self, changes: &[Change], depth: Depth) -> Option<Outcome> {
        if self.waits >= MAX_WAITS || self.lab.timeouts.is_expired() {
            return None;
        }
        let outcome = self.lab.run(&self.trial(changes), depth);
        self.waits += if outcome.is_stuck { MAX_WAITS } else { outcome.has_hung().into() };
        if self.lab.timeouts.is_expired() { None } else { Some(outcome) }
    }

    /// Once something has hung, this waits only a little longer than the `sound` outcome took.
    fn run_in_haste(&self, changes: &[Change], depth: Depth, sound: &Outcome) -> Outcome {
        if self.lab.timeouts.is_expired() {
            Outcome::default()
        } else if self.waits > 0 {
            self.lab.impatient(sound.time).run(&self.trial(changes), depth)
        } else {
            self.lab.run(&self.trial(changes), depth)
        }
    }

    fn is_better_in_haste(&self, changes: &[Change], lead: &Lead) -> bool {
        self.is_better(&self.run_in_haste(changes, self.depth_of_trouble(), &lead.outcome))
    }

    fn is_better_unchanged(&mut self, lead: &Lead) -> bool {
        let outcome = self.run_in_haste(&[], self.depth_of_trouble(), &lead.outcome);
        let is_better = self.is_better(&outcome);
        if !self.lab.timeouts.is_expired() {
            self.repeats.push(outcome);
        }
        is_better
    }

    fn trial(&self, changes: &[Change]) -> Trial {
        self.question.trial.with(&self.cure.changes).with(changes)
    }
}

/// Most causes have a likely name, and one trial then spares several.
fn narrow_likely_first(changes: &[Change], holds: impl Fn(&[Change]) -> bool) -> Vec<Change> {
    let likely: Vec<Change> = changes.iter().filter(|c| c.is_likely()).cloned().collect();
    if !likely.is_empty() && likely.len() < changes.len() && holds(&likely) {
        narrow(&likely, holds)
    } else {
        narrow(changes, holds)
    }
}

fn except(all: &[Change], unwanted: &[Change]) -> Vec<Change> {
    all.iter().filter(|change| !unwanted.contains(change)).cloned().collect()
}
