//! From a report's lines to statements: a label, and all the text that belongs to it.

use std::iter::successors;
use std::mem;

use anyhow::Result;

use super::labels::{self, Label, PADDING, VALUE_COLUMN};
use super::meaning::{Dialect, Meaning};
use super::outcome::Skipped;
use super::{clip, matrix};
use crate::catalog::*;

/// How far a value stands from the start of a label that is not nested.
const LABEL_WIDTH: usize = VALUE_COLUMN - 2;
/// A line with this many more labels in it has lost its line breaks, however it is spaced.
const RUN_TOGETHER: usize = 3;

const NAMES: [&Param; 2] = [CL_PLATFORM_NAME, CL_DEVICE_NAME];

pub struct Statement<'a> {
    pub label: Label,
    /// The text from its label on, for messages.
    pub source: &'a str,
    /// The `[SUFFIX/n]` before it.
    pub tag: Option<&'a str>,
    /// The value, and the further lines of a list.
    pub cell: String,
    /// The lines nested under it, as label and value.
    pub details: Vec<(&'a str, &'a str)>,
    /// What was passed over since the previous statement began.
    pub skipped: Skipped,
    /// Whether one of those lines runs clinfo.
    pub follows_command: bool,
    pub ending: Ending,
    /// Whether the end of its line is lost.
    pub is_clipped: bool,
    /// Whether its label still has its padding. Prose has none.
    pub is_padded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Followed,
    /// No statement follows directly, so further lines of its value may be lost.
    Loose,
    /// The text ends in the middle of its line.
    MidLine,
}

impl Statement<'_> {
    /// Whether it has the run of tabs that AMD's clinfo pads with.
    pub fn has_amd_tabs(&self) -> bool {
        self.source.contains(":\t\t")
    }

    /// Whether its label is one word, such as `Name:`.
    pub fn has_short_amd_label(&self) -> bool {
        self.source.split_once(':').is_some_and(|(label, _)| !label.contains(' '))
    }

    pub fn param(&self) -> Option<&'static Param> {
        self.label.meaning.param()
    }

    /// Whether a line without a label of its own goes on with this value.
    fn continues_with(&self, line: &str) -> bool {
        let Some(param) = self.param() else { return false };
        let words = || line.split([' ', '\t', '\\']).filter(|word| !word.is_empty());
        let is_name =
            |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "_.;".contains(c));
        match param.kind {
            _ if param.lists_extensions() => {
                words().all(|word| word.starts_with("cl") && word.contains('_') && is_name(word))
            }
            _ if param == CL_DEVICE_BUILT_IN_KERNELS => is_name(line) && line.contains(['_', ';']),
            _ if param.object == Object::Context => {
                matrix::has_line(line) || words().any(|w| images::ImageFormat::parse(w).is_some())
            }
            Kind::NameVersions => {
                line.contains("0x")
                    || self.cell.starts_with(line)
                    || line.ends_with(".0)")
                    || (is_name(line) && line.contains('_'))
            }
            Kind::QueueFamilies => line.ends_with(')') || line.starts_with("Capabilities"),
            Kind::BitsList(_) => super::words::value(param.kind, line).is_some(),
            _ => false,
        }
    }

    /// Whether a labelled line is nested under this one, whatever its label means elsewhere.
    fn takes(&self, label: Label) -> Option<&'static str> {
        let is_context = ["Success (", "CL_SUCCESS ("].iter().any(|s| self.cell.starts_with(s));
        match (self.label.meaning, label.meaning) {
            (_, Meaning::Detail(name)) if self.label.dialect == label.dialect => Some(name),
            (Meaning::NullCall(_), nested) if is_context => {
                nested.param().filter(|param| NAMES.contains(param)).map(|param| param.symbol)
            }
            _ => None,
        }
    }
}

/// Stops at the first error of `take`.
pub fn scan<'a>(text: &'a str, take: impl FnMut(Statement<'a>) -> Result<()>) -> Result<()> {
    let mut scanner = Scanner {
        take,
        open: None,
        tag: None,
        skipped: Skipped::default(),
        has_command: false,
        column: VALUE_COLUMN,
        name_start: 2,
        has_outer_name: false,
        width: clip::width(text),
    };
    text.lines().filter(|line| !line.trim().is_empty()).try_for_each(|line| scanner.line(line))?;
    let is_ended = text.ends_with('\n') || scanner.skipped.count > 0;
    scanner.close(if is_ended { Ending::Loose } else { Ending::MidLine })
}

struct Scanner<'a, F> {
    take: F,
    open: Option<Statement<'a>>,
    tag: Option<&'a str>,
    skipped: Skipped,
    has_command: bool,
    /// Where the last value began. Spaces beyond that column are a driver's own.
    column: usize,
    /// Where the last label of a platform's or device's name began.
    name_start: usize,
    /// Whether a name has had the full padding of one that is not nested.
    has_outer_name: bool,
    /// The column at which lines were clipped.
    width: Option<usize>,
}

impl<'a, F: FnMut(Statement<'a>) -> Result<()>> Scanner<'a, F> {
    fn line(&mut self, line: &'a str) -> Result<()> {
        let mut text = line.trim_start();
        self.tag = None;
        if labels::at_start(text).is_none() {
            text = self.unlabelled(line);
        }
        let is_joined = is_run_together(text);
        while let Some((label, rest)) = labels::at_start(text) {
            if let Meaning::Tag = label.meaning {
                self.tag = Some(&text[..text.len() - rest.len()]);
                text = rest.trim_start_matches(PADDING);
                continue;
            }
            let [start, end] = [text, rest].map(|part| line.len() - part.len());
            let is_intact = label.dialect == Dialect::List || rest.starts_with("  ");
            let next = if is_joined || !is_intact {
                labels::next_in(rest, Some(label.dialect))
            } else {
                labels::next_padded(rest, Some(label.dialect))
            };
            let (value, next) = match next {
                Some((value, next)) => (value.trim(), next),
                None => (self.value(label, start, end, rest), ""),
            };
            let label = self.unless_nested(label, start, line.len() - rest.trim_start().len());
            // People add arrows such as `<--` after a value.
            let value = value.split_once(" <--").map_or(value, |(value, _)| value.trim_end());
            let statement = Statement {
                label,
                source: &text[..text.len() - next.len()],
                tag: self.tag,
                cell: value.into(),
                details: Vec::new(),
                skipped: Skipped::default(),
                follows_command: false,
                ending: Ending::Followed,
                // A clipped line may have lost a last space too.
                is_clipped: self.width.is_some_and(|width| line.len() + 1 >= width),
                is_padded: labels::is_padded(rest),
            };
            self.labelled(statement, value)?;
            text = next;
        }
        if !text.is_empty() {
            self.skipped.add(1, text);
        }
        Ok(())
    }

    /// grep keeps the names that are nested in the NULL platform's section, but not its headings.
    fn unless_nested(&mut self, label: Label, start: usize, column: usize) -> Label {
        let is_name = matches!(label.meaning, Meaning::Row(row) if matches!(row.params, [name] if NAMES.contains(name)));
        let is_nested = column + 2 == start + LABEL_WIDTH
            && (start == self.name_start + 2 || self.has_outer_name);
        let is_taken = self.open.as_ref().is_some_and(|open| open.takes(label).is_some());
        match is_name && !is_taken {
            true if is_nested => return Label { meaning: Meaning::Filler, ..label },
            true => {
                self.name_start = start;
                self.has_outer_name |= column == start + LABEL_WIDTH;
            }
            false => {}
        }
        label
    }

    /// What follows a label that spans these columns, less the padding.
    fn value(&mut self, label: Label, start: usize, end: usize, rest: &'a str) -> &'a str {
        let value = rest.trim_start_matches(PADDING);
        let (column, is_padded) = (end + rest.len() - value.len(), rest.starts_with("  "));
        let nesting = match label.meaning {
            Meaning::Row(row) => row.label.len() - row.label.trim_start().len(),
            Meaning::Detail(_) => 2,
            _ => 0,
        };
        let is_text = !matches!(label.meaning, Meaning::PlatformCount | Meaning::DeviceCount);
        let is_aligned = is_text && self.column + nesting == start + LABEL_WIDTH;
        match label.dialect {
            Dialect::List => rest.strip_prefix(' ').unwrap_or(rest),
            Dialect::Amd => value,
            _ if is_padded && is_aligned && (end..=column).contains(&self.column) => {
                &rest[self.column - end..]
            }
            _ => {
                // A long label pushes its value out of the column.
                if !value.is_empty() && end - start < LABEL_WIDTH - 2 - nesting {
                    self.column = column;
                }
                value
            }
        }
    }

    fn labelled(&mut self, statement: Statement<'a>, value: &'a str) -> Result<()> {
        if let Some(open) = &mut self.open {
            if let Some(name) = open.takes(statement.label) {
                open.details.push((name, value));
                return Ok(());
            }
            let is_in_family = open.param() == Some(CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL);
            if is_in_family
                && matches!(statement.label.meaning, Meaning::Row(row) if row.label == "Queue properties")
            {
                open.cell.extend(["\nQueue properties ", value]);
                open.is_clipped |= statement.is_clipped;
                return Ok(());
            }
        }
        self.close(if self.skipped.count > 0 { Ending::Loose } else { Ending::Followed })?;
        let (skipped, follows_command) =
            (mem::take(&mut self.skipped), mem::take(&mut self.has_command));
        self.open = Some(Statement { skipped, follows_command, ..statement });
        Ok(())
    }

    /// Takes a line that starts with no label. Returns its rest, if a report goes on there.
    fn unlabelled(&mut self, whole: &'a str) -> &'a str {
        let line = whole.trim();
        let unnamed_bit = line.strip_suffix("Yes").filter(|bits| bits.starts_with("0x"));
        match (&mut self.open, unnamed_bit) {
            (Some(open), _) if matches!(open.label.meaning, Meaning::BuildLog) => {
                // A log need not end with a line break.
                let (log, rest) = labels::next_padded(whole, None).unwrap_or((whole, ""));
                open.cell.extend(["\n", log.trim_end()]);
                return rest;
            }
            _ if is_run_together(line) => {
                return labels::next_in(whole.trim_start(), None).map_or("", |(_, rest)| rest);
            }
            (Some(open), Some(bits)) => open.details.push((bits.trim(), "Yes")),
            // A list goes on after a driver's message, but not after prose.
            (Some(open), _) if self.skipped.count < 4 && open.continues_with(line) => {
                open.cell.extend(["\n", line]);
            }
            (open, _) => {
                if let Some(open) = open.as_mut().filter(|_| self.skipped.count == 0) {
                    // The list goes on, but a name was broken between the lines.
                    let rest = line.split_once(' ').filter(|(_, rest)| open.continues_with(rest));
                    open.is_clipped |=
                        rest.is_some() && open.param().is_some_and(Param::lists_extensions);
                }
                self.has_command |= line.contains("clinfo");
                self.skipped.add(1, line);
            }
        }
        ""
    }

    fn close(&mut self, ending: Ending) -> Result<()> {
        self.open.take().map_or(Ok(()), |open| (self.take)(Statement { ending, ..open }))
    }
}

fn is_run_together(text: &str) -> bool {
    let next = |&(_, from): &(&str, _)| labels::next_in(from, None);
    successors(labels::next_in(text, None), next).nth(RUN_TOGETHER).is_some()
}
