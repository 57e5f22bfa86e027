//! The reports that are made of lines: the text, raw output, `-l`, and the report of AMD's clinfo.
//!
//! A text comes in, and each report in it goes out as a snapshot. Start with `line.rs`, which takes one
//! line apart by the labels of `labels.rs`. `scan.rs` joins a line with those that go on with its value,
//! and `cell.rs` reads that value. `builder.rs` decides where a report starts and ends, `platforms.rs`
//! whose each value is, and `gaps.rs` what the report may have lost.

mod amd;
mod builder;
mod cell;
mod gaps;
pub mod labels;
mod line;
mod list;
mod matrix;
pub mod meaning;
mod platforms;
mod scan;
mod statement;

pub use builder::read;
pub use line::{Line, has_label, is_in_value_column, is_intact, is_telling};
