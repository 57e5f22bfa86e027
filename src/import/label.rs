//! How the tools that collect from many machines say whose each line is.

use std::net::Ipv6Addr;

use super::lines;

/// What dshbak prints above and below a host's name.
const RULE: &str = "----------------";

#[derive(Clone)]
pub enum Label {
    /// A host, a list of them, or a file.
    Name(String),
    /// The number that srun gives a task.
    Task(u32),
}

/// Splits `LABEL:` off, or grep's `LABEL:LINE:`.
pub fn split(line: &str) -> Option<(&str, &str)> {
    if lines::is_in_value_column(line) {
        return None;
    }
    let line = line.trim_start_matches(' ');
    let word =
        &line[..line.bytes().position(|byte| b" \t\"\n".contains(&byte)).unwrap_or(line.len())];
    let (label, _) = word.split_once(':').filter(|(label, _)| !label.is_empty())?;
    if let Some(address) = word.strip_suffix(':')
        && address.parse::<Ipv6Addr>().is_ok()
    {
        return Some((address, &line[word.len()..]));
    }
    let rest = &line[label.len() + 1..];
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((label, after_number.strip_prefix(':').unwrap_or(rest)))
}

/// What the names of a cluster's hosts have in common: all but the number at the end.
pub fn stem(label: &str) -> Option<&str> {
    let stem = label.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem.is_empty() || stem == label { None } else { Some(stem) }
}

/// Whether it is how a program on the collecting machine starts its own messages.
pub fn is_program(label: &str) -> bool {
    matches!(label, "srun" | "slurmstepd" | "clush" | "clinfo" | "Warning")
        || label.starts_with("pdsh@")
}

/// The machine that such a message says has failed, and what it says. One that names no host stands
/// for a machine without a name.
pub fn complaint<'a>(program: &str, message: &'a str) -> Option<(&'a str, &'a str)> {
    const NAMELESS: &str = "(unknown host)";
    let message = message.trim();
    let error = message.strip_prefix("error: ");
    if program == "clush" {
        return split(message);
    }
    if error.is_none() && !program.starts_with("pdsh@") {
        return None;
    }
    let message = error.unwrap_or(message);
    Some(split(message).unwrap_or((NAMELESS, message)))
}

/// Not a prompt such as `me@box:~$`, a heading such as `Output:`, or AMD's `Name:`.
pub fn is_plausible(label: &str, rest: &str, line: &str) -> bool {
    let is_output = rest.starts_with([' ', '{']) || lines::is_telling(rest);
    let is_number = label.parse::<u32>().is_ok();
    is_output && !rest.trim().is_empty() && (is_number || !lines::has_label(line))
}

/// Finds the headings that dshbak, `head` and `tail` put above each machine's lines. Prose has such
/// headings too, so they count only in a file that starts with one.
#[derive(Default)]
pub struct Headings {
    state: State,
    /// What the last heading says.
    name: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    AtStart,
    NotUsed,
    AfterRule,
    AfterName,
    Below,
}

impl Headings {
    /// Takes the next line, and tells whether it is a part of a heading.
    pub fn take(&mut self, line: &str) -> bool {
        let line = line.trim_end();
        let file = line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <=="));
        let (state, is_heading) = match (self.state, file) {
            (State::NotUsed, _) => (State::NotUsed, false),
            (State::AfterRule, _) => {
                self.name = line.into();
                (State::AfterName, true)
            }
            (State::AfterName, _) if line == RULE => (State::Below, true),
            (State::AfterName, _) => (State::NotUsed, false),
            (_, Some(file)) => {
                self.name = file.into();
                (State::Below, true)
            }
            _ if line == RULE => (State::AfterRule, true),
            (State::AtStart, _) => (State::NotUsed, false),
            (State::Below, _) => (State::Below, false),
        };
        self.state = state;
        is_heading
    }

    /// The name that the next lines stand under.
    pub fn current(&self) -> Option<&str> {
        if self.state == State::Below { Some(&self.name) } else { None }
    }
}
