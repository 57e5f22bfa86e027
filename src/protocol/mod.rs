//! What crosses the pipes: one JSON value a line, between two copies of the same binary.

mod call;
mod measurement;
mod memory;

use serde::{Deserialize, Serialize};

pub use call::*;
pub use measurement::{Limits, Shape, Slice, Subtest, Test, Timing, WIDTHS};
pub use memory::{Mismatch, Pattern, Shortage};

use crate::snapshot::Step;

/// Starts each reply. Whatever else arrives on the worker's stdout was printed by a library.
pub const REPLY_MARK: &str = "\x1eclinfo:";

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// They are made one at a time, in order.
    Calls(Vec<AnyCall>),
    /// Ends the worker at once, without running the drivers' destructors.
    Quit,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The worker is ready, and has not opened the loader yet.
    Hello { version: String },
    /// The current call is about to do this in the driver.
    Step(Step),
    /// The current call has ended.
    Done(AnyResult),
}
