//! The verdict on the machine, as text and JSON.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use itertools::{Itertools, join};
use serde::Serialize;

use super::device::{DeviceJson, DeviceVerdict};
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
        let mut failed_platforms = Vec::new();
        for platform in snapshot.real_platforms() {
            if let Err(failure) = &platform.online {
                let name = platform.subject().text(CL_PLATFORM_NAME).map(|name| name.trim().into());
                failed_platforms.push(FailedPlatform {
                    number: platform.number,
                    name,
                    failure: failure.clone(),
                });
            }
        }
        let is_partial =
            snapshot.is_partial || snapshot.real_platforms().any(|p| p.omitted != Some(0));
        Verdict {
            passing: passing_cards(&devices, count),
            devices,
            count,
            has_unseen: count == Count::All && selection.is_everything() && is_partial,
            missing: snapshot.missing(selection),
            start_failure: snapshot.start_failure.clone(),
            failed_platforms,
            faults: snapshot.faults.clone(),
        }
    }

    fn cards(&self) -> usize {
        let meant = self.devices.iter().filter(|device| !device.is_spared);
        meant.map(DeviceVerdict::card).unique().count()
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
        if self.has_unseen {
            parts.push("the report may leave devices out".into());
        }
        if !self.missing.is_empty() {
            parts.push(format!("missing {}", join(&self.missing, ", ")));
        }
        let failed = self.devices.iter().filter(|device| device.has_failed_test());
        let (runs, memories): (Vec<_>, Vec<_>) = failed.partition(|d| d.run_failure().is_some());
        if !runs.is_empty() {
            parts.push(format!("the test kernel failed on {}", runs.len()));
        }
        if !memories.is_empty() {
            parts.push(format!("the memory test failed on {}", memories.len()));
        }
        parts.extend(self.faults_in_brief());
        if let Some(device) = self.first_failing() {
            parts.push(format!("{}: {}", device.title(), device.message()));
        }
        if !self.has_enough() {
            parts.extend(self.reasons_for_too_few());
        }
        parts.join("; ")
    }

    fn faults_in_brief(&self) -> Option<String> {
        let (first, others) = self.faults.split_first()?;
        let mut text = first.to_string();
        if self.faults.iter().any(|fault| fault.failure.is_certain_fault()) {
            text = format!("a driver crashed or hung: {text}");
        }
        if !others.is_empty() {
            text += &format!(" (and {} more)", others.len());
        }
        Some(text)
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
        for device in &self.devices {
            writeln!(out, "{}: {}", printable(&device.title()), printable(&device.message()))?;
        }
        Ok(())
    }

    pub fn to_json(&self) -> VerdictJson<'_> {
        let failed_platforms = self.failed_platforms.iter().map(|platform| PlatformJson {
            platform: platform.number,
            name: platform.name.as_deref(),
            error: platform.failure.to_string(),
        });
        VerdictJson {
            passed: self.passed(),
            count: CountJson { wanted: self.wanted(), found: self.passing.len() },
            devices: self.devices.iter().map(DeviceVerdict::to_json).collect(),
            missing: self.missing.iter().map(ToString::to_string).collect(),
            faults: &self.faults,
            failed_platforms: failed_platforms.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct VerdictJson<'a> {
    passed: bool,
    count: CountJson,
    devices: Vec<DeviceJson<'a>>,
    missing: Vec<String>,
    faults: &'a [Fault],
    failed_platforms: Vec<PlatformJson<'a>>,
}

#[derive(Serialize)]
struct CountJson {
    wanted: usize,
    found: usize,
}

#[derive(Serialize)]
struct PlatformJson<'a> {
    platform: u32,
    name: Option<&'a str>,
    error: String,
}

/// A card passes if one of its devices does. With `--count all`, all of them must.
fn passing_cards(devices: &[DeviceVerdict], count: Count) -> BTreeSet<DeviceId> {
    let meant = devices.iter().filter(|device| !device.is_spared);
    let (passing, failing): (Vec<_>, Vec<_>) = meant.partition(|device| device.passes());
    let mut cards: BTreeSet<DeviceId> = passing.iter().map(|device| device.card()).collect();
    if count == Count::All {
        for device in failing {
            cards.remove(&device.card());
        }
    }
    cards
}

/// Tells each device which earlier one is the same card.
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
