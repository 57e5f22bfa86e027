//! Finding causes by experiment.
//!
//! A trial is a set of drivers, changes to the environment, and some libraries that load first. Its
//! outcome is how far each device gets. Every question is put in that one form:
//!
//! - `lab.rs` runs a trial, and `reading.rs` makes an outcome of what the worker answered.
//! - `outcome.rs` and `wanted.rs` say whether one outcome is better than another.
//! - `narrow.rs` finds the few items of many that make a difference. `inquiry.rs` applies it to the
//!   environment, `clash.rs` to the drivers, and `program.rs` to a program's libraries.
//! - `case.rs` has the question that `inquiry.rs` is asked, and its answer.

mod case;
pub mod clash;
mod inquiry;
mod lab;
mod linker_log;
mod narrow;
mod outcome;
pub mod program;
mod reading;
mod wanted;

pub use case::{Bare, Case, Concern, Cure, Inquiry, Question};
pub use inquiry::inquire;
pub use lab::{Lab, Trial, start_without_loader, whole_report};
pub use outcome::{
    Depth, Device, Key, Outcome, Phase, Platform, Stage, Symptom, names, take_matching,
};
pub use wanted::Wanted;
