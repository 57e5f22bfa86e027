//! Texts that mix the lines of several reports: those of grep, pdsh and diff.

use std::collections::HashMap;

use super::labels;
use super::meaning::{Dialect, Meaning};

/// Sorts lines by the file or host that they start with, and takes that name off. A line without
/// one goes with the line above.
pub fn by_source(text: String) -> Vec<String> {
    let is_ours = |rest: &str| {
        labels::row(rest).is_some_and(|(label, _)| !label.is_common)
            || ["\"format\"", "{ \"platforms\""]
                .iter()
                .any(|key| rest.trim_start().starts_with(key))
    };
    let mut indices = HashMap::new();
    for (source, _) in text.lines().filter_map(source).filter(|(_, rest)| is_ours(rest)) {
        let next = indices.len();
        indices.entry(source).or_insert(next);
    }
    if indices.is_empty() {
        return vec![text];
    }
    let (mut parts, mut current) = (vec![String::new(); indices.len()], 0);
    for line in text.split_inclusive('\n') {
        let own = source(line).and_then(|(source, rest)| Some((*indices.get(source)?, rest)));
        let (index, rest) = own.unwrap_or((current, line));
        parts[index] += rest;
        current = index;
    }
    parts
}

/// Splits `NAME:` or `NAME:LINE:` off. A number alone may be a line's or a time, and is no name.
fn source(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start().split_once(':')?;
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let unnumbered = rest.split_once(':').filter(|(number, _)| is_number(number));
    let is_name =
        !is_number(name) && !name.contains([' ', '\t', '"']) && labels::row(line).is_none();
    is_name.then_some((name, unnumbered.map_or(rest, |(_, rest)| rest)))
}

/// Whether it compares two reports, rather than being one. A whole report may stand beside a diff.
pub fn is_diff(text: &str) -> bool {
    let (mut signs, mut has_hunk, mut has_report) = (Vec::new(), false, false);
    for (line, next) in text.lines().zip(text.lines().skip(1).chain([""])) {
        if let Some((label, rest)) = labels::at_start(line.trim_start()) {
            if is_side_by_side(line, rest) {
                return true;
            }
            has_report |= matches!(label.meaning, Meaning::PlatformCount) && !line.starts_with(' ');
        } else if let Some(sign) = line.chars().next().filter(|&c| "-+<>".contains(c)) {
            let is_row =
                || labels::row(&line[1..]).is_some_and(|(l, _)| l.dialect != Dialect::List);
            signs.extend((!signs.contains(&sign) && is_row()).then_some(sign));
        } else if line.starts_with("@@ -") && !line.starts_with("@@ -0,0") {
            has_hunk |= next.get(1..).and_then(labels::row).is_some();
        }
    }
    let has_both = |pair: &[char; 2]| pair.iter().all(|sign| signs.contains(sign));
    !has_report && (has_hunk || [['-', '+'], ['<', '>']].iter().any(has_both))
}

/// Whether the line has its own label again, and no other.
fn is_side_by_side(line: &str, rest: &str) -> bool {
    let label = line[..line.len() - rest.len()].trim();
    let again = rest.split_once(label).filter(|(_, right)| labels::is_padded(right));
    again.is_some_and(|(left, right)| {
        !label.starts_with('[')
            && [left, right].iter().all(|half| labels::next_padded(half, None).is_none())
    })
}
