//! Lines on stderr.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;

use super::progress;
use crate::sys::threads::lock;
use crate::text::printable;

/// The lines so far, once repeats are dropped.
static SAID: Mutex<Option<BTreeSet<String>>> = Mutex::new(None);

/// From now on, no line is written twice.
pub fn drop_repeats() {
    lock(&SAID).get_or_insert_default();
}

/// Writes one line. Unlike `eprintln!`, it survives a closed pipe.
pub fn say(line: impl Display) {
    let line = format!("{}\n", printable(&line.to_string()));
    if lock(&SAID).as_mut().is_some_and(|said| !said.insert(line.clone())) {
        return;
    }
    _ = progress::suspend(|| io::stderr().write_all(line.as_bytes()));
}

/// Writes one line in the program's name.
pub fn note(line: impl Display) {
    say(format_args!("clinfo: {line}"));
}
