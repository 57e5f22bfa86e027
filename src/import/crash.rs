//! Noticing that the shell reported a crash where a report ends.

use crate::snapshot::{Cause, Culprit, Failure, Fault, Step};

/// What shells call the signals that end a program. zsh writes them in lower case.
const SIGNALS: [&str; 10] = [
    "Segmentation fault",
    "Aborted",
    "Abort trap",
    "Bus error",
    "Illegal instruction",
    "Floating point exception",
    "Trace/breakpoint trap",
    "Killed",
    "Terminated",
    "IOT instruction",
];
const CORE_DUMPED: &str = " (core dumped)";
/// How many lines a driver may print as it goes down.
const LAST_WORDS: usize = 40;

/// The crash that is told after a report, before anything else begins: a command, or the writer's prose.
pub fn after(text: &str) -> Option<Fault> {
    let lines = text.lines().map(str::trim).skip_while(|line| line.is_empty());
    for line in lines.take(LAST_WORDS) {
        if let Some(signal) = told(line) {
            return Some(fault(signal));
        }
        let is_prompt = ["$ ", "# ", "% "].iter().any(|prompt| line.contains(prompt));
        if line.is_empty() || line.ends_with(':') || is_prompt {
            break;
        }
    }
    None
}

/// The crash that is told at the end of a text which broke off.
pub fn in_tail(text: &str) -> Option<Fault> {
    for line in text.lines().rev().take(LAST_WORDS) {
        if let Some(signal) = told(line.trim()).or(split_off(line).map(|(_, signal)| signal)) {
            return Some(fault(signal));
        }
    }
    None
}

/// What stands before the shell's message, if that was written onto an unfinished line, and the signal.
pub fn split_off(line: &str) -> Option<(&str, &'static str)> {
    let start = line.trim_end().strip_suffix(CORE_DUMPED)?;
    SIGNALS.into_iter().find_map(|signal| Some((start.strip_suffix(signal)?, signal)))
}

fn fault(signal: &str) -> Fault {
    let failure = Failure::new(Step::PastedRun, Cause::Crashed(signal.into()));
    Fault { culprit: Culprit::Loader, failure }
}

/// The signal, if the line is a shell's message and not a sentence about one.
fn told(line: &str) -> Option<&'static str> {
    // Half a label may stand before it, where a sentence has a space or a quote.
    if let Some((start, signal)) = split_off(line)
        && start.ends_with(char::is_alphanumeric)
    {
        return Some(signal);
    }
    let is_fishs = line.starts_with("fish: ") && line.contains("terminated by signal");
    if is_fishs || line == "timeout: the monitored command dumped core" {
        return Some("terminated by a signal");
    }
    let lower = line.to_ascii_lowercase();
    for signal in SIGNALS {
        let Some((before, after)) = lower.split_once(&signal.to_ascii_lowercase()) else {
            continue;
        };
        let after = after.trim_start_matches(CORE_DUMPED);
        // macOS adds the signal's number.
        let is_bare = before.is_empty() && !after.contains(char::is_alphabetic);
        if is_bare || (is_shells_prefix(before) && after.contains("clinfo")) {
            return Some(signal);
        }
    }
    None
}

/// Such as `zsh: `, `[1]  4711 ` or `bash: line 1: 4711 `, after which the command is named.
fn is_shells_prefix(text: &str) -> bool {
    let last = text.split_whitespace().next_back().unwrap_or_default();
    last == "zsh:" || last.parse::<u32>().is_ok()
}
