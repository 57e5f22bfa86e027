//! What stands before each line of a report: a time stamp, a line number or a comment mark.

use super::{breaks, markup};
use crate::import::lines::{Line, is_intact, is_telling};

/// Words that a report starts with. What precedes them on their line is not part of it.
const OPENINGS: [&str; 7] = [
    "Number of platforms",
    "#PLATFORMS",
    "Platform #0:",
    "Platform Name  ",
    "Device Name  ",
    "\"format\":",
    "\"platforms\":",
];
const MAX_MARGIN: usize = 200;
/// How many lines are searched for the first row of an excerpt.
const EXCERPT_START: usize = 100;

/// The margin of the report's first line. It is empty if there is none.
pub fn find(text: &str) -> &str {
    let margin = text.lines().find_map(before_opening);
    let margin = margin.or_else(|| text.lines().take(EXCERPT_START).find_map(before_row));
    margin.filter(|margin| margin.len() <= MAX_MARGIN).unwrap_or_default()
}

fn before_opening(line: &str) -> Option<&str> {
    let start = OPENINGS.iter().filter_map(|opening| line.find(opening)).min()?;
    let (margin, rest) = line.split_at(start);
    // After the count, a report has only a number, unless its line breaks are lost.
    if let Some(count) = rest.strip_prefix(OPENINGS[0])
        && count.contains(char::is_alphabetic)
        && !count.contains("Platform Name")
    {
        return None;
    }
    let is_markup = markup::without_backticks(markup::without_quoting(margin)).trim().is_empty();
    let has_none = is_markup || margin.contains('{') || (is_intact(line) && is_telling(line));
    Some(if has_none { "" } else { margin.trim() })
}

/// The same for an excerpt that has none of the openings.
fn before_row(line: &str) -> Option<&str> {
    let line = markup::without_backticks(markup::without_quoting(line));
    if Line::parse(line)
        .is_some_and(|row| is_telling(line) && (row.is_intact || !row.label.is_common))
    {
        return Some("");
    }
    let start = breaks::next_padded(line, None)?;
    Some(line[..start].trim())
}

/// Numbers and spacing may differ from line to line. A line without the margin stays as it is.
pub fn strip<'a>(line: &'a str, margin: &str) -> &'a str {
    let mut rest = line;
    for word in margin.split_whitespace() {
        rest = rest.trim_start();
        for c in word.chars() {
            if c.is_ascii_digit() {
                rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            } else if let Some(after) = rest.strip_prefix(c) {
                rest = after;
            } else {
                return line;
            }
        }
    }
    let splits_word = margin.ends_with(|c: char| c.is_ascii_digit())
        && rest.starts_with(|c: char| !c.is_whitespace());
    if splits_word { line } else { rest }
}
