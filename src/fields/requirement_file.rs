//! A file with a requirement on each line.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use super::operator::OPERATOR_CHARACTERS;
use super::requirement::Requirement;
use crate::streams::files;

const MAX_REQUIREMENTS: usize = 1000;
const MAX_LINE_BYTES: usize = 1000;

pub fn read(path: &Path) -> anyhow::Result<Vec<Requirement>> {
    let requirements = files::read(path).and_then(|text| parse(&text));
    requirements.with_context(|| format!("cannot take requirements from {}", files::shown(path)))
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
    let rest = after_quoted_value(line).unwrap_or(line);
    match rest.find('#') {
        Some(start) => &line[..line.len() - rest.len() + start],
        None => line,
    }
}

/// What follows the closing quote, if the line has a requirement whose value is in quotes.
fn after_quoted_value(line: &str) -> Option<&str> {
    let operator = line.find(OPERATOR_CHARACTERS)?;
    if line[..operator].contains('#') {
        return None;
    }
    let value = line[operator..].trim_start_matches(OPERATOR_CHARACTERS).trim_start();
    let quote = value.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let (_, rest) = value[1..].split_once(quote)?;
    Some(rest)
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
            let read = read.iter().map(|r| (r.field.name, r.operator(), r.wanted.clone())).collect::<Vec<_>>();
            prop_assert_eq!(read, [("name", "!~", Datum::Text(value)), ("fp64", "=", Datum::Flag(true))]);
        }

        #[test]
        fn any_text_gives_requirements_or_a_reason(text in "(name|[=!~#'\"\n ]|.){0,12}") {
            prop_assert!(parse(&text).map_or_else(|why| !why.to_string().is_empty(), |all| !all.is_empty()));
        }
    }
}
