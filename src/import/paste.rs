//! Undoing what terminals, mail, logs and web pages do to pasted lines.

use super::labels;
use super::wrap::unwrapped;

/// What stands for a character in HTML and Markdown.
const ESCAPES: [(&str, &str); 17] = [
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
    ("\\_", "_"),
    ("**", ""),
];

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

/// Without colours and escapes.
pub fn plain(text: &str) -> String {
    let mut text = without_colours(text);
    for (escape, character) in ESCAPES {
        if text.contains(escape) {
            text = text.replace(escape, character);
        }
    }
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}

/// Without margins, markup and wrapping. An undamaged report keeps even its trailing spaces.
pub fn clean(text: &str) -> String {
    let margin = text.lines().find_map(margin_of).or_else(|| excerpt_margin(text)).unwrap_or("");
    let is_padded = is_padded(text);
    let mut clean = String::with_capacity(text.len());
    for line in text.lines() {
        let line = line.trim_end_matches('\r');
        let line = without_margin(line, margin).unwrap_or(line);
        clean.extend([without_markup(if is_padded { line.trim_end() } else { line }), "\n"]);
    }
    // A last line without a line break may have been cut, unless closing markup follows it.
    let last = text.rsplit('\n').next().unwrap_or_default();
    let is_closed = last.ends_with('`') || (last.starts_with('|') && last.ends_with('|'));
    if !last.is_empty() && !is_closed {
        clean.pop();
    }
    unwrapped(clean)
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    let rest = pieces.map(|piece| {
        let command =
            piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == '?');
        command.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(piece)
    });
    first.into_iter().chain(rest).collect()
}

/// What stands before the report's first line: a time stamp, a host's name or a line number.
fn margin_of(line: &str) -> Option<&str> {
    let start = OPENINGS.iter().filter_map(|opening| line.find(opening)).min()?;
    let (margin, rest) = line.split_at(start);
    let is_sentence = rest.strip_prefix(OPENINGS[0]).is_some_and(|rest| {
        !rest.split_whitespace().all(|word| word.chars().all(|c| !c.is_alphabetic()))
            && !rest.contains("Platform Name")
    });
    let margin = if margin.len() > MAX_MARGIN || margin.contains('{') { "" } else { margin };
    (!is_sentence).then_some(if without_markup(margin).trim().is_empty() {
        ""
    } else {
        margin.trim()
    })
}

/// The same for an excerpt that has none of the openings.
fn excerpt_margin(text: &str) -> Option<&str> {
    let mut lines = text.lines().take(EXCERPT_START).map(without_markup);
    lines
        .find_map(|line| match labels::at_start(line.trim_start()) {
            Some((label, _)) if !label.is_common => Some(""),
            _ => labels::next_padded(line, None).map(|(margin, _)| margin.trim()),
        })
        .filter(|margin| margin.len() <= MAX_MARGIN)
}

/// Numbers and spacing may differ from line to line.
fn without_margin<'a>(line: &'a str, margin: &str) -> Option<&'a str> {
    let mut rest = line;
    for word in margin.split_whitespace() {
        rest = rest.trim_start();
        for c in word.chars() {
            rest = if c.is_ascii_digit() {
                rest.trim_start_matches(|c: char| c.is_ascii_digit())
            } else {
                rest.strip_prefix(c)?
            };
        }
    }
    (!margin.ends_with(|c: char| c.is_ascii_digit())
        || !rest.starts_with(|c: char| !c.is_whitespace()))
    .then_some(rest)
}

/// Whether a console has filled every line up with spaces.
fn is_padded(text: &str) -> bool {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    lines().filter(|line| line.ends_with(' ')).count() * 4 > lines().count() * 3
}

/// Takes off quote marks, table bars, backticks and code fences.
fn without_markup(line: &str) -> &str {
    let mut line = line;
    while let Some(quoted) = line.trim_start().strip_prefix('>') {
        line = quoted.strip_prefix(' ').unwrap_or(quoted);
    }
    if let Some(cells) = line.trim_start().strip_prefix(['|', '│']) {
        line = cells.trim_end_matches(['|', '│', ' ', '\t']);
    }
    let start = line.trim_start();
    if start.starts_with("```") || start.starts_with("~~~") {
        let after = start.trim_start_matches(['`', '~']);
        line = if after.trim().contains(' ') { after } else { "" };
    } else if start.starts_with('`') && !start.starts_with("`-- ") {
        line = &start[1..];
    }
    line.trim_end().strip_suffix('`').map_or(line, |code| code.trim_end_matches('`'))
}
