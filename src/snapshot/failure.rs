//! Why a call has no value.

use std::fmt;
use std::time::Duration;

use cl3::error_codes::error_text;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What was being done, such as `get CL_DEVICE_NAME` or `build program`.
    pub action: String,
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
    /// Not asked, because of earlier faults.
    Skipped(String),
}

impl Failure {
    pub fn new(action: impl Into<String>, cause: Cause) -> Failure {
        Failure { action: action.into(), cause }
    }

    pub fn code(&self) -> Option<i32> {
        match self.cause {
            Cause::Error(code) => Some(code),
            _ => None,
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self.cause, Cause::Crashed(_) | Cause::TimedOut(_))
    }
}

/// The error cell.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{}: {} : {}>", self.cause.name(), self.action, self.cause.detail())
    }
}

impl Cause {
    pub fn name(&self) -> &'static str {
        match self {
            Cause::Error(code) => error_text(*code),
            Cause::Malformed(_) => "malformed",
            Cause::Wrong(_) => "wrong result",
            Cause::NoLoader(_) => "no loader",
            Cause::Crashed(_) => "crashed",
            Cause::TimedOut(_) => "timed out",
            Cause::Skipped(_) => "skipped",
        }
    }

    pub fn detail(&self) -> String {
        match self {
            Cause::Error(code) => format!("error {code}"),
            Cause::TimedOut(limit) => format!("no answer in {} s", limit.as_secs_f64()),
            Cause::Malformed(detail)
            | Cause::Wrong(detail)
            | Cause::NoLoader(detail)
            | Cause::Crashed(detail)
            | Cause::Skipped(detail) => detail.clone(),
        }
    }
}
