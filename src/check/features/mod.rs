//! Testing what a device claims.
//!
//! `work.rs` turns the wanted features into the cases and calls that apply to a device.
//! `batches.rs` says which cases share a kernel. `runner.rs` has `tester.rs` run them, and searches
//! a kernel that fails for the cases at fault. Each feature gives a [`Row`] with its failures
//! (`problem.rs`), which `text.rs` lays out for people.

mod batches;
mod problem;
mod row;
mod runner;
mod tester;
pub mod text;
mod work;

pub use problem::Outcome;
pub use row::{Row, RowJson};
pub use runner::Runner;
pub use tester::Tester;
pub use work::Work;
