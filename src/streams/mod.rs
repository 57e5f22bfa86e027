//! What goes to and from the user, apart from a command's own output.
//!
//! `files.rs` reads and writes the files that are named on the command line. `messages.rs` writes
//! lines to stderr, and keeps them clear of the bars that `progress.rs` draws there.

pub mod files;
mod messages;
pub mod progress;

pub use messages::{note, say};
