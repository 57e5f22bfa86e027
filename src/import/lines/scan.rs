//! From a report's lines to statements.

use std::mem;

use anyhow::Result;

use super::gaps;
use super::labels::VALUE_COLUMN;
use super::line::{Line, has_label};
use super::meaning::{Dialect, Meaning};
use super::statement::{Ending, Statement};
use crate::catalog::Param;
use crate::import::crash;
use crate::import::outcome::Skipped;

/// How far a value stands from the start of a label that is not nested.
const LABEL_WIDTH: usize = VALUE_COLUMN - 2;
/// A list goes on after a driver's message of fewer lines than this, but not after prose.
const MESSAGE_LINES: usize = 4;

/// Stops at the first error of `take`.
pub fn scan<'a>(text: &'a str, take: impl FnMut(Statement<'a>) -> Result<()>) -> Result<()> {
    let mut scanner = Scanner {
        take,
        open: None,
        skipped: Skipped::default(),
        has_command: false,
        name_start: 2,
        has_outer_name: false,
        clipped_length: gaps::clipped_length(text),
    };
    let mut rest = text;
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        if !line.trim().is_empty() {
            scanner.line(line, rest, after)?;
        }
        rest = after;
    }
    let is_ended = text.ends_with('\n') || scanner.skipped.count > 0;
    scanner.close(if is_ended { Ending::Loose } else { Ending::MidLine })
}

struct Scanner<'a, F> {
    take: F,
    open: Option<Statement<'a>>,
    skipped: Skipped,
    has_command: bool,
    /// Where the last label of a platform's or device's name began.
    name_start: usize,
    /// Whether a name has had the full padding of one that is not nested.
    has_outer_name: bool,
    clipped_length: Option<usize>,
}

impl<'a, F: FnMut(Statement<'a>) -> Result<()>> Scanner<'a, F> {
    /// `from` is the text from the line on, and `after` is the text after it.
    fn line(&mut self, text: &'a str, from: &'a str, after: &'a str) -> Result<()> {
        if let Some(open) = &mut self.open
            && open.has_next_item(text)
        {
            open.cell.extend(["\n", &text[VALUE_COLUMN..]]);
            open.after = after;
            return Ok(());
        }
        let Some(line) = Line::parse(text) else {
            self.unlabelled(text, after);
            return Ok(());
        };
        if self.nest(&line, after) {
            return Ok(());
        }
        self.close(if self.skipped.count > 0 { Ending::Loose } else { Ending::Followed })?;
        let mut statement = Statement::new(&line, after);
        statement.skipped = mem::take(&mut self.skipped);
        statement.follows_command = mem::take(&mut self.has_command);
        // A clipped line may have lost a last space too.
        statement.is_clipped =
            self.clipped_length.is_some_and(|own| (own - 1..=own).contains(&text.len()));
        if line.is_nested_name() {
            // The report was indented, so the spaces before its value are not the driver's.
            statement.cell = line.value.trim_start().into();
        }
        if self.is_repeated_name(&line) {
            statement.label.meaning = Meaning::Filler;
        }
        // A program that dies with a line half written has the shell's message on that line.
        if let Some((start, _)) = crash::split_off(text)
            && line.label.dialect != Dialect::List
            && !has_label(after.trim_start_matches('\n').lines().next().unwrap_or_default())
        {
            statement.cell.truncate(statement.cell.len().saturating_sub(text.len() - start.len()));
            (statement.after, statement.ending) = (&from[start.len()..], Ending::MidLine);
        }
        self.open = Some(statement);
        Ok(())
    }

    /// Adds the line to the open statement if it is nested under that.
    fn nest(&mut self, line: &Line<'a>, after: &'a str) -> bool {
        let Some(open) = &mut self.open else { return false };
        if let Some(name) = open.detail_name(line.label) {
            open.details.push((name, line.value));
        } else if open.has_family_row(line.label) {
            open.cell.extend(["\nQueue properties ", line.value]);
        } else {
            return false;
        }
        open.after = after;
        true
    }

    /// grep keeps the names that are nested in the NULL platform's section, but not its headings.
    fn is_repeated_name(&mut self, line: &Line) -> bool {
        if line.label.dialect != Dialect::Text || !line.label.meaning.is_name() {
            return false;
        }
        let width = line.column() - line.start;
        if width + 2 == LABEL_WIDTH && (line.start == self.name_start + 2 || self.has_outer_name) {
            return true;
        }
        self.name_start = line.start;
        self.has_outer_name |= width == LABEL_WIDTH;
        false
    }

    fn unlabelled(&mut self, whole: &'a str, after: &'a str) {
        let line = whole.trim();
        if let Some(open) = &mut self.open {
            let unnamed_bit = line.strip_suffix("Yes").filter(|bit| bit.starts_with("0x"));
            if let Meaning::BuildLog = open.label.meaning {
                open.cell.extend(["\n", whole.trim_end()]);
                return;
            } else if let Some(bit) = unnamed_bit {
                open.details.push((bit.trim(), "Yes"));
                return;
            } else if self.skipped.count < MESSAGE_LINES && open.continues_with(line) {
                open.cell.extend(["\n", line]);
                (open.after, open.is_intact) = (after, false);
                return;
            }
            // The list goes on, but a name was broken between the lines.
            if self.skipped.count == 0
                && open.param().is_some_and(Param::lists_extensions)
                && line.split_once(' ').is_some_and(|(_, rest)| open.continues_with(rest))
            {
                open.is_clipped = true;
            }
        }
        self.has_command |= line.contains("clinfo");
        self.skipped.add(line);
    }

    fn close(&mut self, ending: Ending) -> Result<()> {
        let Some(mut statement) = self.open.take() else { return Ok(()) };
        if statement.ending == Ending::Followed {
            statement.ending = ending;
        }
        (self.take)(statement)
    }
}
