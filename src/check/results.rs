//! What came of one device's tests.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::build::Build;
use super::features::{Outcome, Row};
use super::memory_verdict::MemoryVerdict;
use crate::snapshot::Failure;
use crate::text::counted;

#[derive(Default)]
pub struct Results {
    /// The types that the test kernel has verified, if that was run.
    pub run: Option<Result<Vec<String>, Failure>>,
    pub builds: Vec<Build>,
    pub features: Vec<Row>,
    /// Whether those are all that it claims, or only what the requirements name.
    pub has_all_features: bool,
    pub memory: Option<MemoryVerdict>,
}

impl Results {
    /// The call of a test that went wrong, or was not made. Those of features are in their rows.
    pub fn failure(&self) -> Option<&Failure> {
        let Results { builds, memory, .. } = self;
        let build_failure = || builds.iter().find_map(Build::failure);
        self.run_failure().or_else(build_failure).or_else(|| memory.as_ref()?.failure())
    }

    fn run_failure(&self) -> Option<&Failure> {
        self.run.as_ref()?.as_ref().err()
    }

    /// The first test that the device has not passed, as a summary names it.
    pub fn failed_test(&self) -> Option<&'static str> {
        let Results { builds, features, memory, .. } = self;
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

    pub fn pass(&self) -> bool {
        self.failed_test().is_none()
    }

    /// Whether a test was run, or refused, and it did not pass.
    pub fn have_failed(&self) -> bool {
        let Results { run, builds, features, memory, .. } = self;
        let was_made = |failure: Option<&Failure>| !failure.is_some_and(Failure::is_skipped);
        run.iter().any(|run| run.is_err() && was_made(self.run_failure()))
            || builds.iter().any(|build| !build.passes() && was_made(build.failure()))
            || features.iter().any(|row| row.outcome().is_failure())
            || memory.iter().any(|memory| memory.problem.is_some() && was_made(memory.failure()))
    }

    fn rows(&self, is_meant: impl Fn(Outcome) -> bool) -> Vec<&Row> {
        self.features.iter().filter(|row| is_meant(row.outcome())).collect()
    }

    /// The types of the test kernel, but for one whose extension has then failed.
    fn verified(&self) -> Vec<&str> {
        let types = self.run.iter().flatten().flatten().map(String::as_str);
        let has_failed =
            |ending| self.rows(Outcome::is_failure).iter().any(|row| row.name.ends_with(ending));
        let is_refuted = |name: &&str| match *name {
            "double" => has_failed("fp64"),
            "half" => has_failed("fp16"),
            _ => false,
        };
        types.filter(|name| !is_refuted(name)).collect()
    }

    /// What it has to say, for the device's line.
    pub fn phrases(&self) -> Vec<String> {
        let mut parts = Vec::new();
        let Results { run, builds, memory, .. } = self;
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
        parts.extend(if self.has_all_features {
            self.feature_counts()
        } else {
            self.named_features()
        });
        if let Some(memory) = memory {
            parts.push(memory.to_string());
        }
        parts
    }

    /// Of all its claims. Their rows are printed too.
    fn feature_counts(&self) -> Vec<String> {
        let failed = self.rows(Outcome::is_failure);
        let mut parts = Vec::new();
        if !failed.is_empty() {
            let names = failed.iter().map(|row| &row.name).join(", ");
            parts.push(format!("{} failed: {names}", counted(failed.len(), "feature")));
        }
        let [working, untested] = [Outcome::Works, Outcome::Untested]
            .map(|meant| self.rows(|outcome| outcome == meant).len());
        parts.push(format!("{} verified, {untested} untested", counted(working, "feature")));
        if failed.is_empty() {
            parts.extend(self.features.iter().find(|row| !row.passes()).map(Row::detail));
        }
        parts
    }

    /// Of those that the requirements name.
    fn named_features(&self) -> Vec<String> {
        let mut parts = Vec::new();
        let working = self.rows(|outcome| outcome == Outcome::Works);
        if !working.is_empty() {
            parts.push(format!("verified {}", working.iter().map(|row| &row.name).join(", ")));
        }
        parts.extend(self.rows(|outcome| outcome != Outcome::Works).into_iter().map(Row::headline));
        parts
    }

    pub fn run_json(&self) -> Option<RunJson<'_>> {
        let feature_error = || self.features.iter().find(|row| !row.passes()).map(Row::headline);
        let error =
            self.run.as_ref()?.as_ref().err().map(ToString::to_string).or_else(feature_error);
        Some(RunJson { passed: error.is_none(), verified: self.verified(), error })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RunJson<'a> {
    /// Whether the kernel's results were right, and no tested feature failed.
    passed: bool,
    /// The types whose results were right, such as float. A type is left out if its extension failed.
    verified: Vec<&'a str>,
    /// What went wrong, or null if it passed.
    error: Option<String>,
}
