//! What a device can claim, and how each claim is tested.
//!
//! This is data and pure functions: `check` runs the tests, and `fields` offers the names. Start
//! with `table.rs`, which has a row for each feature, and `claims.rs`, which says whether a device
//! has one.
//!
//! Most tests are files in `cases/`. `script.rs` describes their format, and turns one into a list
//! of [`Case`]s: a few lines of OpenCL C, with a formula for the right result. `program.rs` puts
//! many cases into one kernel, with their arrays where `layout.rs` says. `operands.rs` draws the
//! values for a launch and judges its results, by the formula that `formula.rs` has parsed and
//! `evaluate.rs` works out in the types of `number.rs`.

mod case;
pub mod claims;
mod evaluate;
mod feature;
mod formula;
mod layout;
mod number;
mod operands;
mod program;
mod script;
mod table;

pub use case::Case;
pub use feature::{Method, Test, Wanted};
pub use layout::Layout;
pub use operands::Operands;
pub use program::Program;
pub use table::{FEATURES, IMAGE_FORMATS, KERNELS, find};
