//! The verdict on each device and on the machine, as text and JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::catalog::CL_DEVICE_NAME;
use crate::fields::{Datum, Requirement};
use crate::snapshot::{DeviceId, Failure, Fault, Subject};
use crate::terminal::printable;
use crate::text::{joined, titled};

pub struct Verdict {
    pub(super) devices: Vec<DeviceVerdict>,
    /// How many devices must pass.
    pub wanted: usize,
    /// Devices that were named, but are not there.
    pub missing: Vec<DeviceId>,
    pub faults: Vec<Fault>,
}

pub struct DeviceVerdict {
    pub id: DeviceId,
    name: Option<String>,
    unmet: Vec<Unmet>,
    /// What came of the test kernel, if that was run.
    pub run: Option<Result<Vec<String>, Failure>>,
}

struct Unmet {
    requirement: Requirement,
    found: Option<Datum>,
    message: String,
}

impl DeviceVerdict {
    pub fn of(id: DeviceId, device: Subject, requirements: &[Requirement]) -> DeviceVerdict {
        let unmet = |requirement: &Requirement| {
            let (message, found) =
                (requirement.shortfall(id, device)?, requirement.field.read(id, device));
            Some(Unmet { requirement: requirement.clone(), found, message })
        };
        let name = device.text(CL_DEVICE_NAME).map(|name| name.trim().to_owned());
        DeviceVerdict {
            id,
            name,
            unmet: requirements.iter().filter_map(unmet).collect(),
            run: None,
        }
    }

    pub fn matches(&self) -> bool {
        self.unmet.is_empty()
    }

    pub fn run_failure(&self) -> Option<&Failure> {
        self.run.as_ref()?.as_ref().err()
    }

    fn passes(&self) -> bool {
        self.matches() && self.run_failure().is_none()
    }

    pub fn title(&self) -> String {
        titled(self.id, self.name.as_deref())
    }

    pub fn message(&self) -> String {
        match &self.run {
            Some(Ok(types)) => format!("ok; test kernel verified in {}", types.join(", ")),
            Some(Err(failure)) if failure.is_skipped() => format!("test kernel not run: {failure}"),
            Some(Err(failure)) => format!("test kernel failed: {failure}"),
            None if self.matches() => "ok".into(),
            None => joined(self.unmet.iter().map(|unmet| &unmet.message), "; "),
        }
    }

    fn to_json(&self) -> Value {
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
        })
    }
}

impl Verdict {
    fn passing(&self) -> usize {
        self.devices.iter().filter(|device| device.passes()).count()
    }

    pub(super) fn has_enough(&self) -> bool {
        self.passing() >= self.wanted && self.missing.is_empty()
    }

    fn failed_runs(&self) -> usize {
        self.devices
            .iter()
            .filter_map(DeviceVerdict::run_failure)
            .filter(|f| !f.is_skipped())
            .count()
    }

    pub fn passed(&self) -> bool {
        let all_ran = self.devices.iter().all(|device| device.run_failure().is_none());
        self.has_enough() && all_ran && self.faults.is_empty()
    }

    pub fn summary(&self) -> String {
        let (passing, all, wanted) = (self.passing(), self.devices.len(), self.wanted);
        let mut summary = format!("{passing} of {all} devices passed, {wanted} wanted");
        if !self.missing.is_empty() {
            summary += &format!("; missing {}", joined(&self.missing, ", "));
        }
        if self.failed_runs() > 0 {
            summary += &format!("; the test kernel failed on {}", self.failed_runs());
        }
        // A scheduler keeps only this line, as the reason for draining the node.
        if let Some((first, others)) = self.faults.split_first() {
            let is_certain =
                self.faults.iter().any(|f| f.failure.is_fault() && !f.failure.is_deadline());
            summary += if is_certain { "; a driver crashed or hung: " } else { "; " };
            summary += &first.to_string();
            summary.extend((!others.is_empty()).then(|| format!(" (and {} more)", others.len())));
        }
        summary
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let mut lines = self.devices.iter().map(|d| format!("{}: {}", d.title(), d.message()));
        lines.try_for_each(|line| writeln!(out, "{}", printable(&line)))
    }

    pub fn to_json(&self) -> Value {
        json!({
            "passed": self.passed(),
            "count": { "wanted": self.wanted, "found": self.passing() },
            "devices": Value::from_iter(self.devices.iter().map(DeviceVerdict::to_json)),
            "missing": Value::from_iter(self.missing.iter().map(ToString::to_string)),
            "faults": Value::from_iter(self.faults.iter().map(Fault::to_json)),
        })
    }
}
