//! Snapshots from files: our own, and reports as people paste them.

mod amd;
mod builder;
mod cell;
mod json;
mod json_tree;
mod labels;
mod meaning;
mod outcome;
mod paste;
mod platforms;
mod scan;
#[cfg(test)]
mod tests;
mod words;
mod wrap;

use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::files;
use crate::snapshot::{Snapshot, saved};
use crate::terminal::note;
use outcome::{Import, Skipped};

/// Every report has one of these, so most other files can be refused at once.
const KEYWORDS: [&str; 7] =
    ["Device", "DEVICE", "Platform", "platform", "PLATFORM", "0.0: ", "clinfo-"];
const NO_REPORT: &str = "it is not a snapshot or a clinfo report";

/// Reads a file, and says on stderr what it lacks.
pub fn load(path: &Path) -> anyhow::Result<Snapshot> {
    let name = files::shown(path);
    let import = files::read(path).and_then(|text| read(&text));
    let import = import.with_context(|| format!("cannot read {name}"))?;
    import.warnings.iter().for_each(|warning| note(format_args!("{name}: {warning}")));
    Ok(import.snapshot)
}

/// Detects the kind of file.
fn read(text: &str) -> anyhow::Result<Import> {
    ensure!(!text.trim().is_empty(), "it is empty");
    ensure!(KEYWORDS.iter().any(|word| text.contains(word)), NO_REPORT);
    let is_snapshot = |text: &str| text.contains(&format!("\"{}\"", saved::FORMAT));
    if json::start(text).is_some_and(|start| text[..start].trim().is_empty()) && is_snapshot(text) {
        return read_snapshot(text);
    }
    let text = paste::clean(text);
    match json::start(&text).map(|start| &text[start..]) {
        Some(json) if is_snapshot(json) => return read_snapshot(json),
        Some(json) => {
            if let Some(import) = json::read(json) {
                return Ok(import);
            }
        }
        None => {}
    }
    match builder::fullest(&text) {
        Some(import) => Ok(import),
        None if text.contains("\"clinfo-peak\"") || text.contains("Clock frequency :") => {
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
