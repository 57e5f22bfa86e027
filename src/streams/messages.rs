//! Lines on stderr.

use std::fmt::Display;
use std::io::{self, Write};

use super::progress;
use crate::text::printable;

/// Writes one line. Unlike `eprintln!`, it survives a closed pipe.
pub fn say(line: impl Display) {
    let line = format!("{}\n", printable(&line.to_string()));
    _ = progress::suspend(|| io::stderr().write_all(line.as_bytes()));
}

/// Writes one line in the program's name.
pub fn note(line: impl Display) {
    say(format_args!("clinfo: {line}"));
}
