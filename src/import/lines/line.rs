//! One line, taken apart into its label and value.
//!
//! A driver's string can be any text, so only the layout tells it from damage. A line that holds one
//! and is laid out exactly as clinfo prints it is *intact*: its value is taken as it stands, and no
//! repair touches it. Any other line is read however it is spaced.

use super::labels::{self, PADDING, VALUE_COLUMN};
use super::list;
use super::meaning::{Dialect, Label, Meaning};
use crate::catalog::{Kind, Param};

/// The indentation of a row that is not nested.
const INDENT: usize = 2;

pub struct Line<'a> {
    /// The `[SUFFIX/n]` of raw output.
    pub tag: Option<&'a str>,
    pub label: Label,
    /// The text from the label on.
    pub source: &'a str,
    /// The column at which that starts.
    pub start: usize,
    /// What follows the label, with the padding.
    pub rest: &'a str,
    pub value: &'a str,
    pub is_intact: bool,
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Option<Line<'a>> {
        Line::intact(text).or_else(|| Line::loose(text))
    }

    fn intact(text: &'a str) -> Option<Line<'a>> {
        if let Some(line) = Line::intact_in_list(text) {
            return Some(line);
        }
        let (tag, after_tag) = split_tag(text);
        let source = after_tag.trim_start_matches(' ');
        let start = text.len() - source.len();
        let words = &source[..source.find("  ")?];
        let label = labels::exactly(words)?;
        let indent = match label.meaning {
            Meaning::Row(_) if label.meaning.is_name() && start == 2 * INDENT => start,
            Meaning::Row(row) if holds_string(row.params.first()?) => {
                INDENT + row.label.len() - row.label.trim_start().len()
            }
            // The tag is a driver's string too.
            Meaning::Param(param) if holds_string(param) || tag.is_some() => INDENT,
            Meaning::DeviceCount | Meaning::OfflineCount if tag.is_some() => 0,
            Meaning::NullCall(_) => INDENT,
            _ => return None,
        };
        let padded = (VALUE_COLUMN - indent).max(words.len() + 2);
        let (padding, value) = source[words.len()..].split_at_checked(padded - words.len())?;
        if (tag.is_none() && start != indent) || !padding.trim_start_matches(' ').is_empty() {
            return None;
        }
        Some(Line {
            tag,
            label,
            source,
            start,
            rest: &source[words.len()..],
            value,
            is_intact: true,
        })
    }

    fn intact_in_list(text: &'a str) -> Option<Line<'a>> {
        let is_branch = text.starts_with(" +-- ") || text.starts_with(" `-- ");
        if !is_branch && !text.starts_with(|c: char| c == 'P' || c.is_ascii_digit()) {
            return None;
        }
        let source = text.trim_start();
        let (label, rest) = list::at_start(source)?;
        let (start, value) = (text.len() - source.len(), rest.strip_prefix(' ')?);
        Some(Line { tag: None, label, source, start, rest, value, is_intact: true })
    }

    fn loose(text: &'a str) -> Option<Line<'a>> {
        let (tag, after_tag) = split_tag(text.trim_start());
        let source = after_tag.trim_start_matches(PADDING);
        let (label, rest) = labels::at_start(source)?;
        let (start, value) = (text.len() - source.len(), rest.trim_start_matches(PADDING));
        Some(Line { tag, label, source, start, rest, value, is_intact: false })
    }

    /// The column of the value's first word.
    pub fn column(&self) -> usize {
        self.start + self.source.len() - self.rest.trim_start().len()
    }

    /// Whether it is a name with the indentation that those in the NULL platform's section have.
    pub fn is_nested_name(&self) -> bool {
        self.label.dialect == Dialect::Text
            && self.label.meaning.is_name()
            && self.start == 2 * INDENT
    }
}

fn split_tag(text: &str) -> (Option<&str>, &str) {
    labels::split_tag(text).map_or((None, text), |(tag, rest)| (Some(tag), rest))
}

fn holds_string(param: &Param) -> bool {
    matches!(param.kind, Kind::Text | Kind::Strings | Kind::NameVersions | Kind::QueueFamilies)
}

/// Whether it is laid out as the further lines of a list are.
pub fn is_in_value_column(text: &str) -> bool {
    text.as_bytes().get(..VALUE_COLUMN).is_some_and(|start| start.iter().all(|&byte| byte == b' '))
}

/// Whether the line is as clinfo prints a driver's string. clinfo pads with spaces, and never tabs.
pub fn is_intact(text: &str) -> bool {
    (is_in_value_column(text) || Line::intact(text).is_some()) && !text.contains('\t')
}

pub fn has_label(text: &str) -> bool {
    Line::parse(text.trim_end_matches('\n')).is_some()
}

/// Whether the line has a label that other texts do not have.
pub fn is_telling(text: &str) -> bool {
    let Some(Line { label, .. }) = Line::parse(text.trim_end_matches('\n')) else { return false };
    !label.is_common || matches!(label.meaning, Meaning::ListedDevice { .. })
}
