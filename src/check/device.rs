//! The verdict on one device.

use std::collections::HashSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::build::{Build, BuildJson};
use super::features::{Row, RowJson};
use super::memory_verdict::{MemoryJson, MemoryVerdict};
use super::results::{Results, RunJson};
use crate::catalog::{CL_DEVICE_NAME, CL_DEVICE_TYPE, CL_DRIVER_VERSION, CL_PLATFORM_NAME};
use crate::fields::{Datum, Field, Requirement};
use crate::snapshot::cards::Identity;
use crate::snapshot::{DeviceId, Subject};
use crate::text::{printable, titled};

pub struct DeviceVerdict {
    pub id: DeviceId,
    name: Option<String>,
    /// Such as `gpu`.
    pub kind: Option<String>,
    whereabouts: Whereabouts,
    pub identity: Identity,
    /// The first device that is the same card, if that is another.
    pub same_as: Option<DeviceId>,
    /// If its platform has other partitions of its physical card, the first of them all.
    pub partition_of: Option<DeviceId>,
    unmet: Vec<Unmet>,
    /// Whether the count does not mean it, since it is of another type.
    pub is_spared: bool,
    pub results: Results,
}

/// What someone needs to find the physical card. P:D numbers change when one is lost.
#[derive(Serialize, JsonSchema)]
struct Whereabouts {
    /// The PCI address, such as 0000:17:00.0, or null if that is unknown.
    pci: Option<String>,
    /// The device's UUID, or null if that is unknown.
    uuid: Option<String>,
    /// The platform's name, or null if that is unknown.
    platform: Option<String>,
    /// The driver's version, or null if that is unknown.
    driver: Option<String>,
}

/// A requirement that a device does not meet.
#[derive(Serialize, JsonSchema)]
struct Unmet {
    /// The field's name, as `clinfo fields` spells it.
    field: &'static str,
    /// One of = != < <= > >= ~ !~.
    operator: &'static str,
    /// The required value, in the field's unit. Alternatives are one string, with | between them.
    wanted: Datum,
    /// The device's value, or null if that is unknown.
    found: Option<Datum>,
    /// The same, for people.
    message: String,
    #[serde(skip)]
    is_about_type: bool,
}

impl DeviceVerdict {
    pub fn of<'a>(
        id: DeviceId,
        device: Subject,
        requirements: impl Iterator<Item = &'a Requirement>,
    ) -> DeviceVerdict {
        let mut unmet = Vec::new();
        for requirement in requirements {
            let Some(message) = requirement.shortfall(id, device) else { continue };
            unmet.push(Unmet {
                field: requirement.field.name,
                operator: requirement.operator(),
                wanted: requirement.wanted(),
                found: requirement.field.read(id, device),
                message,
                is_about_type: requirement.field.params() == [CL_DEVICE_TYPE],
            });
        }
        let text = |param| device.text(param).map(|text| text.trim().to_owned());
        DeviceVerdict {
            id,
            name: text(CL_DEVICE_NAME),
            kind: Field::named("type").read(id, device).map(|kind| kind.bare()),
            whereabouts: Whereabouts {
                pci: device.stated_address().and(device.address()).map(|pci| pci.to_string()),
                uuid: device.uuid(),
                platform: text(CL_PLATFORM_NAME),
                driver: text(CL_DRIVER_VERSION),
            },
            identity: Identity::of(device),
            same_as: None,
            partition_of: None,
            unmet,
            is_spared: false,
            results: Results::default(),
        }
    }

    pub fn matches(&self) -> bool {
        self.unmet.is_empty()
    }

    /// Whether it is not even of the wanted type, like the CPU in a check of GPUs.
    pub fn is_other_type(&self) -> bool {
        self.unmet.iter().any(|unmet| unmet.is_about_type && unmet.found.is_some())
    }

    pub fn passes(&self) -> bool {
        self.matches() && self.results.pass()
    }

    /// The first device that is the same card, which may be this one.
    pub fn card(&self) -> DeviceId {
        self.same_as.unwrap_or(self.id)
    }

    pub fn title(&self) -> String {
        titled(self.id, self.name.as_deref())
    }

    /// For each failure of a feature that has one, a file's name and the kernel that shows it.
    pub fn kernels(&self) -> Vec<(String, String)> {
        let device = printable(&self.located(format!("device {}", self.title()))).into_owned();
        let mut files = Vec::new();
        // Several features can have one failure.
        let mut seen = HashSet::new();
        for row in &self.results.features {
            for problem in &row.problems {
                let Some(kernel) = problem.kernel.as_ref().filter(|&kernel| seen.insert(kernel))
                else {
                    continue;
                };
                let name = format!("{} {} {}", self.id, row.name, problem.function);
                let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let name = words.filter(|word| !word.is_empty()).join("-");
                files.push((name + ".cl", format!("// {}, on {device}.\n{kernel}", row.name)));
            }
        }
        files
    }

    /// Words about it, and after them as much as is known of which card it is.
    pub fn located(&self, words: String) -> String {
        let Whereabouts { pci, uuid, platform, driver } = &self.whereabouts;
        let mut parts = Vec::new();
        for (label, value) in
            [("PCI", pci), ("UUID", uuid), ("platform", platform), ("driver", driver)]
        {
            if let Some(value) = value.as_ref().filter(|value| !value.is_empty()) {
                parts.push(format!("{label} {value}"));
            }
        }
        if parts.is_empty() { words } else { format!("{words} ({})", parts.join(", ")) }
    }

    pub fn message(&self) -> String {
        let same = self.same_as.map(|id| format!(" (the same card as {id})"));
        let partition = self.partition_of.map(|id| format!(" (a partition of the card of {id})"));
        self.outcome() + &same.or(partition).unwrap_or_default()
    }

    fn outcome(&self) -> String {
        let mut parts = Vec::new();
        if self.passes() {
            parts.push("ok".into());
        } else if matches!(self.results.run, Some(Ok(_))) {
            // The line would otherwise start with what went well.
            parts.push("failed".into());
        }
        for unmet in &self.unmet {
            parts.push(unmet.message.clone());
        }
        parts.extend(self.results.phrases());
        parts.join("; ")
    }

    pub fn to_json(&self) -> DeviceJson<'_> {
        let Results { builds, features, memory, .. } = &self.results;
        DeviceJson {
            id: self.id.to_string(),
            name: self.name.as_deref(),
            passed: self.passes(),
            unmet: &self.unmet,
            run: self.results.run_json(),
            memory: memory.as_ref().map(MemoryVerdict::to_json),
            same_as: self.same_as.map(|id| id.to_string()),
            partition_of: self.partition_of.map(|id| id.to_string()),
            whereabouts: &self.whereabouts,
            features: features.iter().map(Row::to_json).collect(),
            builds: builds.iter().map(Build::to_json).collect(),
        }
    }
}

/// The verdict on one device.
#[derive(Serialize, JsonSchema)]
pub struct DeviceJson<'a> {
    /// P:D, as `-d` takes it.
    id: String,
    /// The device's name, or null if that is unknown.
    name: Option<&'a str>,
    /// Whether it meets every requirement and passes every test.
    passed: bool,
    /// The requirements that it does not meet.
    unmet: &'a [Unmet],
    /// The test kernel of `--run`, or null if the device did not get it.
    run: Option<RunJson<'a>>,
    /// The test of `--test-memory`, or null if the device did not get it.
    memory: Option<MemoryJson>,
    /// The first device that is the same card, as P:D, or null if that is this one.
    same_as: Option<String>,
    /// The first partition of its physical card, as P:D, or null if it has no other.
    partition_of: Option<String>,
    #[serde(flatten)]
    whereabouts: &'a Whereabouts,
    /// The features that `--run` or `--test-features` was to test.
    features: Vec<RowJson<'a>>,
    /// The files of `--build`.
    builds: Vec<BuildJson<'a>>,
}
