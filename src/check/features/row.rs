//! What came of testing one feature on one device.

use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::problem::{Outcome, Problem};
use crate::text::counted;

/// To single out a case takes several builds, and after a crash several new workers. So the search of
/// a feature ends with this many.
const MAX_PROBLEMS: usize = 8;
const MAX_CRASHES: usize = 3;

#[derive(Default)]
pub struct Row {
    pub name: String,
    /// How many cases, calls and queries were right.
    pub(super) passed: usize,
    pub problems: Vec<Problem>,
    /// How many have not been tried. After a failure, some never are.
    pub(super) waiting: usize,
    /// Why it cannot be tested, though nothing is amiss.
    pub(super) untestable: Option<String>,
    /// Why its tests were not all made. The device does not pass then.
    pub(super) cut_short: Option<String>,
}

impl Row {
    pub(super) fn named(name: &str) -> Row {
        Row { name: name.into(), ..Row::default() }
    }

    pub(super) fn add(&mut self, problem: Problem) {
        if problem.result.is_failure() {
            self.problems.push(problem);
        } else {
            self.cut_short = Some(problem.message);
        }
    }

    /// Whether more of its tests are worth making. One hang is all that a feature is waited for.
    pub(super) fn is_open(&self) -> bool {
        let count = |outcome| self.problems.iter().filter(|own| own.result == outcome).count();
        self.cut_short.is_none()
            && self.problems.len() < MAX_PROBLEMS
            && count(Outcome::Crashed) < MAX_CRASHES
            && count(Outcome::TimedOut) == 0
    }

    /// A function that has failed is not tried with other types or images.
    pub(super) fn has_failure_of(&self, function: &str) -> bool {
        self.problems.iter().any(|old| old.function.split('(').next() == Some(function))
    }

    pub fn outcome(&self) -> Outcome {
        match self.problems.iter().map(|problem| problem.result).max() {
            Some(gravest) => gravest,
            None if self.reason().is_some() => Outcome::Untested,
            None => Outcome::Works,
        }
    }

    /// Why it is untested, unless it has failed.
    fn reason(&self) -> Option<&str> {
        let is_empty = (self.passed == 0).then_some("the device has nothing that its tests need");
        self.cut_short.as_deref().or(self.untestable.as_deref()).or(is_empty)
    }

    pub fn passes(&self) -> bool {
        self.problems.is_empty() && self.cut_short.is_none()
    }

    pub fn detail(&self) -> String {
        self.lines().join("; ")
    }

    /// A line for each problem, the gravest first, or else the one line that there is to say.
    pub fn lines(&self) -> Vec<String> {
        if self.problems.is_empty() {
            let passed = || format!("{} passed", counted(self.passed, "test"));
            return vec![self.reason().map_or_else(passed, String::from)];
        }
        let gravest_first = self.problems.iter().sorted_by_key(|problem| Reverse(problem.result));
        let mut lines: Vec<String> = gravest_first.map(Problem::line).collect();
        if self.waiting > 0 {
            lines.push(format!("{} not tried", counted(self.waiting, "other test")));
        }
        lines.extend(self.cut_short.clone());
        lines
    }

    /// Such as `cl_khr_fp16 unbuildable: exp(half): ...`.
    pub fn headline(&self) -> String {
        format!("{} {}: {}", self.name, self.outcome().word(), self.lines()[0])
    }

    pub fn to_json(&self) -> RowJson<'_> {
        RowJson {
            name: &self.name,
            result: self.outcome(),
            detail: self.detail(),
            failures: &self.problems,
        }
    }
}

/// What came of testing one feature.
#[derive(Serialize, JsonSchema)]
pub struct RowJson<'a> {
    /// The feature, as `clinfo fields` spells it, or an image format.
    name: &'a str,
    /// The gravest of its failures, if it has any.
    result: Outcome,
    /// Its failures, why it is untested, or how many tests passed, for people.
    detail: String,
    /// Each way in which it failed.
    failures: &'a [Problem],
}
