//! What the parent and its workers say to each other.
//!
//! The parent sends calls, and the worker replies with each one's steps and result. Start with
//! `call.rs`, which lists every call with the type of its answer. `measurement.rs`, `memory.rs` and
//! `feature.rs` have the data of `peak`, of the memory test and of the tests of features.
//! `message.rs` has what goes over the pipes.

mod call;
pub mod feature;
mod measurement;
mod memory;
pub mod message;

pub use call::*;
pub use measurement::{Limits, Shape, Slice, Subtest, Test, Timing, WIDTHS};
pub use memory::{Amount, Mismatch, Pattern, Scarcity, Shortage};
