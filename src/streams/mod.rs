//! What goes to and from the user, apart from a command's own output.
//!
//! `input.rs` reads the files that are named on the command line, and `output.rs` writes them.
//! `messages.rs` writes lines to stderr, and keeps them clear of the bars that `progress.rs` draws there.

pub mod input;
mod messages;
pub mod output;
pub mod progress;

pub use messages::{drop_repeats, note, say};
