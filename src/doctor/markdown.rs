//! A diagnosis as a bug report. All that drivers wrote is inside code blocks, where it stays text.

use std::env::consts::{ARCH, OS};

use itertools::join;

use super::diagnosis::Diagnosis;
use super::experiments::whole_report;
use super::text::{block, fact_lines, finding_lines};
use crate::devices::{Columns, Format, Header, Listing, USUAL};
use crate::fields::Field;
use crate::probe;
use crate::report::{self, View};
use crate::snapshot::Mask;

pub fn report(diagnosis: &Diagnosis, options: probe::Options) -> anyhow::Result<String> {
    let together = &diagnosis.facts.together.snapshot;
    // An experiment stops at its first fault, so after one the report is gathered anew.
    let snapshot = if together.faults.is_empty() || options.timeouts.is_expired() {
        together.clone()
    } else {
        probe::gather(&whole_report(), options)?
    };
    let (mask, view) = (Mask::of(None), View::default());
    let snapshot = snapshot.anonymized(&mask)?;
    let masked = |lines| mask.apply(&block(lines));

    let system = format!("{OS} {}", diagnosis.facts.system.kernel);
    let system = format!("{} on {ARCH}", system.trim_end());
    let versions =
        vec![format!("clinfo    {}", env!("CARGO_PKG_VERSION")), format!("System    {system}")];
    let versions = masked([versions, fact_lines(&diagnosis.facts)].concat());
    let findings = diagnosis.findings.iter().map(|finding| masked(finding_lines(finding)));
    let findings = join(findings.chain([diagnosis.summary() + "\n"]), "\n");

    let columns = Columns::Named(USUAL.into_iter().chain(["driver"]).map(Field::named).collect());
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
