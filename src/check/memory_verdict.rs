//! What came of one device's memory test, as text and JSON.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::{Mismatch, Scarcity, Shortage};
use crate::snapshot::{Failure, Step};
use crate::text::{binary_size, counted};

#[derive(Default)]
pub struct MemoryVerdict {
    /// How much was checked at least once, and the whole passes over it.
    pub bytes: u64,
    pub passes: u64,
    pub problem: Option<Problem>,
}

pub enum Problem {
    /// A share was asked of a device that does not say its size.
    UnknownSize,
    Short(Shortage),
    Wrong {
        pattern: &'static str,
        mismatch: Mismatch,
    },
    Failed(Failure),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Problem {
        Problem::Failed(failure)
    }
}

impl MemoryVerdict {
    pub fn failure(&self) -> Option<&Failure> {
        if let Some(Problem::Failed(failure)) = &self.problem { Some(failure) } else { None }
    }

    pub fn to_json(&self) -> MemoryJson {
        let mut json = MemoryJson {
            passed: self.problem.is_none(),
            bytes: self.bytes,
            passes: self.passes,
            error: self.problem.as_ref().map(ToString::to_string),
            available_bytes: None,
            wrong: None,
        };
        match self.problem {
            Some(Problem::Short(shortage)) => json.available_bytes = Some(shortage.available),
            Some(Problem::Wrong { pattern, mismatch }) => {
                json.wrong = Some(WrongJson { mismatch, pattern })
            }
            _ => {}
        }
        json
    }
}

#[derive(Serialize, JsonSchema)]
pub struct MemoryJson {
    /// Whether all the memory could be had, and held every pattern.
    passed: bool,
    /// How much was checked at least once, in bytes.
    bytes: u64,
    /// How many whole passes were made over it.
    passes: u64,
    /// What went wrong, or null if it passed.
    error: Option<String>,
    /// How much could be had if that was too little, in bytes. Otherwise null.
    available_bytes: Option<u64>,
    /// The words that did not hold their pattern, or null if none was found.
    wrong: Option<WrongJson>,
}

#[derive(Serialize, JsonSchema)]
struct WrongJson {
    #[serde(flatten)]
    mismatch: Mismatch,
    /// What had been written: `random` or `inverted random`.
    pattern: &'static str,
}

impl fmt::Display for MemoryVerdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (size, passes) = (binary_size(self.bytes as f64), self.passes);
        let plural = if passes == 1 { "" } else { "es" };
        // A fault in freeing the memory comes after the last pass.
        let is_at_end =
            self.failure().is_some_and(|failure| matches!(failure.step, Step::Release(_)));
        let pass = if is_at_end { passes.max(1) } else { passes + 1 };
        let how = match self.failure() {
            Some(failure) if failure.is_skipped() => "not finished",
            _ => "failed",
        };
        match &self.problem {
            None => write!(f, "{size} of memory verified in {passes} pass{plural}"),
            Some(problem) if self.bytes == 0 => write!(f, "memory not tested: {problem}"),
            Some(problem) => write!(f, "memory test {how} in pass {pass} over {size}: {problem}"),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Problem::UnknownSize => write!(f, "the device does not say how much it has"),
            Problem::Short(Shortage { available: 0, cause: cause @ Scarcity::Host, .. }) => {
                write!(f, "none could be had, {}", describe(cause))
            }
            Problem::Short(Shortage { wanted, available, cause }) => {
                let reason = describe(cause);
                let [wanted, available] = [wanted, available].map(|n| binary_size(n as f64));
                write!(f, "only {available} of {wanted} could be had, {reason}")
            }
            Problem::Wrong { pattern, mismatch: Mismatch { words, first_offset, bits } } => {
                let words = counted(words as usize, "wrong word");
                write!(
                    f,
                    "{words}, first at offset {first_offset:#x}, bits {bits:#010x} ({pattern})"
                )
            }
            Problem::Failed(ref failure) => failure.fmt(f),
        }
    }
}

fn describe(cause: Scarcity) -> &'static str {
    match cause {
        Scarcity::Size => "since the device has no more",
        Scarcity::Host => "since the device uses the host's memory",
        Scarcity::Free => "since the driver says that no more is free",
        Scarcity::Refusal => "and the driver refused more",
        Scarcity::Spill => "since the rest is too slow to be the card's own",
    }
}
