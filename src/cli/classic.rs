//! C clinfo's way of reading a command line: whole words, left to right, unknown ones ignored.

use std::ffi::{OsStr, OsString};

use clap::{Arg, ArgAction, Command};
use itertools::Itertools;

use super::status::Status;
use crate::snapshot::DeviceId;
use crate::text::nearest;

const NO_DEVICE: &str = "please specify a device in the form P:D where P is the platform number \
                         and D the device number";

pub struct Normalized {
    /// In a form that clap reads as C clinfo would.
    pub kept: Vec<OsString>,
    pub ignored: Vec<String>,
}

/// Why a command line is not run.
#[derive(Debug)]
pub struct Refusal {
    pub status: Status,
    pub message: String,
}

impl Refusal {
    /// One that C clinfo makes too, and with its status.
    fn classic(message: impl Into<String>) -> Refusal {
        Refusal { status: Status::No, message: message.into() }
    }

    fn trouble(message: String) -> Refusal {
        Refusal { status: Status::Trouble, message: format!("clinfo: {message}") }
    }
}

/// Keeps the words that C clinfo would act on. If there is a subcommand, all words are kept, and
/// the subcommand is moved to the front.
pub fn normalize(arguments: &[OsString], command: &Command) -> Result<Normalized, Refusal> {
    let mut kept = Vec::<OsString>::new();
    let mut ignored = Vec::new();
    let mut words = arguments.iter().enumerate();
    while let Some((index, original)) = words.next() {
        let word = &*original.to_string_lossy();
        if word == "help" {
            let topic = arguments.get(index + 1).cloned();
            let kept = topic.into_iter().chain(["--help".into()]).collect();
            return Ok(Normalized { kept, ignored });
        }
        if command.find_subcommand(word).is_some() {
            let mut kept = arguments.to_vec();
            kept[..=index].rotate_right(1);
            return Ok(Normalized { kept, ignored: Vec::new() });
        }
        let (flag, attached) = split_attached_value(word);
        let Some(arg) = command.get_arguments().find(|arg| is_named(arg, flag)) else {
            refuse_misspelt_command(word, index, command)?;
            ignored.push(word.into());
            continue;
        };
        let long = format!("--{}", arg.get_long().unwrap_or_default());
        if !matches!(arg.get_action(), ArgAction::Append) {
            // The last one counts.
            kept.retain(|earlier| earlier.to_string_lossy().split('=').next() != Some(&long));
        }
        match (long.as_str(), attached) {
            // -h and --help differ.
            ("--help" | "--version", _) => {
                kept.push(original.clone());
                return Ok(Normalized { kept, ignored });
            }
            // A file's name need not be UTF-8.
            ("--from", Some(_)) => kept.push(original.clone()),
            (_, Some(value)) => kept.push(with_value(&long, Some(value.as_ref()))?),
            _ if arg.get_action().takes_values() => {
                kept.push(with_value(&long, words.next().map(|(_, value)| value.as_os_str()))?);
            }
            _ => kept.push(long.into()),
        }
    }
    refuse_flags_of_commands(&ignored, command)?;
    Ok(Normalized { kept, ignored })
}

/// Whoever forgets the command must not get a report that succeeds, with nothing checked or masked.
fn refuse_flags_of_commands(ignored: &[String], program: &Command) -> Result<(), Refusal> {
    let has =
        |command: &Command, flag: &str| command.get_arguments().any(|arg| is_named(arg, flag));
    let mut flags = Vec::new();
    for word in ignored {
        let flag = word.split_once('=').map_or(word.as_str(), |(flag, _)| flag);
        if !has(program, flag) && program.get_subcommands().any(|command| has(command, flag)) {
            flags.push(flag);
        }
    }
    let Some(first) = flags.first() else { return Ok(()) };
    let candidates = program.get_subcommands().filter(|command| has(command, first));
    let best =
        candidates.max_set_by_key(|command| flags.iter().filter(|f| has(command, f)).count());
    let names = best.iter().map(|command| format!("'clinfo {}'", command.get_name())).join(" or ");
    Err(Refusal::trouble(format!("{first} is not a flag of the report; use {names}")))
}

/// Of C clinfo's flags only `-d` can have its value in the same word. Ours take one after `=`.
fn split_attached_value(word: &str) -> (&str, Option<&str>) {
    if let Some(value) = word.strip_prefix("-d")
        && !value.is_empty()
    {
        return ("-d", Some(value));
    }
    match word.split_once('=') {
        Some((flag @ ("--timeout" | "--deadline" | "--from" | "--report"), value)) => {
            (flag, Some(value))
        }
        _ => (word, None),
    }
}

/// `--flag=value`, with the value as clap is to read it.
fn with_value(long: &str, value: Option<&OsStr>) -> Result<OsString, Refusal> {
    let Some(value) = value else {
        return Err(match long {
            "--device" => Refusal::classic(NO_DEVICE),
            "--prop" => Refusal::classic("please specify part of a property's name after --prop"),
            "--from" => Refusal::trouble("--from needs a file".into()),
            "--report" => Refusal::trouble("--report needs a number".into()),
            _ => Refusal::trouble(format!("{long} needs a number of seconds")),
        });
    };
    let mut word = OsString::from(format!("{long}="));
    let text = value.to_string_lossy();
    match long {
        "--device" => word.push(parse_device(&text).map_err(Refusal::classic)?.to_string()),
        "--prop" => word.push(parse_prop(&text).map_err(Refusal::classic)?),
        _ => word.push(value),
    }
    Ok(word)
}

fn is_named(arg: &Arg, word: &str) -> bool {
    let mut shorts =
        arg.get_short().into_iter().chain(arg.get_all_short_aliases().unwrap_or_default());
    match word.strip_prefix("--") {
        Some(long) => {
            arg.get_long() == Some(long)
                || arg.get_all_aliases().unwrap_or_default().contains(&long)
        }
        None => shorts.any(|short| word == format!("-{short}")),
    }
}

/// A misspelt command must not pass for a successful report.
fn refuse_misspelt_command(word: &str, index: usize, command: &Command) -> Result<(), Refusal> {
    if word.is_empty() || word.starts_with('-') {
        return Ok(());
    }
    let advice = if let Some(name) = nearest(word, command.get_subcommands().map(Command::get_name))
    {
        format!("did you mean '{name}'?")
    } else if index > 0 {
        return Ok(());
    } else if let Some(flag) = nearest(word, command.get_arguments().filter_map(Arg::get_long)) {
        format!("did you mean '--{flag}'?")
    } else {
        "try 'clinfo --help'".into()
    };
    Err(Refusal::trouble(format!("unknown command '{word}'; {advice}")))
}

/// Reads P:D as `scanf` does: blanks and `+` may lead, junk may follow, and large numbers wrap.
pub fn parse_device(text: &str) -> Result<DeviceId, String> {
    fn number(text: &str) -> Option<(u32, &str)> {
        let text = text.trim_ascii_start();
        let text = text.strip_prefix('+').unwrap_or(text);
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        Some((i32::try_from(digits.parse::<u64>().ok()? as u32).ok()? as u32, rest))
    }
    let device = number(text).and_then(|(platform, rest)| {
        Some(DeviceId::online(platform, number(rest.strip_prefix(':')?)?.0))
    });
    device.ok_or_else(|| format!("invalid device specification '{text}'"))
}

pub fn parse_prop(text: &str) -> Result<String, String> {
    if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
        Ok(text.to_ascii_uppercase().replace('-', "_"))
    } else {
        Err(format!("invalid property name substring '{text}'"))
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use proptest::prelude::*;

    use super::*;
    use crate::cli::arguments::Cli;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_device_reads_back(platform in 0..1u32 << 31, index in 0..1u32 << 31, junk in "([^0-9].*)?") {
            let device = DeviceId::online(platform, index);
            prop_assert_eq!(parse_device(&format!("{device}{junk}")), Ok(device));
        }

        #[test]
        fn clap_accepts_whatever_is_kept(
            words in prop::collection::vec("-[laAd]|-d[0-9]:[0-9]|--(prop|raw|human|json)|-?.{0,4}", 0..6),
        ) {
            let words: Vec<_> = words.into_iter().map(OsString::from).collect();
            if let Ok(normalized) = normalize(&words, &Cli::command()) {
                let parsed = Cli::command().try_get_matches_from(normalized.kept);
                prop_assert!(parsed.is_ok() || !parsed.unwrap_err().use_stderr());
            }
        }
    }
}
