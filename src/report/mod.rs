//! C clinfo's views of a snapshot: text, raw, JSON and the list.
//!
//! A [`View`] comes from the flags. It gives the plan of what to ask, and [`write`] prints the snapshot
//! that comes back. Start with `layout/`, the table of the report's rows, and `view.rs`, which chooses
//! among them. `text.rs` and `json.rs` print them, with cells from `human.rs` and `notation.rs`.

mod closing;
mod human;
mod json;
pub mod layout;
pub mod matrix;
pub mod notation;
mod text;
mod view;

use std::io::{self, Write};

pub use view::{Format, Scope, View, has_part};

use crate::catalog::{Gate, Param};
use crate::snapshot::Snapshot;

/// The parameters of platforms and devices in the report's order, without handles and reference
/// counts, which only `-a` shows.
pub fn parameters() -> Vec<&'static Param> {
    let rows = layout::PLATFORM.iter().chain(layout::DEVICE);
    let rows = rows.filter(|row| !matches!(row.gate, Gate::Never));
    let mut params: Vec<_> = rows.flat_map(|row| row.params).copied().collect();
    params.dedup();
    params
}

pub fn write(out: &mut impl Write, view: &View, snapshot: &Snapshot) -> io::Result<()> {
    match view.format {
        Format::Text | Format::Raw => text::write(out, view, snapshot),
        Format::Json => writeln!(out, "{}", json::report(view, snapshot)),
    }
}
