//! A file with a requirement on each line.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use super::operator::OPERATOR_CHARACTERS;
use super::requirement::Requirement;
use crate::streams::input;

const MAX_REQUIREMENTS: usize = 1000;
const MAX_LINE_BYTES: usize = 1000;

pub fn read(path: &Path) -> anyhow::Result<Vec<Requirement>> {
    let requirements = input::read(path).and_then(|text| parse(&text));
    requirements.with_context(|| format!("cannot take requirements from {}", input::shown(path)))
}

fn parse(text: &str) -> anyhow::Result<Vec<Requirement>> {
    let mut requirements = Vec::new();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        // Files that were joined have a byte order mark on a later line.
        let line = without_comment(line.trim_start_matches('\u{feff}')).trim();
        if !line.is_empty() {
            ensure!(requirements.len() < MAX_REQUIREMENTS, "it has over {MAX_REQUIREMENTS}");
            requirements.push(requirement(line).map_err(|why| anyhow!("line {number}: {why}"))?);
        }
    }
    ensure!(!requirements.is_empty(), "it has no requirement");
    Ok(requirements)
}

/// What an editor has altered would match nothing, and so meet every `!=` and `!~`.
fn requirement(line: &str) -> Result<Requirement, String> {
    if line.len() > MAX_LINE_BYTES {
        return Err(format!("it is over {MAX_LINE_BYTES} bytes long"));
    }
    if line.contains(['\u{fffd}', '\0']) {
        return Err("it is not UTF-8".into());
    }
    if line.contains(['“', '”', '‘', '’']) {
        return Err("use straight quotes".into());
    }
    line.parse()
}

/// A `#` starts one, except in a quoted value.
fn without_comment(line: &str) -> &str {
    let mut quote = None;
    // Elsewhere a quote is an apostrophe.
    let mut starts_value = false;
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '#') => return &line[..at],
            (None, '"' | '\'') if starts_value => quote = Some(c),
            _ => {}
        }
        if !c.is_whitespace() {
            starts_value = c == '|' || OPERATOR_CHARACTERS.contains(&c);
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fields::Datum;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spaces_comments_and_line_ends_change_nothing(
            value in "[a-z][a-z #=]{0,6}[a-z]",
            space in "[ \t\u{a0}]{0,2}",
            comment in "(#[ -~é]{0,9})?",
            end in "\n|\r\n|\r",
        ) {
            let s = space;
            let lines = [&comment, "", &format!("{s}name{s}!~{s}'{value}'{s}{comment}"), &format!("fp64{s}{comment}")];
            let read = parse(&lines.join(&end)).unwrap();
            let read = read.iter().map(|r| (r.field.name, r.operator(), r.wanted())).collect::<Vec<_>>();
            prop_assert_eq!(read, [("name", "!~", Datum::Text(value)), ("fp64", "=", Datum::Flag(true))]);
        }

        #[test]
        fn any_text_gives_requirements_or_a_reason(text in "(name|[=!~#'\"\n ]|.){0,12}") {
            prop_assert!(parse(&text).map_or_else(|why| !why.to_string().is_empty(), |all| !all.is_empty()));
        }
    }
}
