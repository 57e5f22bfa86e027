//! Joining lines that a terminal or a mail program broke. The width is found from extension lists.

use std::collections::BTreeMap;

use crate::import::lines::labels::{self, VALUE_COLUMN};
use crate::import::lines::{Line, has_label};

pub fn unwrapped(mut text: String) -> String {
    if let Some(width) = terminal_width(&text) {
        text = join(&text, "", |line, _| line.len() == width);
    }
    if let Some(width) = mail_width(&text) {
        text = join(&text, " ", |line, next| !fits(length_with_padding(line), next, width));
    }
    text
}

/// The padding after a label goes when its value moves down.
fn length_with_padding(text: &str) -> usize {
    let is_bare = Line::parse(text).is_some_and(|line| line.value.trim().is_empty());
    if is_bare { text.len().max(VALUE_COLUMN) } else { text.len() }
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

/// The length at which at least two lines end in the middle of an extension's name.
fn terminal_width(text: &str) -> Option<usize> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut counts = BTreeMap::<usize, usize>::new();
    for (line, next) in pairs(text) {
        let last = line.rsplit(' ').next().unwrap_or_default();
        let ends_in_name = last.starts_with("cl") && last.chars().all(is_name);
        let is_rest = next.starts_with(is_name) && !next.starts_with("cl") && next.contains('_');
        if ends_in_name && is_rest && !starts_row(next) {
            *counts.entry(line.len()).or_default() += 1;
        }
    }
    let (width, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    if count >= 2 { Some(width) } else { None }
}

/// The longest line's length, if an extension was moved down because it did not fit in that.
fn mail_width(text: &str) -> Option<usize> {
    let (line, next) = pairs(text).find(|(line, next)| {
        next.starts_with("cl_")
            && line.to_ascii_lowercase().contains("extensions")
            && has_label(line)
    })?;
    let own_lines = text.lines().filter(|line| has_label(line) || line.starts_with("cl_"));
    let width = own_lines.map(str::len).max()?;
    if fits(line.len().max(VALUE_COLUMN), next, width) { None } else { Some(width) }
}

fn starts_row(line: &str) -> bool {
    has_label(line) || labels::split_tag(line.trim_start()).is_some()
}

/// Joins a line to the next if `is_broken` says so and the next has no label of its own.
fn join(text: &str, separator: &str, is_broken: impl Fn(&str, &str) -> bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let next_lines = text.lines().skip(1).chain([""]);
    for (whole, next) in text.split_inclusive('\n').zip(next_lines) {
        let line = whole.trim_end_matches('\n');
        if !line.is_empty() && !next.trim().is_empty() && is_broken(line, next) && !starts_row(next)
        {
            joined.extend([line, separator]);
        } else {
            joined += whole;
        }
    }
    joined
}
