//! The verdict on one device.

use serde::Serialize;

use super::memory_verdict::{MemoryJson, MemoryVerdict};
use crate::catalog::{CL_DEVICE_NAME, CL_DEVICE_TYPE, CL_DRIVER_VERSION, CL_PLATFORM_NAME};
use crate::fields::{Datum, Field, Requirement};
use crate::snapshot::cards::Identity;
use crate::snapshot::{DeviceId, Failure, Subject};
use crate::text::titled;

pub struct DeviceVerdict {
    pub id: DeviceId,
    name: Option<String>,
    /// Such as `gpu`.
    pub kind: Option<String>,
    whereabouts: Whereabouts,
    pub identity: Identity,
    /// The first device that is the same card, if that is another.
    pub same_as: Option<DeviceId>,
    unmet: Vec<Unmet>,
    /// Whether the count does not mean it, since it is of another type.
    pub is_spared: bool,
    /// What came of the test kernel, if that was run.
    pub run: Option<Result<Vec<String>, Failure>>,
    pub memory: Option<MemoryVerdict>,
}

/// What someone needs to find the physical card. P:D numbers change when one is lost.
#[derive(Serialize)]
struct Whereabouts {
    pci: Option<String>,
    uuid: Option<String>,
    platform: Option<String>,
    driver: Option<String>,
}

#[derive(Serialize)]
struct Unmet {
    field: &'static str,
    operator: &'static str,
    wanted: Datum,
    found: Option<Datum>,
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
            unmet,
            is_spared: false,
            run: None,
            memory: None,
        }
    }

    pub fn matches(&self) -> bool {
        self.unmet.is_empty()
    }

    /// Whether it is not even of the wanted type, like the CPU in a check of GPUs.
    pub fn is_other_type(&self) -> bool {
        self.unmet.iter().any(|unmet| unmet.is_about_type && unmet.found.is_some())
    }

    /// The call of the test kernel or the memory test that went wrong, or was not made.
    pub fn failure(&self) -> Option<&Failure> {
        self.run_failure().or_else(|| self.memory.as_ref()?.failure())
    }

    pub fn run_failure(&self) -> Option<&Failure> {
        self.run.as_ref()?.as_ref().err()
    }

    pub fn passes_tests(&self) -> bool {
        self.run_failure().is_none() && self.memory.iter().all(|memory| memory.problem.is_none())
    }

    /// Whether a test was run, or refused, and it did not pass.
    pub fn has_failed_test(&self) -> bool {
        !self.passes_tests() && !self.failure().is_some_and(Failure::is_skipped)
    }

    pub fn passes(&self) -> bool {
        self.matches() && self.passes_tests()
    }

    /// The first device that is the same card, which may be this one.
    pub fn card(&self) -> DeviceId {
        self.same_as.unwrap_or(self.id)
    }

    pub fn title(&self) -> String {
        titled(self.id, self.name.as_deref())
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
        self.outcome() + &same.unwrap_or_default()
    }

    fn outcome(&self) -> String {
        let mut parts = Vec::new();
        if self.passes() {
            parts.push("ok".into());
        }
        for unmet in &self.unmet {
            parts.push(unmet.message.clone());
        }
        if let Some(run) = &self.run {
            parts.push(match run {
                Ok(types) => format!("test kernel verified in {}", types.join(", ")),
                Err(failure) if failure.is_skipped() => format!("test kernel not run: {failure}"),
                Err(failure) => format!("test kernel failed: {failure}"),
            });
        }
        if let Some(memory) = &self.memory {
            parts.push(memory.to_string());
        }
        parts.join("; ")
    }

    pub fn to_json(&self) -> DeviceJson<'_> {
        let run = self.run.as_ref().map(|run| match run {
            Ok(types) => RunJson { passed: true, verified: types, error: None },
            Err(failure) => {
                RunJson { passed: false, verified: &[], error: Some(failure.to_string()) }
            }
        });
        DeviceJson {
            id: self.id.to_string(),
            name: self.name.as_deref(),
            passed: self.passes(),
            unmet: &self.unmet,
            run,
            memory: self.memory.as_ref().map(MemoryVerdict::to_json),
            same_as: self.same_as.map(|id| id.to_string()),
            whereabouts: &self.whereabouts,
        }
    }
}

#[derive(Serialize)]
pub struct DeviceJson<'a> {
    id: String,
    name: Option<&'a str>,
    passed: bool,
    unmet: &'a [Unmet],
    run: Option<RunJson<'a>>,
    memory: Option<MemoryJson>,
    same_as: Option<String>,
    #[serde(flatten)]
    whereabouts: &'a Whereabouts,
}

#[derive(Serialize)]
struct RunJson<'a> {
    passed: bool,
    verified: &'a [String],
    error: Option<String>,
}
