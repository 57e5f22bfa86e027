//! Finding the reports in a text. JSON that is intact is read before anything is repaired.

use anyhow::{Result, anyhow};
use memchr::{memchr, memrchr};

use super::json::span::{self, Span, Spans};
use super::outcome::{Import, Report, Skipped};
use super::{crash, json, limits, lines, repair};
use crate::snapshot::saved;

/// Every whole report has one of these, so what is far from any can be passed over at once.
const KEYWORDS: [&str; 7] =
    ["Device", "DEVICE", "Platform", "platform", "PLATFORM", "0.0: ", "clinfo-"];
const LARGE: usize = 1 << 20;

/// It is an error if the text is past a limit, or is a diff.
pub fn read(text: &str) -> Result<Vec<Report>> {
    let text = near_keywords(text);
    let mut reports = Vec::new();
    let mut read_up_to = 0;
    let mut spans = Spans::new(text);
    while let Some(span) = spans.next()? {
        if span.is_closed
            && let Some(report) = read_json(&span, Accept::Intact)
        {
            read_repaired(&text[read_up_to..span.start], &mut reports)?;
            add(report, &mut reports)?;
            read_up_to = span.end();
        }
    }
    read_repaired(&text[read_up_to..], &mut reports)?;
    Ok(reports)
}

/// Why a text without a report is refused.
pub fn refusal(text: &str) -> anyhow::Error {
    if text.trim().is_empty() {
        anyhow!("it is empty")
    } else if text.contains("\"clinfo-peak\"") || text.contains("Clock frequency :") {
        anyhow!("it holds measurements, not a clinfo report")
    } else {
        anyhow!("it is not a snapshot or a clinfo report")
    }
}

/// The part of a large text that can hold reports.
fn near_keywords(text: &str) -> &str {
    if text.len() <= LARGE || span::is_telling(text) {
        return text;
    }
    let first = KEYWORDS.iter().filter_map(|word| text.find(word)).min();
    let last = KEYWORDS.iter().filter_map(|word| text.rfind(word)).max();
    let (Some(first), Some(last)) = (first, last) else { return "" };
    // A whole line, however long, is kept at either end.
    let (before, after) = (first.saturating_sub(LARGE), text.len().min(last + LARGE));
    let start = memrchr(b'\n', &text.as_bytes()[..before]).unwrap_or(0);
    let end =
        memchr(b'\n', &text.as_bytes()[after..]).map_or(text.len(), |offset| after + offset + 1);
    &text[start..end]
}

fn read_repaired(text: &str, reports: &mut Vec<Report>) -> Result<()> {
    if text.len() > LARGE {
        // A report that is past a limit shows that at its start, before all of it is repaired.
        lines::read(text.get(..LARGE).unwrap_or_default(), &mut Vec::new())?;
    }
    let text = repair::repaired(text)?;
    let mut read_up_to = 0;
    let mut spans = Spans::new(&text);
    while let Some(span) = spans.next()? {
        // Another program's JSON is passed over as lines, like any prose.
        if let Some(report) = read_json(&span, Accept::Damaged) {
            lines::read(&text[read_up_to..span.start], reports)?;
            add(report, reports)?;
            read_up_to = span.end();
        }
    }
    lines::read(&text[read_up_to..], reports)
}

fn add(report: Report, reports: &mut Vec<Report>) -> Result<()> {
    reports.push(report);
    limits::check_machines(reports.len())
}

#[derive(Clone, Copy, PartialEq)]
enum Accept {
    Intact,
    Damaged,
}

/// `None` if it is another program's JSON, or more damaged than is accepted.
fn read_json(span: &Span, accept: Accept) -> Option<Report> {
    if span.is_snapshot {
        let report = read_snapshot(span.text);
        return if report.is_ok() || accept == Accept::Damaged { Some(report) } else { None };
    }
    let (tree, is_whole) = json::tree::Json::parse(span.text);
    if !is_whole && accept == Accept::Intact {
        return None;
    }
    let mut import = json::report::read(&tree, span.text, is_whole)?;
    let crash = if span.is_closed { crash::after(span.after) } else { crash::in_tail(span.text) };
    import.snapshot.faults.extend(crash);
    Some(import.checked())
}

fn read_snapshot(text: &str) -> Report {
    let mut unknown = saved::Unknown::default();
    let snapshot = saved::read(text, &mut unknown)?;
    let mut skipped = Skipped::default();
    for symbol in &unknown.new {
        skipped.add(symbol);
    }
    let mut warnings: Vec<String> = skipped.warning("parameter").into_iter().collect();
    for symbol in &unknown.rounded {
        warnings.push(format!("{symbol} is unknown, since another program has rounded it"));
    }
    Ok(Import { snapshot, warnings })
}
