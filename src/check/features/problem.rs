//! One way in which a feature has failed.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::features::{Case, Layout, Program};
use crate::protocol::feature::{CASES_KERNEL, ITEMS, MAX_GROUP};
use crate::snapshot::{Cause, Failure, Resource, Skip, Step};
use crate::text::printable;

/// What came of testing a feature. The failures are in order of their gravity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Every test ran, and was right.
    Works,
    /// Nothing is known.
    Untested,
    /// A result differs from the host's.
    Wrong,
    /// An OpenCL call gave an error.
    Failed,
    /// The compiler refused a function.
    Unbuildable,
    /// The driver hung.
    #[serde(rename = "timed out")]
    TimedOut,
    /// The driver crashed.
    Crashed,
}

impl Outcome {
    pub fn word(self) -> &'static str {
        match self {
            Outcome::Works => "works",
            Outcome::Untested => "untested",
            Outcome::Wrong => "wrong",
            Outcome::Failed => "failed",
            Outcome::Unbuildable => "unbuildable",
            Outcome::TimedOut => "timed out",
            Outcome::Crashed => "crashed",
        }
    }

    pub fn is_failure(self) -> bool {
        self > Outcome::Untested
    }
}

/// One way in which a feature has failed.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Problem {
    /// The built-in function with its type, or the OpenCL call.
    pub function: String,
    /// The kind of failure.
    pub result: Outcome,
    /// What was expected and found, or the driver's complaint.
    pub message: String,
    /// The source of a program that shows it, or null if there is none.
    pub kernel: Option<String>,
}

impl Problem {
    /// The result is `Untested` if the call was not made, or the deadline ended it. Such a problem
    /// is no failure of the feature, and is never shown as one: it ends the tests of the device.
    pub fn of_call(failure: &Failure) -> Problem {
        let is_build = matches!(failure.step, Step::BuildProgram | Step::Create(Resource::Kernel));
        let (result, message) = match &failure.cause {
            Cause::Error(code) => {
                let result = if is_build { Outcome::Unbuildable } else { Outcome::Failed };
                (result, format!("{} ({code})", failure.cause.name()))
            }
            Cause::Wrong(complaint) => (Outcome::Wrong, complaint.clone()),
            Cause::Crashed(end) => (Outcome::Crashed, end.clone()),
            Cause::TimedOut(_) => (Outcome::TimedOut, failure.cause.detail()),
            Cause::Deadline(_) => (Outcome::Untested, Skip::Deadline.to_string()),
            Cause::Skipped(reason) => (Outcome::Untested, reason.to_string()),
            Cause::Malformed(why) | Cause::NoLoader(why) => (Outcome::Failed, why.clone()),
        };
        Problem { function: failure.step.to_string(), result, message, kernel: None }
    }

    /// A call that was made for a case. The log is that of its build, if it has one.
    pub fn of_case(failure: &Failure, log: &str) -> Problem {
        let mut problem = Problem::of_call(failure);
        if let Some(line) = first_error(log) {
            problem.message = line;
        } else if problem.result.is_failure() {
            problem.message += &format!(" in {}", failure.step);
        }
        problem
    }

    pub fn wrong(message: String) -> Problem {
        Problem { function: String::new(), result: Outcome::Wrong, message, kernel: None }
    }

    /// Blames a case, and keeps the program that it was in.
    pub fn blaming(self, case: &Case, among: &[&Case], options: &str) -> Problem {
        let words = Layout::of(among).words;
        let mut head = vec![
            format!("{}: {}: {}", case.name, self.result.word(), self.message),
            String::new(),
            format!("Build options: {}", if options.is_empty() { "none" } else { options }),
            format!(
                "Launch '{CASES_KERNEL}' with {ITEMS} work items, in groups of up to {MAX_GROUP}."
            ),
            format!("The buffer has {words} words."),
        ];
        head.extend(case.description());
        let head = head.iter().map(|line| format!("// {}", printable(line)).trim_end().to_owned());
        let kernel = format!("{}\n\n{}", head.format("\n"), Program::of(among).source);
        Problem { function: case.name.clone(), kernel: Some(kernel), ..self }
    }

    /// Blames a program in which no one case could be singled out.
    pub fn blaming_all(self, cases: &[&Case], options: &str) -> Problem {
        let [first, .., last] = cases else { return self.blaming(cases[0], cases, options) };
        let function =
            format!("{} cases together, from {} to {}", cases.len(), first.name, last.name);
        Problem { function, ..self.blaming(first, cases, options) }
    }

    pub fn line(&self) -> String {
        format!("{}: {}", self.function, self.message)
    }
}

/// The line of a build log that says what is wrong, without the name of the driver's own file.
fn first_error(log: &str) -> Option<String> {
    let lines: Vec<&str> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let first_with = |word| lines.iter().position(|line| line.to_lowercase().contains(word));
    let start = first_with("error").or(first_with("fail")).unwrap_or(0);
    let mut line = (*lines.get(start)?).to_owned();
    if let Some(next) = lines.get(start + 1).filter(|_| line.ends_with(':')) {
        line = format!("{line} {next}");
    }
    let is_place =
        |word: &&str| word.ends_with(':') && word.split(':').any(|n| n.parse::<u32>().is_ok());
    Some(line.split(' ').filter(|word| !is_place(word)).join(" ").chars().take(300).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_found_in_each_compilers_log() {
        for (log, line) in [
            ("note\nerror: /a/tempfile_x.cl:9:13: no 'f'\n1 error", "error: no 'f'"),
            ("input.cl:9:13: error: no 'f'\n  r = f(a);", "error: no 'f'"),
            (
                "Error(s) while linking: \nCannot find _Z1f",
                "Error(s) while linking: Cannot find _Z1f",
            ),
            ("Ignoring -w\nparsing FAILED:\n  no _Z1f\n", "parsing FAILED: no _Z1f"),
            ("\nunresolved f\n", "unresolved f"),
        ] {
            assert_eq!(first_error(log).as_deref(), Some(line));
        }
        assert_eq!(first_error(" \n"), None);
    }
}
