//! What glibc's dynamic linker notes of a worker and its children.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::doctor::host::libraries::stem;
use crate::doctor::knowledge::messages::OPTIONAL_LIBRARIES;
use crate::probe::Variable;

/// These have it write a file for each process into the folder.
pub fn variables(folder: &Path) -> [Variable; 2] {
    [
        ("LD_DEBUG".into(), Some("files".into())),
        ("LD_DEBUG_OUTPUT".into(), Some(folder.join("linker").into())),
    ]
}

/// Whether this is the linker's line about a preload that is not there, which costs no driver anything.
pub fn is_ignored_preload(line: &str) -> bool {
    line.starts_with("ERROR: ld.so: object") && line.ends_with("ignored.")
}

/// The libraries that were asked for, and not loaded under any version. `output` is the worker's.
pub fn not_found(folder: &Path, output: &[String]) -> Vec<String> {
    let mut asked = BTreeSet::new();
    let mut loaded = BTreeSet::new();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        for line in fs::read_to_string(file.path()).unwrap_or_default().lines() {
            let Some((_, rest)) = line.split_once("file=") else { continue };
            let Some((name, event)) = rest.split_once(" [") else { continue };
            asked.insert(name.to_owned());
            if event.contains("generating link map") {
                loaded.insert(stem(name));
            }
        }
    }
    // The empty name stands for the program itself.
    asked.retain(|name| !name.is_empty() && !loaded.contains(&stem(name)));
    for line in output.iter().filter(|line| is_ignored_preload(line)) {
        asked.retain(|name| !line.contains(&format!("'{name}'")));
    }
    asked.retain(|name| !OPTIONAL_LIBRARIES.iter().any(|part| stem(name).contains(part)));
    asked.into_iter().collect()
}
