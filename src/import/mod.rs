//! Snapshots from files: our own, and reports as people paste them.

mod amd;
mod cell;
mod draft;
mod json;
mod json_tree;
mod labels;
mod paste;
mod roster;
mod scan;
#[cfg(test)]
mod tests;
mod words;
mod wrap;

use anyhow::{bail, ensure};

use crate::snapshot::{Snapshot, saved};
use crate::text::{counted, excerpt};

/// Every report has one of these, so most other files need no closer look.
const KEYWORDS: [&str; 7] =
    ["Device", "DEVICE", "Platform", "platform", "PLATFORM", "0.0: ", "clinfo-"];
const NO_REPORT: &str = "it is not a snapshot or a clinfo report";

pub struct Import {
    pub snapshot: Snapshot,
    /// What the user should know was missing or passed over.
    pub warnings: Vec<String>,
}

/// What a reader passed over inside a report.
#[derive(Default)]
struct Skipped {
    count: usize,
    first: String,
}

impl Skipped {
    fn add(&mut self, count: usize, first: &str) {
        if self.count == 0 && count > 0 {
            self.first = excerpt(first);
        }
        self.count += count;
    }

    fn warning(&self, noun: &str) -> Option<String> {
        let Skipped { count, first } = self;
        (*count > 0)
            .then(|| format!("{} not understood, starting with '{first}'", counted(*count, noun)))
    }
}

/// Detects the kind of file.
pub fn read(text: &str) -> anyhow::Result<Import> {
    ensure!(!text.trim().is_empty(), "it is empty");
    ensure!(KEYWORDS.iter().any(|word| text.contains(word)), NO_REPORT);
    let is_snapshot = |text: &str| text.contains(&format!("\"{}\"", saved::FORMAT));
    if json::start(text).is_some_and(|start| text[..start].trim().is_empty()) && is_snapshot(text) {
        return read_snapshot(text);
    }
    let tidy = paste::tidy(text);
    match json::start(&tidy).map(|start| &tidy[start..]) {
        Some(json) if is_snapshot(json) => return read_snapshot(json),
        Some(json) => {
            if let Some(import) = json::read(json) {
                return Ok(import);
            }
        }
        None => {}
    }
    match draft::fullest(&tidy) {
        Some(import) => Ok(import),
        None if tidy.contains("\"clinfo-peak\"") || tidy.contains("Clock frequency :") => {
            bail!("it holds measurements, not a clinfo report")
        }
        None => bail!(NO_REPORT),
    }
}

fn read_snapshot(text: &str) -> anyhow::Result<Import> {
    let mut unknown = saved::Unknown::new();
    let snapshot = saved::read(text, &mut unknown)?;
    let mut skipped = Skipped::default();
    unknown.iter().for_each(|symbol| skipped.add(1, symbol));
    Ok(Import { snapshot, warnings: Vec::from_iter(skipped.warning("parameter")) })
}
