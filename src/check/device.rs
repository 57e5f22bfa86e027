//! The verdict on one device.

use itertools::join;
use serde_json::{Value, json};

use super::memory_verdict::MemoryVerdict;
use crate::catalog::{CL_DEVICE_NAME, CL_DEVICE_TYPE};
use crate::fields::{Datum, Requirement};
use crate::snapshot::cards::Identity;
use crate::snapshot::{DeviceId, Failure, Subject};
use crate::text::titled;

pub struct DeviceVerdict {
    pub id: DeviceId,
    name: Option<String>,
    pub identity: Identity,
    /// The first device that is the same card, if that is another.
    pub same_as: Option<DeviceId>,
    unmet: Vec<Unmet>,
    /// Whether `--count all` does not mean it, since it is of another type.
    pub is_spared: bool,
    /// What came of the test kernel, if that was run.
    pub run: Option<Result<Vec<String>, Failure>>,
    pub memory: Option<MemoryVerdict>,
}

struct Unmet {
    requirement: Requirement,
    found: Option<Datum>,
    message: String,
}

impl DeviceVerdict {
    pub fn of<'a>(
        id: DeviceId,
        device: Subject,
        requirements: impl Iterator<Item = &'a Requirement>,
    ) -> DeviceVerdict {
        let unmet = |requirement: &Requirement| {
            let (message, found) =
                (requirement.shortfall(id, device)?, requirement.field.read(id, device));
            Some(Unmet { requirement: requirement.clone(), found, message })
        };
        let name = device.text(CL_DEVICE_NAME).map(|name| name.trim().to_owned());
        DeviceVerdict {
            id,
            name,
            identity: Identity::of(device),
            same_as: None,
            unmet: requirements.filter_map(unmet).collect(),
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
        let is_type = |unmet: &Unmet| unmet.requirement.field.params() == [CL_DEVICE_TYPE];
        self.unmet.iter().any(|unmet| is_type(unmet) && unmet.found.is_some())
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

    pub fn message(&self) -> String {
        let same = self.same_as.map(|id| format!(" (the same card as {id})"));
        self.outcome() + &same.unwrap_or_default()
    }

    fn outcome(&self) -> String {
        let run = self.run.as_ref().map(|run| match run {
            Ok(types) => format!("test kernel verified in {}", types.join(", ")),
            Err(failure) if failure.is_skipped() => format!("test kernel not run: {failure}"),
            Err(failure) => format!("test kernel failed: {failure}"),
        });
        let unmet = self.unmet.iter().map(|unmet| unmet.message.clone());
        let memory = self.memory.as_ref().map(ToString::to_string);
        let ok = self.passes().then(|| "ok".into());
        join(ok.into_iter().chain(unmet).chain(run).chain(memory), "; ")
    }

    pub fn to_json(&self) -> Value {
        let unmet = self.unmet.iter().map(|Unmet { requirement, found, message }| {
            json!({
                "field": requirement.field.name,
                "operator": requirement.operator(),
                "wanted": requirement.wanted,
                "found": found,
                "message": message,
            })
        });
        let run = self.run.as_ref().map(|run| match run {
            Ok(types) => json!({ "passed": true, "verified": types, "error": null }),
            Err(failure) => {
                json!({ "passed": false, "verified": [], "error": failure.to_string() })
            }
        });
        json!({
            "id": self.id.to_string(),
            "name": self.name,
            "passed": self.passes(),
            "unmet": Value::from_iter(unmet),
            "run": run,
            "memory": self.memory.as_ref().map(MemoryVerdict::to_json),
            "same_as": self.same_as.map(|id| id.to_string()),
        })
    }
}
