//! Colours, HTML and Markdown.

use std::borrow::Cow;

use crate::import::lines::{has_label, is_intact};

/// What stands for a character in a web page's source, or in text that was copied from one.
const HTML: [(&str, &str); 15] = [
    ("\u{a0}", " "),
    ("\u{200b}", ""),
    ("\u{feff}", ""),
    ("<br>", "\n"),
    ("<br/>", "\n"),
    ("<br />", "\n"),
    ("<pre>", "\n"),
    ("</pre>", "\n"),
    ("<code>", ""),
    ("</code>", ""),
    ("&nbsp;", " "),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&amp;", "&"),
];

pub fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let command =
            piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == '?');
        plain += command.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(piece);
    }
    plain
}

/// The text without what a terminal or a web page has put into it.
pub fn plain(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    // grep colours what matches, even inside a string, and is known by its `K`.
    if text.contains("\x1b[K") || text.lines().any(|line| line.contains('\x1b') && !is_intact(line))
    {
        text = without_colours(&text).into();
    }
    if text.lines().any(shows_html) {
        for (escape, character) in HTML {
            text = text.replace(escape, character).into();
        }
    }
    text
}

fn shows_html(line: &str) -> bool {
    line.contains(|c: char| c == '<' || c == '&' || !c.is_ascii())
        && HTML.iter().any(|(escape, _)| line.contains(escape))
        && !is_intact(line)
}

/// Whether the line opens or closes a span of code, or a fence.
pub fn has_odd_backticks(line: &str) -> bool {
    let runs = line.split(|c| c != '`').filter(|run| !run.is_empty()).count();
    runs % 2 == 1 && !line.contains("`-- ")
}

pub fn strip(line: &str) -> Cow<'_, str> {
    let line = without_quoting(line);
    if is_intact(line) {
        return line.into();
    }
    let line = without_backticks(line);
    if line.contains("**") && has_label(&line.replace("**", "")) {
        return line.replace("**", "").into();
    }
    line.into()
}

/// Takes off quote marks and table bars.
pub fn without_quoting(mut line: &str) -> &str {
    while let Some(quoted) = line.trim_start().strip_prefix('>') {
        line = quoted.strip_prefix(' ').unwrap_or(quoted);
    }
    match line.trim_start().strip_prefix(['|', '│']) {
        Some(cells) => cells.trim_end_matches(['|', '│', ' ', '\t']),
        None => line,
    }
}

pub fn without_backticks(mut line: &str) -> &str {
    let start = line.trim_start();
    if start.starts_with("```") || start.starts_with("~~~") {
        // One word after a fence names a language.
        let after = start.trim_start_matches(['`', '~']);
        line = if after.trim().contains(' ') { after } else { "" };
    } else if start.starts_with('`') && !start.starts_with("`-- ") {
        line = &start[1..];
    }
    line.trim_end().strip_suffix('`').map_or(line, |code| code.trim_end_matches('`'))
}
