//! The classic views of a snapshot: text, raw, JSON and the list.

mod closing;
mod human;
mod json;
pub mod layout;
mod text;
mod view;

use std::io::{self, Write};

pub use view::{Format, Scope, View};

use crate::snapshot::Snapshot;

pub fn write(out: &mut impl Write, view: &View, snapshot: &Snapshot) -> io::Result<()> {
    match view.format {
        Format::Text | Format::Raw => text::write(out, view, snapshot),
        Format::Json => writeln!(out, "{}", json::report(view, snapshot)),
    }
}
