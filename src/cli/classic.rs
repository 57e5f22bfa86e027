//! C clinfo's way of reading a command line: whole words, left to right, unknown ones ignored.

use clap::{Arg, CommandFactory};

use super::{Flags, Status};
use crate::snapshot::DeviceId;
use crate::terminal::say;

const NO_DEVICE: &str = "please specify a device in the form P:D where P is the platform number \
                         and D the device number";

/// Keeps the words that C clinfo would act on, in a form that clap reads the same way.
pub fn screen(arguments: &[String]) -> Result<Vec<String>, (Status, String)> {
    let command = Flags::command();
    let mut screened = vec![command.get_name().to_owned()];
    let mut words = arguments.iter().map(String::as_str);
    if let Some(first) = arguments.first().filter(|word| !word.is_empty() && !word.starts_with('-'))
    {
        return Err((Status::Trouble, unknown_command(first, &command)));
    }
    while let Some(word) = words.next() {
        let (flag, attached) = match word.split_once('=') {
            _ if word.starts_with("-d") && word.len() > 2 => ("-d", Some(&word[2..])),
            Some((flag @ "--timeout", seconds)) => (flag, Some(seconds)),
            _ => (word, None),
        };
        let Some(long) =
            command.get_arguments().find(|arg| is_named(arg, flag)).and_then(Arg::get_long)
        else {
            say(format_args!("ignoring unknown command-line parameter {word}"));
            continue;
        };
        let mut value = |missing: &str, status| {
            attached.or_else(|| words.next()).ok_or((status, missing.into()))
        };
        let refuse = |message| (Status::No, message);
        screened.push(match long {
            "device" => {
                format!("--device={}", parse_device(value(NO_DEVICE, Status::No)?).map_err(refuse)?)
            }
            "prop" => {
                let name =
                    value("please specify part of a property's name after --prop", Status::No)?;
                format!("--prop={}", parse_prop(name).map_err(refuse)?)
            }
            "timeout" => {
                format!(
                    "--timeout={}",
                    value("clinfo: --timeout needs a number of seconds", Status::Trouble)?
                )
            }
            _ => format!("--{long}"),
        });
        if matches!(long, "help" | "version") {
            break;
        }
    }
    Ok(screened)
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
fn unknown_command(word: &str, command: &clap::Command) -> String {
    let flags = command.get_arguments().filter_map(Arg::get_long);
    let scored = flags.map(|flag| (strsim::jaro(word, flag), flag));
    let nearest = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, flag)) => format!("clinfo: unknown command '{word}'; did you mean '--{flag}'?"),
        None => format!("clinfo: unknown command '{word}'; try 'clinfo --help'"),
    }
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
    use clap::Parser;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_device_reads_back(platform in 0..1u32 << 31, index in 0..1u32 << 31, junk in "([^0-9].*)?") {
            let device = DeviceId::online(platform, index);
            prop_assert_eq!(parse_device(&format!("{device}{junk}")), Ok(device));
        }

        #[test]
        fn clap_accepts_whatever_passes_the_screen(
            words in prop::collection::vec("-[laAd]|-d[0-9]:[0-9]|--(prop|raw|human|json)|-?.{0,4}", 0..6),
        ) {
            if let Ok(screened) = screen(&words) {
                let parsed = Flags::try_parse_from(screened);
                prop_assert!(parsed.is_ok() || !parsed.unwrap_err().use_stderr());
            }
        }
    }
}
