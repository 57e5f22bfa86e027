//! JSON in a text.
//!
//! `span.rs` finds where an object starts and ends. `tree.rs` parses one as far as it can be, and
//! `report.rs` makes a snapshot of that if it is the output of `--json`. A saved snapshot has its own
//! reader, in `snapshot/saved/`.

pub mod report;
pub mod span;
pub mod tree;
