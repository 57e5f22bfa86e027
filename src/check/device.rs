//! The verdict on one device.

use itertools::Itertools;
use serde::Serialize;

use super::build::{Build, BuildJson};
use super::device_tests::Results;
use super::features::{Outcome, Row, RowJson};
use super::memory_verdict::{MemoryJson, MemoryVerdict};
use crate::catalog::{CL_DEVICE_NAME, CL_DEVICE_TYPE, CL_DRIVER_VERSION, CL_PLATFORM_NAME};
use crate::fields::{Datum, Field, Requirement};
use crate::snapshot::cards::Identity;
use crate::snapshot::{DeviceId, Failure, Subject};
use crate::text::{counted, printable, titled};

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
    pub results: Results,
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

    /// The call of a test that went wrong, or was not made. Those of features are in their rows.
    pub fn failure(&self) -> Option<&Failure> {
        let Results { builds, memory, .. } = &self.results;
        let build_failure = || builds.iter().find_map(Build::failure);
        self.run_failure().or_else(build_failure).or_else(|| memory.as_ref()?.failure())
    }

    fn run_failure(&self) -> Option<&Failure> {
        self.results.run.as_ref()?.as_ref().err()
    }

    /// The first of its tests that it has not passed, as a summary names it.
    pub fn failed_test(&self) -> Option<&'static str> {
        let Results { builds, features, memory, .. } = &self.results;
        if self.run_failure().is_some() {
            Some("the test kernel")
        } else if !builds.iter().all(Build::passes) {
            Some("a build")
        } else if !features.iter().all(Row::passes) {
            Some("a feature")
        } else if memory.as_ref().is_some_and(|memory| memory.problem.is_some()) {
            Some("the memory test")
        } else {
            None
        }
    }

    pub fn passes_tests(&self) -> bool {
        self.failed_test().is_none()
    }

    /// Whether a test was run, or refused, and it did not pass.
    pub fn has_failed_test(&self) -> bool {
        let Results { run, builds, features, memory, .. } = &self.results;
        let was_made = |failure: Option<&Failure>| !failure.is_some_and(Failure::is_skipped);
        run.iter().any(|run| run.is_err() && was_made(self.run_failure()))
            || builds.iter().any(|build| !build.passes() && was_made(build.failure()))
            || features.iter().any(|row| row.outcome().is_failure())
            || memory.iter().any(|memory| memory.problem.is_some() && was_made(memory.failure()))
    }

    fn features(&self, is_meant: impl Fn(Outcome) -> bool) -> Vec<&Row> {
        self.results.features.iter().filter(|row| is_meant(row.outcome())).collect()
    }

    /// The types of the test kernel, but for one whose extension has then failed.
    fn verified(&self) -> Vec<&str> {
        let types = self.results.run.iter().flatten().flatten().map(String::as_str);
        let has_failed = |ending| {
            self.features(Outcome::is_failure).iter().any(|row| row.name.ends_with(ending))
        };
        let is_refuted = |name: &&str| match *name {
            "double" => has_failed("fp64"),
            "half" => has_failed("fp16"),
            _ => false,
        };
        types.filter(|name| !is_refuted(name)).collect()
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

    /// For each failure of a feature that has one, a file's name and the kernel that shows it.
    pub fn kernels(&self) -> Vec<(String, String)> {
        let device = printable(&self.located(format!("device {}", self.title()))).into_owned();
        let mut files = Vec::new();
        for row in &self.results.features {
            for problem in &row.problems {
                let Some(kernel) = &problem.kernel else { continue };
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
        let Results { run, builds, memory, .. } = &self.results;
        if let Some(run) = run {
            parts.push(match run {
                Ok(_) => format!("test kernel verified in {}", self.verified().join(", ")),
                Err(failure) if failure.is_skipped() => format!("test kernel not run: {failure}"),
                Err(failure) => format!("test kernel failed: {failure}"),
            });
        }
        let unbuilt: Vec<&Build> = builds.iter().filter(|build| !build.passes()).collect();
        if !unbuilt.is_empty() {
            parts.push(format!(
                "cannot build {}",
                unbuilt.iter().map(|build| &build.file).join(", ")
            ));
        } else if !builds.is_empty() {
            parts.push(format!("built {}", counted(builds.len(), "file")));
        }
        parts.extend(if self.results.has_all_features {
            self.feature_counts()
        } else {
            self.named_features()
        });
        if let Some(memory) = memory {
            parts.push(memory.to_string());
        }
        parts.join("; ")
    }

    /// Of all its claims. Their rows are printed too.
    fn feature_counts(&self) -> Vec<String> {
        let failed = self.features(Outcome::is_failure);
        let mut parts = Vec::new();
        if !failed.is_empty() {
            let names = failed.iter().map(|row| &row.name).join(", ");
            parts.push(format!("{} failed: {names}", counted(failed.len(), "feature")));
        }
        let [working, untested] = [Outcome::Works, Outcome::Untested]
            .map(|meant| self.features(|outcome| outcome == meant).len());
        parts.push(format!("{} verified, {untested} untested", counted(working, "feature")));
        if failed.is_empty() {
            parts.extend(self.results.features.iter().find(|row| !row.passes()).map(Row::detail));
        }
        parts
    }

    /// Of those that the requirements name.
    fn named_features(&self) -> Vec<String> {
        let mut parts = Vec::new();
        let working = self.features(|outcome| outcome == Outcome::Works);
        if !working.is_empty() {
            parts.push(format!("verified {}", working.iter().map(|row| &row.name).join(", ")));
        }
        parts.extend(
            self.features(|outcome| outcome != Outcome::Works).into_iter().map(Row::headline),
        );
        parts
    }

    pub fn to_json(&self) -> DeviceJson<'_> {
        let Results { run, builds, features, memory, .. } = &self.results;
        let run = run.as_ref().map(|run| {
            let feature_error = || features.iter().find(|row| !row.passes()).map(Row::headline);
            let error = run.as_ref().err().map(ToString::to_string).or_else(feature_error);
            RunJson { passed: error.is_none(), verified: self.verified(), error }
        });
        DeviceJson {
            id: self.id.to_string(),
            name: self.name.as_deref(),
            passed: self.passes(),
            unmet: &self.unmet,
            run,
            memory: memory.as_ref().map(MemoryVerdict::to_json),
            same_as: self.same_as.map(|id| id.to_string()),
            whereabouts: &self.whereabouts,
            features: features.iter().map(Row::to_json).collect(),
            builds: builds.iter().map(Build::to_json).collect(),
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
    features: Vec<RowJson<'a>>,
    builds: Vec<BuildJson<'a>>,
}

#[derive(Serialize)]
struct RunJson<'a> {
    passed: bool,
    verified: Vec<&'a str>,
    error: Option<String>,
}
