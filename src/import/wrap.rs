//! Joining lines that a terminal or a mail program broke. The width is found from extension lists.

use std::collections::BTreeMap;

use super::labels::{self, VALUE_COLUMN};

pub fn unwrapped(text: String) -> String {
    let text = match terminal_width(&text) {
        Some(width) => join(&text, "", |line, _| line.len() == width),
        None => text,
    };
    let Some(width) = mail_width(&text) else { return text };
    join(&text, " ", |line, next| {
        // The padding after a label goes when its value moves down.
        let is_bare =
            labels::at_start(line.trim_start()).is_some_and(|(_, rest)| rest.trim().is_empty());
        !fits(if is_bare { line.len().max(VALUE_COLUMN) } else { line.len() }, next, width)
    })
}

fn is_row(line: &str) -> bool {
    labels::at_start(line.trim_start()).is_some()
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

fn fits(length: usize, next: &str, width: usize) -> bool {
    length + 1 + first_word(next).len() <= width
}

fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().zip(text.lines().skip(1))
}

/// The length at which lines end in the middle of an extension's name.
fn terminal_width(text: &str) -> Option<usize> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let ends_in_extension = |line: &str| {
        line.rsplit(' ').next().is_some_and(|w| w.starts_with("cl") && w.chars().all(is_name))
    };
    let mut counts = BTreeMap::<usize, usize>::new();
    for (line, next) in pairs(text).filter(|(line, _)| ends_in_extension(line)) {
        let is_rest = next.starts_with(is_name) && !next.starts_with("cl") && next.contains('_');
        *counts.entry(line.len()).or_default() += usize::from(is_rest && !is_row(next));
    }
    let (width, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (count >= 2).then_some(width)
}

/// The longest line's length, if an extension was moved down because it did not fit in that.
fn mail_width(text: &str) -> Option<usize> {
    let is_broken = |&(line, next): &(&str, &str)| {
        line.to_ascii_lowercase().contains("extensions") && next.starts_with("cl_") && is_row(line)
    };
    let (line, next) = pairs(text).find(is_broken)?;
    let is_part = |line: &&str| is_row(line) || line.starts_with("cl_");
    let width = text.lines().filter(is_part).map(str::len).max()?;
    (!fits(line.len().max(VALUE_COLUMN), next, width)).then_some(width)
}

/// Joins a line to the next if `is_broken` says so and the next has no label of its own.
fn join(text: &str, separator: &str, is_broken: impl Fn(&str, &str) -> bool) -> String {
    let goes_on = |(line, next): (&str, &str)| {
        !line.is_empty() && !next.trim().is_empty() && is_broken(line, next) && !is_row(next)
    };
    let mut joined = String::with_capacity(text.len());
    for (line, goes_on) in text.split_inclusive('\n').zip(pairs(text).map(goes_on).chain([false])) {
        joined.extend(if goes_on { [line.trim_end_matches('\n'), separator] } else { [line, ""] });
    }
    joined
}
