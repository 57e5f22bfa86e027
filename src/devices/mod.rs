//! `clinfo devices`: a row for each device, as a table or for machines.
//!
//! Chosen devices come in, with the [`Columns`] that the user named (`choice.rs`). Start with
//! `listing.rs`, which reads their values. `format.rs` writes those, with `table.rs` for people.

mod choice;
mod format;
mod listing;
mod table;

pub use choice::{Columns, USUAL};
pub use format::Format;
pub use listing::{Header, Listing};
