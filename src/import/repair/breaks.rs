//! Dividing lines that have run together.

use crate::import::lines::meaning::{Dialect, Meaning};
use crate::import::lines::{Line, has_label, is_intact, labels};

/// A line with more further labels than this has lost its line breaks, however it is spaced.
const RUN_TOGETHER: usize = 3;
/// The longest error cell.
const MAX_CELL: usize = 200;

/// The text with each label at the start of a line.
pub fn restored(text: String) -> String {
    let next_lines = text.lines().skip(1).chain([""]);
    if !text.lines().zip(next_lines).any(|(line, next)| shows_lost_break(line, next)) {
        return text;
    }
    let mut restored = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut rest = line.trim_end_matches('\n');
        let is_joined = is_run_together(rest);
        while let Some(start) = next_break(rest, is_joined) {
            restored.extend([rest[..start].trim_end(), "\n"]);
            rest = &rest[start..];
        }
        restored += if rest.len() + 1 < line.len() { rest.trim_end() } else { rest };
        if line.ends_with('\n') {
            restored.push('\n');
        }
    }
    restored
}

fn shows_lost_break(line: &str, next: &str) -> bool {
    if is_intact(line) {
        // All of `-l` on one line looks like one platform without devices.
        return line.starts_with("Platform #")
            && line.contains("-- Device #0: ")
            && !has_label(next);
    }
    next_break(line, is_run_together(line)).is_some()
}

/// Where the next of the line's rows starts.
fn next_break(text: &str, is_joined: bool) -> Option<usize> {
    let Some(line) = Line::parse(text) else {
        if is_joined {
            return next_label(text, None);
        }
        // A build log need not end with a line break, so the next row may stand on its last line.
        let start = next_padded(text, None)?;
        return Line::parse(&text[start..])?.value.starts_with('<').then_some(start);
    };
    let dialect = Some(line.label.dialect);
    let is_list = line.label.dialect == Dialect::List;
    let offset = if line.label.is_common && is_list {
        return None;
    } else if is_joined || is_list || !line.rest.starts_with("  ") {
        next_label(line.rest, dialect)?
    } else {
        next_padded(line.rest, dialect)?
    };
    Some(text.len() - line.rest.len() + offset)
}

fn is_run_together(mut text: &str) -> bool {
    for _ in 0..=RUN_TOGETHER {
        let Some(start) = next_label(text, None) else { return false };
        text = &text[start..];
    }
    true
}

/// Where the next label after a space starts, or its tag. Without a dialect, common words are no label.
fn next_label(text: &str, dialect: Option<Dialect>) -> Option<usize> {
    let mut cell_end = 0;
    for (space, _) in text.match_indices([' ', '\t']) {
        let from = &text[space + 1..];
        if from.starts_with('<') {
            // An error cell can name a row.
            cell_end =
                space + from.bytes().take(MAX_CELL).position(|byte| byte == b'>').unwrap_or(0);
        }
        if space < cell_end || from.starts_with(char::is_whitespace) {
            continue;
        }
        let from = labels::split_tag(from).map_or(from, |(_, rest)| rest.trim_start());
        let Some((label, _)) = labels::at_start(from) else { continue };
        // A mere number starts a raw list's line, but is too common to be searched for.
        let is_number = label.is_common
            && matches!(
                label.meaning,
                Meaning::ListedPlatform { .. } | Meaning::ListedDevice { .. }
            );
        if dialect.map_or(!label.is_common, |dialect| dialect == label.dialect && !is_number) {
            return Some(space + 1);
        }
    }
    None
}

/// The same for the next label that has its padding, which words in a value do not.
pub fn next_padded(text: &str, dialect: Option<Dialect>) -> Option<usize> {
    let mut start = 0;
    loop {
        start += next_label(&text[start..], dialect)?;
        let from = &text[start..];
        let from = labels::split_tag(from).map_or(from, |(_, rest)| rest.trim_start());
        let (_, rest) = labels::at_start(from)?;
        if labels::is_padded(rest) && !rest.trim_start().is_empty() {
            return Some(start);
        }
    }
}
