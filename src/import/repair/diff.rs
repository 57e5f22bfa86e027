//! Recognising the output of `diff`, whose lines would pass for one report with the values of two.

use super::breaks;
use crate::import::lines::meaning::{Dialect, Meaning};
use crate::import::lines::{Line, has_label, is_intact, labels};

/// Whether it compares two reports, rather than being one. A whole report may stand beside a diff.
pub fn is_diff(text: &str) -> bool {
    let mut signs = Vec::new();
    let (mut has_hunk, mut has_report) = (false, false);
    for (text, next) in text.lines().zip(text.lines().skip(1).chain([""])) {
        if let Some(line) = Line::parse(text) {
            if !is_intact(text) && is_side_by_side(&line) {
                return true;
            }
            has_report |= matches!(line.label.meaning, Meaning::PlatformCount) && line.start == 0;
        } else if let Some(changed) = text.strip_prefix(['-', '+', '<', '>']) {
            let sign = text.as_bytes()[0];
            if !signs.contains(&sign)
                && Line::parse(changed).is_some_and(|line| line.label.dialect != Dialect::List)
            {
                signs.push(sign);
            }
        } else if text.starts_with("@@ -") && !text.starts_with("@@ -0,0") {
            has_hunk |= next.get(1..).is_some_and(has_label);
        }
    }
    let has_both = |pair: &&[u8; 2]| pair.iter().all(|sign| signs.contains(sign));
    !has_report && (has_hunk || [b"-+", b"<>"].iter().any(has_both))
}

/// Whether the line has its own label again, and no other.
fn is_side_by_side(line: &Line) -> bool {
    let words = &line.source[..line.source.len() - line.rest.len()];
    let Some((left, right)) = line.rest.split_once(words) else { return false };
    line.tag.is_none()
        && labels::is_padded(right)
        && [left, right].iter().all(|half| breaks::next_padded(half, None).is_none())
}
