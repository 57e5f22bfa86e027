//! Undoing what terminals, mail, logs and web pages do to a pasted report.
//!
//! A text comes in, and goes out with one label on each line and nothing before it. A driver's string
//! can look like any of this damage, so an intact line (see `lines/line.rs`) is never evidence of it.
//! A repair of one line leaves such a line alone. A repair of the whole text needs evidence elsewhere.
//!
//! `markup.rs` has colours, HTML and Markdown, and `margin.rs` the prefixes of a log. `wrap.rs` joins
//! lines that were broken, and `breaks.rs` divides those that were joined. `diff.rs` recognises a text
//! that cannot be repaired.

mod breaks;
mod diff;
mod margin;
mod markup;
mod wrap;

use anyhow::ensure;

use super::lines::meaning::Meaning;
use super::lines::{Line, has_label, is_intact};
pub use markup::without_colours;

pub fn repaired(text: &str) -> anyhow::Result<String> {
    let text = markup::plain(text);
    ensure!(!diff::is_diff(&text), "it is a diff of two reports; give the reports themselves");
    let margin = margin::find(&text);
    let mut bare = String::with_capacity(text.len());
    let mut is_in_code = false;
    let is_filled = text.lines().any(is_filled_with_spaces);
    let mut lines =
        text.lines().map(|line| if is_filled { line.trim_end() } else { line }).peekable();
    while let Some(line) = lines.next() {
        if !is_intact(line) {
            is_in_code ^= markup::has_odd_backticks(line);
            bare += &markup::strip(margin::strip(line, margin));
        } else if is_in_code && line.ends_with('`') && !lines.peek().copied().is_some_and(has_label)
        {
            // The backticks that were opened are closed on the report's last line.
            is_in_code = false;
            bare += line.trim_end_matches('`');
        } else {
            bare += line;
        }
        bare.push('\n');
    }
    // A last line without a line break may have been cut, unless closing markup follows it.
    let last = text.rsplit('\n').next().unwrap_or_default();
    let is_closed = last.ends_with('`') || (last.starts_with('|') && last.ends_with('|'));
    if !last.is_empty() && !is_closed {
        bare.pop();
    }
    Ok(breaks::restored(wrap::unwrapped(bare)))
}

/// A console that fills its lines up with spaces does so after the count too, where no string is.
fn is_filled_with_spaces(text: &str) -> bool {
    text.ends_with(' ')
        && Line::parse(text)
            .is_some_and(|line| matches!(line.label.meaning, Meaning::PlatformCount))
}
