//! C clinfo's way of reading a command line: whole words, left to right, unknown ones ignored.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command};

use super::Status;
use crate::snapshot::DeviceId;
use crate::text::nearest;

const NO_DEVICE: &str = "please specify a device in the form P:D where P is the platform number \
                         and D the device number";

pub struct Normalized {
    /// In a form that clap reads as C clinfo would.
    pub kept: Vec<OsString>,
    pub ignored: Vec<String>,
}

/// Keeps the words that C clinfo would act on. If there is a subcommand, all words are kept, and
/// the subcommand is moved to the front.
pub fn normalize(
    arguments: &[OsString],
    command: &Command,
) -> Result<Normalized, (Status, String)> {
    let (mut kept, mut ignored) = (Vec::<OsString>::new(), Vec::new());
    let texts: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
    let mut words = texts.iter().map(|text| &**text).enumerate();
    while let Some((index, word)) = words.next() {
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
        let (flag, attached) = match word.split_once('=') {
            _ if word.starts_with("-d") && word.len() > 2 => ("-d", Some(&word[2..])),
            Some((flag @ ("--timeout" | "--deadline" | "--from" | "--report"), value)) => {
                (flag, Some(value))
            }
            _ => (word, None),
        };
        let Some(arg) = command.get_arguments().find(|arg| is_named(arg, flag)) else {
            refuse_misspelt_command(word, index == 0, command)?;
            ignored.push(word.into());
            continue;
        };
        let mut value = |missing: &str, status| {
            attached.or_else(|| Some(words.next()?.1)).ok_or((status, missing.into()))
        };
        let refuse = |message| (Status::No, message);
        let long = format!("--{}", arg.get_long().unwrap_or_default());
        let value = match long.as_str() {
            "--device" => {
                Some(parse_device(value(NO_DEVICE, Status::No)?).map_err(refuse)?.to_string())
            }
            "--prop" => {
                let missing = "please specify part of a property's name after --prop";
                Some(parse_prop(value(missing, Status::No)?).map_err(refuse)?)
            }
            "--timeout" | "--deadline" => {
                let missing = format!("clinfo: {long} needs a number of seconds");
                Some(value(&missing, Status::Trouble)?.into())
            }
            "--report" => Some(value("clinfo: --report needs a number", Status::Trouble)?.into()),
            "--from" => Some(value("clinfo: --from needs a file", Status::Trouble)?.into()),
            _ => None,
        };
        if !matches!(arg.get_action(), ArgAction::Append) {
            kept.retain(|earlier| earlier.to_string_lossy().split('=').next() != Some(&long));
        }
        kept.push(match (long.as_str(), value) {
            ("--help", _) => word.into(),
            // A file's name need not be UTF-8.
            ("--from", _) if attached.is_some() => arguments[index].clone(),
            ("--from", _) => OsString::from_iter(["--from=".as_ref(), &*arguments[index + 1]]),
            (_, value) => value.map_or(long.clone(), |value| format!("{long}={value}")).into(),
        });
        if matches!(long.as_str(), "--help" | "--version") {
            break;
        }
    }
    Ok(Normalized { kept, ignored })
}

fn is_named(arg: &Arg, word: &str) -> bool {
    let mut shorts =
        arg.get_short().into_iter().chain(arg.get_all_short_aliases().unwrap_or_default());
    match word.strip_prefix("--") {
        Some(long) => arg.get_long() == Some(long),
        None => shorts.any(|short| word == format!("-{short}")),
    }
}

/// A misspelt command must not pass for a successful report.
fn refuse_misspelt_command(
    word: &str,
    is_first: bool,
    command: &Command,
) -> Result<(), (Status, String)> {
    let subcommand = nearest(word, command.get_subcommands().map(Command::get_name));
    let flag = nearest(word, command.get_arguments().filter_map(Arg::get_long));
    let advice = match (subcommand, flag) {
        _ if word.is_empty() || word.starts_with('-') => return Ok(()),
        (Some(name), _) => format!("did you mean '{name}'?"),
        _ if !is_first => return Ok(()),
        (None, Some(flag)) => format!("did you mean '--{flag}'?"),
        (None, None) => "try 'clinfo --help'".into(),
    };
    Err((Status::Trouble, format!("clinfo: unknown command '{word}'; {advice}")))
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
    match text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
        true => Ok(text.to_ascii_uppercase().replace('-', "_")),
        false => Err(format!("invalid property name substring '{text}'")),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use proptest::prelude::*;

    use super::*;
    use crate::cli::Cli;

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
