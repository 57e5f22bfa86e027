//! Why a machine failed, in one line, since a scheduler keeps no more as its reason for draining a node.

use itertools::{Itertools, join};

use super::cards::{Count, Physical};
use super::device::DeviceVerdict;
use super::verdict::Verdict;
use crate::snapshot::{Culprit, Fault};
use crate::text::counted;

impl Verdict {
    pub fn summary(&self) -> String {
        if let Some(error) = &self.error {
            return error.clone();
        }
        let mut parts = Vec::new();
        if self.passing.len() < self.wanted() {
            parts.push(self.tally());
        }
        if let Some(wanted) = self.wanted_physical.filter(|_| self.lacks_physical()) {
            let Physical { found, passing } = self.physical;
            let cards = counted(found, "physical card");
            parts.push(if found < wanted {
                format!("{cards} found, {wanted} wanted")
            } else {
                format!("{passing} of {cards} passed, {wanted} wanted")
            });
        }
        parts.extend(self.partitions());
        if self.has_unseen && (self.count == Count::All || self.cards() < self.wanted()) {
            parts.push("the report may leave devices out".into());
        }
        if !self.missing.is_empty() {
            parts.push(format!("missing {}", join(&self.missing, ", ")));
        }
        let failed = self.devices.iter().filter(|device| device.results.have_failed());
        let tests: Vec<&str> = failed.filter_map(|device| device.results.failed_test()).collect();
        for test in tests.iter().unique() {
            parts.push(format!(
                "{test} failed on {}",
                tests.iter().filter(|own| *own == test).count()
            ));
        }
        parts.extend(self.faults_in_brief());
        if let Some(device) = self.first_failing() {
            parts.push(format!("{}: {}", device.located(device.title()), device.message()));
        }
        if !self.has_enough() {
            parts.extend(self.reasons_for_too_few());
        }
        let is_explained = self.has_unseen || !self.faults.is_empty();
        let is_absent = self.cards() < self.wanted()
            || Some(self.physical.found) < self.wanted_physical
            || !self.missing.is_empty();
        if is_absent && !is_explained {
            let place = if self.origin.is_live { "" } else { " on that machine" };
            parts.push(format!("run 'clinfo doctor'{place} for the cause"));
        }
        parts.join("; ")
    }

    /// How many cards there are, or how many of them passed, against how many must.
    pub(super) fn tally(&self) -> String {
        let cards = counted(self.cards(), self.noun());
        let (passing, wanted) = (self.passing.len(), self.wanted());
        if self.cards() < wanted {
            format!("{cards} found, {wanted} wanted")
        } else if let Count::AtLeast(_) = self.count {
            format!("{passing} of {cards} passed, {wanted} wanted")
        } else {
            format!("{passing} of {cards} passed, all wanted")
        }
    }

    /// What a pass must not keep quiet about, unless physical cards were counted.
    pub fn warning(&self) -> Option<String> {
        let partitions = self.partitions().filter(|_| self.wanted_physical.is_none())?;
        Some(format!("{partitions}; --cards N counts those"))
    }

    /// What must be said if the count takes partitions for cards.
    fn partitions(&self) -> Option<String> {
        if self.physical.found == self.cards() {
            return None;
        }
        let (all, cards) = (counted(self.cards(), self.noun()), self.physical.found);
        Some(format!("the {all} are only {}, in partitions", counted(cards, "physical card")))
    }

    pub(super) fn with_partitions(&self, words: &str) -> String {
        self.partitions().map_or(words.into(), |partitions| format!("{words}; {partitions}"))
    }

    /// What the cards that are counted all are.
    fn noun(&self) -> &'static str {
        let meant = self.devices.iter().filter(|device| !device.is_spared);
        let kinds: Vec<&Option<String>> = meant.map(|device| &device.kind).dedup().collect();
        let kind = match kinds[..] {
            [] => &self.wanted_type,
            [only] => only,
            _ => &None,
        };
        match kind.as_deref() {
            Some("gpu") => "GPU",
            Some("cpu") if self.wanted_type == *kind => "CPU",
            Some("accelerator") => "accelerator",
            _ => "device",
        }
    }

    fn faults_in_brief(&self) -> Option<String> {
        let (first, others) = self.faults.split_first()?;
        let mut text = self.told(first);
        if self.faults.iter().any(|fault| fault.failure.is_certain_fault()) {
            text = format!("a driver crashed or hung: {text}");
        }
        if !others.is_empty() {
            text += &format!(" (and {} more)", others.len());
        }
        Some(text)
    }

    /// A fault, and which card it was.
    pub(super) fn told(&self, fault: &Fault) -> String {
        match self.device_of(&fault.culprit) {
            Some(device) => device.located(fault.to_string()),
            None => fault.to_string(),
        }
    }

    fn device_of(&self, culprit: &Culprit) -> Option<&DeviceVerdict> {
        let Culprit::Device { id, .. } = culprit else { return None };
        self.devices.iter().find(|device| device.id == *id)
    }

    /// What else can make fewer cards count than the user expects.
    fn reasons_for_too_few(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        if let Some((id, first)) = self.devices.iter().find_map(|d| Some((d.id, d.same_as?))) {
            reasons.push(format!("{id} is the same card as {first}"));
        }
        if let Some(platform) = self.failed_platforms.iter().find(|p| !p.failure.is_fault()) {
            reasons.push(format!("{} {}", platform.title(), platform.message()));
        }
        if let Some(failure) = &self.start_failure {
            reasons.push(failure.to_string());
        }
        reasons
    }

    /// The device that best explains a failed check, unless the first fault already names it.
    fn first_failing(&self) -> Option<&DeviceVerdict> {
        let is_short = self.passing.len() < self.wanted() || self.lacks_physical();
        let is_cause = |device: &&DeviceVerdict| {
            let is_lost = !device.passes() && !self.passing.contains(&device.card());
            device.results.have_failed() || (is_short && is_lost && !device.is_spared)
        };
        let causes = self.devices.iter().filter(is_cause);
        let first = causes.min_by_key(|d| (!d.results.have_failed(), d.is_other_type()))?;
        let named = self.faults.first().and_then(|fault| self.device_of(&fault.culprit));
        if named.is_some_and(|named| named.id == first.id) { None } else { Some(first) }
    }
}
