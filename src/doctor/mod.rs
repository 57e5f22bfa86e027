//! `clinfo doctor`: why a device is missing or fails.
//!
//! `host/` reads the machine, and `trials/` tries the drivers until a cause is found. Both end as plain
//! data in `facts.rs`. `rules/` turns the facts into findings, with the tables of `knowledge/`, and
//! `output/` prints them. Start with `gather.rs`, which says what is tried and when. `share.rs` decides
//! which GPUs count as missing.

mod diagnosis;
mod driver;
mod facts;
mod filters;
mod follow_up;
mod gather;
mod host;
mod knowledge;
pub mod output;
mod questions;
mod rules;
mod share;
mod trials;

pub use diagnosis::Diagnosis;
pub use host::Program;
