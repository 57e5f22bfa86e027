//! The verdict on the machine, as text and JSON.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use itertools::join;
use serde_json::{Value, json};

use super::device::DeviceVerdict;
use crate::catalog::CL_PLATFORM_NAME;
use crate::snapshot::{Culprit, DeviceId, Failure, Fault, Selection, Snapshot, cards};
use crate::text::{printable, titled};

/// What must pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    /// This many cards.
    AtLeast(usize),
    /// Every selected device that may be of the wanted type, and at least one.
    All,
}

pub struct Verdict {
    pub(super) devices: Vec<DeviceVerdict>,
    count: Count,
    /// Whether all devices must pass, and a report has left some out.
    has_unseen: bool,
    /// The first device of each card that passes.
    passing: BTreeSet<DeviceId>,
    /// Devices that were named, but are not there.
    missing: Vec<DeviceId>,
    start_failure: Option<Failure>,
    pub(super) failed_platforms: Vec<FailedPlatform>,
    pub(super) faults: Vec<Fault>,
}

/// A platform that cannot list its devices.
pub struct FailedPlatform {
    number: u32,
    name: Option<String>,
    failure: Failure,
}

impl FailedPlatform {
    pub fn title(&self) -> String {
        format!("platform {}", titled(self.number, self.name.as_deref()))
    }

    pub fn message(&self) -> String {
        format!("cannot list its devices: {}", self.failure)
    }
}

impl Verdict {
    pub(super) fn new(
        mut devices: Vec<DeviceVerdict>,
        count: Count,
        snapshot: &Snapshot,
        selection: &Selection,
    ) -> Verdict {
        link_cards(&mut devices);
        let failed_platforms = snapshot.real_platforms().filter_map(|platform| {
            let failure = platform.online.as_ref().err()?.clone();
            let name = platform.subject().text(CL_PLATFORM_NAME).map(|name| name.trim().into());
            Some(FailedPlatform { number: platform.number, name, failure })
        });
        let cards = |passes| {
            let own = devices.iter().filter(|d| !d.is_spared && d.passes() == passes);
            BTreeSet::from_iter(own.map(DeviceVerdict::card))
        };
        let is_partial =
            snapshot.is_partial || snapshot.real_platforms().any(|p| p.omitted != Some(0));
        Verdict {
            passing: if count == Count::All { &cards(true) - &cards(false) } else { cards(true) },
            devices,
            count,
            has_unseen: count == Count::All && selection.is_everything() && is_partial,
            missing: snapshot.missing(selection),
            start_failure: snapshot.start_failure.clone(),
            failed_platforms: failed_platforms.collect(),
            faults: snapshot.faults.clone(),
        }
    }

    fn cards(&self) -> usize {
        let meant = self.devices.iter().filter(|device| !device.is_spared);
        BTreeSet::from_iter(meant.map(DeviceVerdict::card)).len()
    }

    /// How many cards must pass.
    fn wanted(&self) -> usize {
        if let Count::AtLeast(count) = self.count { count } else { self.cards().max(1) }
    }

    /// A platform that cannot list its devices may have one that would fail.
    pub(super) fn has_enough(&self) -> bool {
        let may_hide =
            self.has_unseen || (self.count == Count::All && !self.failed_platforms.is_empty());
        self.passing.len() >= self.wanted() && self.missing.is_empty() && !may_hide
    }

    pub fn passed(&self) -> bool {
        let all_ran = self.devices.iter().all(DeviceVerdict::passes_tests);
        self.has_enough() && all_ran && self.faults.is_empty()
    }

    /// One line, since a scheduler keeps no more as its reason for draining the node.
    pub fn summary(&self) -> String {
        let (passing, cards) = (self.passing.len(), self.cards());
        let wanted = match self.count {
            Count::All if cards > 0 => "all".into(),
            _ => self.wanted().to_string(),
        };
        let mut parts = vec![format!("{passing} of {cards} devices passed, {wanted} wanted")];
        parts.extend(self.has_unseen.then(|| "the report may leave devices out".into()));
        if !self.missing.is_empty() {
            parts.push(format!("missing {}", join(&self.missing, ", ")));
        }
        let failed = self.devices.iter().filter(|device| device.has_failed_test());
        let (runs, memories): (Vec<_>, Vec<_>) = failed.partition(|d| d.run_failure().is_some());
        for (test, count) in [("test kernel", runs.len()), ("memory test", memories.len())] {
            parts.extend((count > 0).then(|| format!("the {test} failed on {count}")));
        }
        if let Some((first, others)) = self.faults.split_first() {
            let is_certain = |f: &Fault| f.failure.is_certain_fault();
            let kind =
                if self.faults.iter().any(is_certain) { "a driver crashed or hung: " } else { "" };
            let more = (!others.is_empty()).then(|| format!(" (and {} more)", others.len()));
            parts.push(format!("{kind}{first}{}", more.unwrap_or_default()));
        }
        parts.extend(self.first_failing().map(|d| format!("{}: {}", d.title(), d.message())));
        if !self.has_enough() {
            let repeat = self.devices.iter().find_map(|device| Some((device.id, device.same_as?)));
            parts.extend(repeat.map(|(id, first)| format!("{id} is the same card as {first}")));
            let refused = self.failed_platforms.iter().find(|p| !p.failure.is_fault());
            parts.extend(refused.map(|p| format!("{} {}", p.title(), p.message())));
            parts.extend(self.start_failure.iter().map(ToString::to_string));
        }
        parts.join("; ")
    }

    /// The device that best explains a failed check, unless the first fault already names it.
    fn first_failing(&self) -> Option<&DeviceVerdict> {
        let is_short = self.passing.len() < self.wanted();
        let is_cause = |device: &&DeviceVerdict| {
            let is_lost = !device.passes() && !self.passing.contains(&device.card());
            device.has_failed_test() || (is_short && is_lost)
        };
        let causes = self.devices.iter().filter(is_cause);
        let first =
            causes.min_by_key(|d| (!d.has_failed_test(), d.is_spared, d.is_other_type()))?;
        let culprit = self.faults.first().map(|fault| &fault.culprit);
        let is_named = matches!(culprit, Some(Culprit::Device { id, .. }) if *id == first.id);
        (!is_named).then_some(first)
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let mut lines = self.devices.iter().map(|d| format!("{}: {}", d.title(), d.message()));
        lines.try_for_each(|line| writeln!(out, "{}", printable(&line)))
    }

    pub fn to_json(&self) -> Value {
        let platform = |FailedPlatform { number, name, failure }: &FailedPlatform| json!({ "platform": number, "name": name, "error": failure.to_string() });
        json!({
            "passed": self.passed(),
            "count": { "wanted": self.wanted(), "found": self.passing.len() },
            "devices": Value::from_iter(self.devices.iter().map(DeviceVerdict::to_json)),
            "missing": Value::from_iter(self.missing.iter().map(ToString::to_string)),
            "faults": Value::from_iter(self.faults.iter().map(|fault| json!(fault))),
            "failed_platforms": Value::from_iter(self.failed_platforms.iter().map(platform)),
        })
    }
}

pub(super) fn link_cards(devices: &mut [DeviceVerdict]) {
    // Where an address repeats, passing devices are matched first, so that none counts twice.
    devices.sort_by_key(|device| (device.id.platform, !device.passes()));
    let numbers = cards::number_listed(devices, |device| (device.id, &device.identity));
    let mut firsts = HashMap::new();
    for (device, number) in devices.iter_mut().zip(numbers) {
        let first = *firsts.entry(number).or_insert(device.id);
        device.same_as = (first != device.id).then_some(first);
    }
    devices.sort_unstable_by_key(|device| device.id);
}
