//! Files as a list of machines: our snapshots, and reports as people print and paste them.
//!
//! Paths come in, and a [`Reading`] of each machine goes out. Start with `list.rs`, which goes through
//! the files and names the machines, and `choice.rs`, for commands that want one of them. `stream.rs`
//! sorts the lines of a file by their host, and `reports.rs` finds the reports in one host's text.
//!
//! What is exactly as clinfo printed it is read exactly, by `json/` or `lines/`. `repair/` changes a
//! text only where it sees damage that no driver's string can account for.

pub mod choice;
mod crash;
mod json;
mod label;
mod limits;
mod lines;
mod list;
mod outcome;
mod repair;
mod reports;
mod stream;
#[cfg(test)]
mod tests;
mod words;

pub use list::{Reading, read};
