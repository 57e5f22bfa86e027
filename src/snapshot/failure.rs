//! Why a call has no value.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::skip::Skip;
use super::step::Step;
use crate::catalog::codes::error_name;
use crate::text::printable;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub step: Step,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// The call returned this error code.
    Error(i32),
    /// The call succeeded, but its reply cannot be a value of the type.
    Malformed(String),
    /// A kernel ran, but did not compute what it should.
    Wrong(String),
    /// The loader cannot be opened, for the dynamic linker's reason.
    NoLoader(String),
    /// The process ended in this way.
    Crashed(String),
    TimedOut(Duration),
    /// The run's deadline ended the wait after this long. The driver may only be slow.
    Deadline(Duration),
    /// The call was not made.
    Skipped(Skip),
}

const BEFORE_DEADLINE: &str = " before the deadline";

impl Failure {
    pub fn new(step: Step, cause: Cause) -> Failure {
        Failure { step, cause }
    }

    pub fn malformed(step: Step, detail: impl Into<String>) -> Failure {
        Failure::new(step, Cause::Malformed(detail.into()))
    }

    pub fn wrong(step: Step, complaint: impl Into<String>) -> Failure {
        Failure::new(step, Cause::Wrong(complaint.into()))
    }

    pub fn skipped(step: Step, reason: Skip) -> Failure {
        Failure::new(step, Cause::Skipped(reason))
    }

    pub fn no_worker(reason: String) -> Failure {
        Failure::skipped(Step::StartWorker, Skip::NoWorker(reason))
    }

    /// Reads an error cell, ours or C clinfo's.
    pub fn parse(cell: &str) -> Option<Failure> {
        let (inside, _) = cell.trim_start().strip_prefix('<')?.rsplit_once('>')?;
        let (name, rest) = inside.split_once(": ")?;
        let (step, detail) = rest.split_once(" : ")?;
        Some(Failure::new(Step::parse(step), Cause::parse(name, detail)?))
    }

    /// Such as `crashed in build program: SIGSEGV`.
    pub fn told(&self) -> String {
        format!("{} in {}: {}", self.cause.name(), self.step, self.cause.detail())
    }

    pub fn code(&self) -> Option<i32> {
        match self.cause {
            Cause::Error(code) => Some(code),
            _ => None,
        }
    }

    /// Whether it cost the worker.
    pub fn is_fault(&self) -> bool {
        matches!(self.cause, Cause::Crashed(_) | Cause::TimedOut(_) | Cause::Deadline(_))
    }

    /// Whether a driver is to blame. One that the deadline cut short may only be slow.
    pub fn is_certain_fault(&self) -> bool {
        matches!(self.cause, Cause::Crashed(_) | Cause::TimedOut(_))
    }

    /// Whether the driver was silent for a call's whole time.
    pub fn is_hang(&self) -> bool {
        matches!(self.cause, Cause::TimedOut(_))
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self.cause, Cause::Wrong(_))
    }

    pub fn is_skipped(&self) -> bool {
        matches!(self.cause, Cause::Skipped(_))
    }

    /// Whether the deadline ended the call, or kept it from being made.
    pub fn is_deadline(&self) -> bool {
        matches!(self.cause, Cause::Deadline(_) | Cause::Skipped(Skip::Deadline))
    }
}

/// The error cell.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, detail) = (self.cause.name(), self.cause.detail());
        write!(f, "<{name}: {} : {}>", printable(&self.step.to_string()), printable(&detail))
    }
}

impl Cause {
    /// The cause with this name and detail.
    pub fn parse(name: &str, detail: &str) -> Option<Cause> {
        Some(match name {
            "malformed" => Cause::Malformed(detail.into()),
            "wrong result" => Cause::Wrong(detail.into()),
            "no loader" => Cause::NoLoader(detail.into()),
            "crashed" => Cause::Crashed(detail.into()),
            "skipped" => Cause::Skipped(Skip::parse(detail)),
            "timed out" => {
                let (seconds, rest) = detail.strip_prefix("no answer in ")?.split_once(" s")?;
                let time = Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?;
                match rest {
                    "" => Cause::TimedOut(time),
                    BEFORE_DEADLINE => Cause::Deadline(time),
                    _ => return None,
                }
            }
            _ => Cause::Error(detail.strip_prefix("error ")?.parse().ok()?),
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Cause::Error(code) => error_name(*code),
            Cause::Malformed(_) => "malformed",
            Cause::Wrong(_) => "wrong result",
            Cause::NoLoader(_) => "no loader",
            Cause::Crashed(_) => "crashed",
            Cause::TimedOut(_) | Cause::Deadline(_) => "timed out",
            Cause::Skipped(_) => "skipped",
        }
    }

    pub fn detail(&self) -> String {
        match self {
            Cause::Error(code) => format!("error {code}"),
            Cause::TimedOut(limit) => format!("no answer in {} s", limit.as_secs_f64()),
            Cause::Deadline(time) => {
                format!("no answer in {:.1} s{BEFORE_DEADLINE}", time.as_secs_f64())
            }
            Cause::Malformed(detail)
            | Cause::Wrong(detail)
            | Cause::NoLoader(detail)
            | Cause::Crashed(detail) => detail.clone(),
            Cause::Skipped(reason) => reason.to_string(),
        }
    }
}
