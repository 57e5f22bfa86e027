//! What is asked of an inquiry, and what it answers.

use super::lab::Trial;
use super::outcome::Outcome;
use super::wanted::Wanted;
use crate::doctor::host::Change;
use crate::snapshot::Failure;

pub struct Question {
    pub trial: Trial,
    pub wanted: Wanted,
    /// The variables that are set, and that stay so in every trial.
    pub kept: Vec<String>,
    /// Known changes that may help. Each is made whole, or not at all.
    pub switches: Vec<Vec<Change>>,
    pub concern: Concern,
}

/// Why the question is asked. That decides how many trials it is worth.
#[derive(Clone, Copy, PartialEq)]
pub enum Concern {
    /// There may be a device that nobody misses. The machine is healthy, so few trials are made.
    Idle,
    /// Drivers that work alone do worse together. The cause is more likely in them than in a variable.
    Clash,
    /// A device is missing or fails.
    Lack,
}

/// An outcome, and what was learnt of its cause.
#[derive(Clone, Default)]
pub struct Case {
    pub outcome: Outcome,
    pub inquiry: Inquiry,
}

#[derive(Clone, Default)]
pub struct Inquiry {
    pub cure: Option<Cure>,
    /// What came of a bare environment, if that was tried and was no better.
    pub bare: Option<Bare>,
    /// The switches that were tried in vain.
    pub failed_switches: Vec<Vec<Change>>,
    /// A failure that did not come again. The case has the later outcome.
    pub unrepeated: Option<Failure>,
    /// A better outcome that the very same trial gives now and then. Nothing else can be learnt then.
    pub at_times: Option<Outcome>,
}

#[derive(Clone)]
pub struct Bare {
    /// The removals that had to be left out, since it does worse without those variables.
    pub needed: Vec<Change>,
    /// The filters and other variables that no trial was allowed to remove.
    pub kept: Vec<String>,
    /// Whether it failed in the same phase with all the removals made.
    pub fails_alike: bool,
}

#[derive(Clone, Default)]
pub struct Cure {
    pub switches: Vec<Vec<Change>>,
    pub removals: Vec<Change>,
    /// What does harm only together with what is removed, and so may stay.
    pub partners: Vec<Change>,
    /// All the changes, in the order that they were made.
    pub changes: Vec<Change>,
    pub outcome: Outcome,
    /// Whether it brings back what was missing. Otherwise it only makes the failure quieter.
    pub restores: bool,
    /// The addresses of the missing GPUs that it brings back.
    pub gpus: Vec<String>,
    /// The devices of other drivers that it costs.
    pub costs: Vec<String>,
}

impl Case {
    pub fn cure(&self) -> Option<&Cure> {
        self.inquiry.cure.as_ref().filter(|cure| cure.restores)
    }
}
