//! `clinfo devices`: a row for each device, as a table or for machines.
//!
//! Chosen devices come in, with the [`Columns`] that the user named (`choice.rs`). Start with
//! `listing.rs`, which reads their values. `format.rs` writes those, with `table.rs` for people
//! and `json.rs` for scripts. `value.rs` is for a script that wants only one.

mod choice;
mod column;
mod format;
mod json;
mod listing;
mod table;
mod value;

pub use choice::{Columns, USUAL};
pub use column::Column;
pub use format::Format;
pub use json::schema;
pub use listing::{Header, Listing};
pub use value::{NoValue, value};
