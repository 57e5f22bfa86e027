//! A diagnosis as a bug report. All that drivers wrote is inside code blocks, where it stays text.

use std::env::consts::{ARCH, OS};

use super::text::{block, fact_lines, finding_lines, line, summary};
use crate::devices::{Column, Columns, Format, Header, Listing, USUAL};
use crate::doctor::diagnosis::Diagnosis;
use crate::doctor::trials::{Outcome, whole_report};
use crate::probe;
use crate::report::{self, View};
use crate::snapshot::Mask;

pub fn markdown(diagnosis: &Diagnosis, options: probe::Options) -> anyhow::Result<String> {
    let facts = &diagnosis.facts;
    // A trial stops at its first fault, so after one the report is gathered anew.
    let mut snapshot = facts.together.snapshot.clone();
    let has_hung = facts.outcomes().any(Outcome::has_hung);
    if (has_hung || !snapshot.faults.is_empty()) && !options.timeouts.is_expired() {
        let timeouts = if has_hung { options.timeouts.after_hang() } else { options.timeouts };
        snapshot = probe::gather(&whole_report(), probe::Options { timeouts, ..options })?;
    }
    let (mask, view) = (Mask::of(None), View::default());
    let snapshot = snapshot.anonymized(&mask)?;
    let masked = |lines| mask.apply(&block(lines));

    let kernel = format!("{OS} {}", facts.system.kernel);
    let mut versions = vec![
        line("clinfo", env!("CARGO_PKG_VERSION")),
        line("System", format!("{} on {ARCH}", kernel.trim_end())),
    ];
    versions.extend(facts.system.distribution.name.iter().map(|name| line("", name)));
    let versions = masked([versions, fact_lines(facts)].concat());
    let mut findings: Vec<String> =
        diagnosis.findings.iter().map(|finding| masked(finding_lines(finding))).collect();
    findings.push(block(vec![summary(diagnosis)]));
    let findings = findings.join("\n");

    let columns = Columns::Named(USUAL.into_iter().chain(["driver"]).map(Column::named).collect());
    let listing = Listing::of(snapshot.devices(&view.selection).collect(), &columns, Header::Shown);
    let (mut table, mut whole) = (Vec::new(), Vec::new());
    listing.write(&mut table, Format::Table, None)?;
    report::write(&mut whole, &view, &snapshot)?;

    let [table, whole] = [table, whole].map(|text| String::from_utf8_lossy(&text).into_owned());
    let [versions, findings, table, whole] = [versions, findings, table, whole].map(fenced);
    Ok(format!(
        "### Versions\n\n{versions}\n### Findings\n\n{findings}\n### Devices\n\n{table}\n\
         <details>\n<summary>Full report</summary>\n\n{whole}\n</details>\n"
    ))
}

/// The fence is longer than any run of backticks inside.
fn fenced(text: String) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}{fence}\n")
}
