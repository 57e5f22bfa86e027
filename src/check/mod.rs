//! `clinfo check`: whether enough devices meet the requirements, and pass the tests that were
//! asked.
//!
//! A [`Check`] comes from the command line, and gives a verdict that prints as text, JSON or JUnit.
//! Start with `judge.rs`. It makes a verdict on each device (`device.rs`), adds what came of its
//! tests (`device_tests.rs`, `results.rs`), and counts the cards that pass (`verdict.rs`). Besides
//! the test kernel, those are the user's files (`build.rs`), the device's claims (`features/`) and
//! its memory (`memory.rs`). `summary.rs` says why a machine failed, and `fleet.rs` holds the
//! verdicts on several.

mod build;
mod cards;
mod device;
mod device_tests;
mod features;
mod fleet;
mod judge;
pub mod junit;
mod memory;
mod memory_verdict;
mod results;
mod summary;
mod user_file;
mod verdict;

pub use cards::Count;
pub use fleet::{Fleet, FleetJson};
pub use judge::{Check, note_unasked_faults};
pub use memory::MemoryTest;
pub use user_file::UserFile;
pub use verdict::{Verdict, VerdictJson};
