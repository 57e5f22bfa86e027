//! What crosses the pipes: one JSON value a line, between two copies of the same binary.

mod call;
mod measurement;

use serde::{Deserialize, Serialize};

pub use call::*;
pub use measurement::{Limits, Shape, Subtest, Test, Timing, WIDTHS};

use crate::snapshot::Failure;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Replies name the call by `id`. A `concurrent` one gets a thread of its own.
    Call { id: usize, call: AnyCall, concurrent: bool },
    /// Ends the worker at once, without running the drivers' destructors.
    Quit,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The call is about to do this in the driver.
    Step { id: usize, action: String },
    /// The call has ended.
    Done { id: usize, result: Result<AnyAnswer, Failure> },
}
