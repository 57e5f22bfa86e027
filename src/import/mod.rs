//! Snapshots from files: our own, and reports as people paste them.

mod amd;
mod builder;
mod cell;
mod clip;
mod gaps;
mod json;
mod json_span;
mod json_tree;
mod labels;
mod matrix;
mod meaning;
mod mixed;
mod outcome;
mod paste;
mod platforms;
mod reports;
mod scan;
#[cfg(test)]
mod tests;
mod words;
mod wrap;

use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::snapshot::{Snapshot, saved};
use crate::streams::{files, note};
use outcome::{Import, Skipped};
pub use reports::Choice;
use reports::Reports;

/// Every whole report has one of these, so most other large files can be refused at once.
const KEYWORDS: [&str; 7] =
    ["Device", "DEVICE", "Platform", "platform", "PLATFORM", "0.0: ", "clinfo-"];
const LARGE: usize = 1 << 20;
const NO_REPORT: &str = "it is not a snapshot or a clinfo report";

/// Reads one report of a file, and says on stderr what it lacks.
pub fn load(path: &Path, choice: Choice) -> anyhow::Result<Snapshot> {
    let name = files::shown(path);
    let import = files::read(path).and_then(|text| read(&text, choice));
    let import = import.with_context(|| format!("cannot read {name}"))?;
    import.warnings.iter().for_each(|warning| note(format_args!("{name}: {warning}")));
    Ok(import.snapshot)
}

fn read(text: &str, choice: Choice) -> anyhow::Result<Import> {
    ensure!(!text.trim().is_empty(), "it is empty");
    ensure!(text.len() < LARGE || KEYWORDS.iter().any(|word| text.contains(word)), NO_REPORT);
    // A list that is past the limit shows that at its start, before all of it has been cleaned.
    builder::read(text.get(..LARGE).unwrap_or_default(), &mut Reports::new(choice))?;
    let mut reports = Reports::new(choice);
    let pasted = paste::plain(read_intact_snapshots(text, &mut reports)?);
    ensure!(!mixed::is_diff(&pasted), "it is a diff of two reports; give the reports themselves");
    for part in mixed::by_source(pasted) {
        read_reports(&paste::clean(&part), &mut reports)?;
    }
    match reports.finish()? {
        Some(import) => Ok(import),
        None if text.contains("\"clinfo-peak\"") || text.contains("Clock frequency :") => {
            bail!("it holds measurements, not a clinfo report")
        }
        None => bail!(NO_REPORT),
    }
}

/// Cleaning could change their strings. Returns the text after them.
fn read_intact_snapshots<'a>(mut text: &'a str, reports: &mut Reports) -> anyhow::Result<&'a str> {
    while text.trim_start().starts_with('{') {
        let start = text.trim_start();
        let (json, rest) = start.split_at(json_span::length(start)?);
        let Some(Ok(import)) = is_snapshot(json).then(|| read_snapshot(json)) else { break };
        reports.add(Ok(import));
        text = rest;
    }
    Ok(text)
}

/// Reads JSON, and the lines before, between and after it.
fn read_reports(mut text: &str, reports: &mut Reports) -> anyhow::Result<()> {
    // Another program's JSON is passed over as lines, like any prose.
    let mut searched = 0;
    while let Some(start) = json_span::start(&text[searched..]).map(|start| searched + start) {
        searched = start + json_span::length(&text[start..])?;
        let json = &text[start..searched];
        let import = if is_snapshot(json) {
            Some(read_snapshot(json))
        } else {
            json::read(json).map(Import::checked)
        };
        if let Some(import) = import {
            builder::read(&text[..start], reports)?;
            reports.add(import);
            (text, searched) = (&text[searched..], 0);
        }
    }
    builder::read(text, reports)
}

fn is_snapshot(json: &str) -> bool {
    json.contains(&format!("\"{}\"", saved::FORMAT))
}

fn read_snapshot(text: &str) -> anyhow::Result<Import> {
    let mut unknown = saved::Unknown::new();
    let snapshot = saved::read(text, &mut unknown)?;
    let mut skipped = Skipped::default();
    unknown.iter().for_each(|symbol| skipped.add(1, symbol));
    Ok(Import { snapshot, warnings: Vec::from_iter(skipped.warning("parameter")) })
}
