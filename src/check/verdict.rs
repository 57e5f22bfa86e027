//! The verdict on one machine.

use std::collections::BTreeSet;
use std::io::{self, Write};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::build::Build;
use super::cards::{self, Count, Physical};
use super::device::{DeviceJson, DeviceVerdict};
use super::features;
use crate::catalog::CL_PLATFORM_NAME;
use crate::fields::Filter;
use crate::snapshot::{DeviceId, Failure, Fault, Origin, Snapshot};
use crate::text::{printable, titled};

pub struct Verdict {
    pub(super) origin: Origin,
    /// Why the machine's file cannot be read. It then has no devices, and fails.
    pub(super) error: Option<String>,
    pub(super) devices: Vec<DeviceVerdict>,
    pub(super) count: Count,
    /// What `--type` asks for.
    pub(super) wanted_type: Option<String>,
    /// Whether a report may have left out devices that would count.
    pub(super) has_unseen: bool,
    /// The first device of each card that passes.
    pub(super) passing: BTreeSet<DeviceId>,
    pub(super) physical: Physical,
    /// What `--cards` asks for.
    pub(super) wanted_physical: Option<usize>,
    /// Devices that were named, but are not there.
    pub(super) missing: Vec<DeviceId>,
    pub(super) start_failure: Option<Failure>,
    pub(super) failed_platforms: Vec<FailedPlatform>,
    pub(super) faults: Vec<Fault>,
}

/// A platform that cannot list its devices.
pub struct FailedPlatform {
    number: u32,
    name: Option<String>,
    pub failure: Failure,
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
        wanted_physical: Option<usize>,
        filter: &Filter,
        snapshot: &Snapshot,
    ) -> Verdict {
        let selection = &filter.selection;
        cards::link(&mut devices);
        let passing = cards::passing(&devices, count);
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
            origin: snapshot.origin.clone(),
            error: None,
            wanted_type: filter.wanted_type.as_ref().map(|wanted| wanted.wanted().bare()),
            physical: cards::physical(&devices, &passing),
            wanted_physical,
            passing,
            devices,
            count,
            has_unseen: selection.is_everything() && is_partial,
            missing: snapshot.missing(selection),
            start_failure: snapshot.start_failure.clone(),
            failed_platforms,
            faults: snapshot.faults.clone(),
        }
    }

    /// How many cards the count means, whether or not they pass.
    pub(super) fn cards(&self) -> usize {
        let meant = self.devices.iter().filter(|device| !device.is_spared);
        meant.map(DeviceVerdict::card).unique().count()
    }

    /// How many cards must pass.
    pub(super) fn wanted(&self) -> usize {
        if let Count::AtLeast(count) = self.count { count } else { self.cards().max(1) }
    }

    /// A platform that cannot list its devices may have one that would fail.
    pub(super) fn has_enough(&self) -> bool {
        let may_hide =
            self.count == Count::All && (self.has_unseen || !self.failed_platforms.is_empty());
        self.passing.len() >= self.wanted()
            && !self.lacks_physical()
            && self.missing.is_empty()
            && !may_hide
    }

    pub(super) fn lacks_physical(&self) -> bool {
        self.wanted_physical.is_some_and(|wanted| self.physical.passing < wanted)
    }

    pub fn passed(&self) -> bool {
        let all_ran = self.devices.iter().all(|device| device.results.pass());
        self.has_enough() && all_ran && self.faults.is_empty()
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for device in &self.devices {
            writeln!(out, "{}: {}", printable(&device.title()), printable(&device.message()))?;
            for line in device.results.builds.iter().flat_map(Build::lines) {
                writeln!(out, "  {}", printable(&line))?;
            }
        }
        let tested = self.devices.iter().filter(|device| device.results.has_all_features);
        let rows: Vec<_> = tested.map(|device| (device.id, &device.results.features[..])).collect();
        for line in features::text::lines(&rows) {
            writeln!(out, "{line}")?;
        }
        Ok(())
    }

    /// The name and text of a file for each failure that a kernel shows.
    pub fn kernels(&self) -> Vec<(String, String)> {
        self.devices.iter().flat_map(DeviceVerdict::kernels).collect()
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
            cards: CardsJson { wanted: self.wanted_physical, found: self.physical.passing },
            devices: self.devices.iter().map(DeviceVerdict::to_json).collect(),
            missing: self.missing.iter().map(ToString::to_string).collect(),
            faults: &self.faults,
            failed_platforms: failed_platforms.collect(),
            host: self.origin.host.as_deref(),
        }
    }
}

/// The verdict on one machine.
#[derive(Serialize, JsonSchema)]
pub struct VerdictJson<'a> {
    /// Whether the check is met, with no failed test and no fault.
    passed: bool,
    /// What `--count` counts: cards, with each partition of one taken for a card.
    count: CountJson,
    /// What `--cards` counts: physical cards.
    cards: CardsJson,
    /// Every device that was considered, whether or not it meets the requirements.
    devices: Vec<DeviceJson<'a>>,
    /// The devices that `-d` names and that are not there, as P:D.
    missing: Vec<String>,
    /// The drivers' crashes and hangs.
    faults: &'a [Fault],
    /// The platforms that cannot list their devices.
    failed_platforms: Vec<PlatformJson<'a>>,
    /// The machine's name, or null if that is unknown.
    host: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct CountJson {
    /// How many must pass. For `--count all`, that is every card that `--type` and `-d` choose, and
    /// at least 1.
    wanted: usize,
    /// How many pass.
    found: usize,
}

#[derive(Serialize, JsonSchema)]
struct CardsJson {
    /// How many must pass, or null without `--cards`.
    wanted: Option<usize>,
    /// How many pass in all their partitions.
    found: usize,
}

#[derive(Serialize, JsonSchema)]
struct PlatformJson<'a> {
    /// Its number, the P of P:D.
    platform: u32,
    /// Its name, or null if that is unknown.
    name: Option<&'a str>,
    /// The error cell of the call that failed.
    error: String,
}
