//! From the words of the command line to an exit status.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use clap::FromArgMatches;

use super::arguments::{Cli, Command};
use super::console::{Console, written};
use super::status::Status;
use super::values::{parse_duration, parse_switch, variable};
use super::{check, classic, help};
use crate::probe::{self, Timeouts};
use crate::streams::{input, say};

/// The first word is the program's name.
pub fn run(words: &[OsString]) -> anyhow::Result<Status> {
    let program = Path::new(words.first().map_or(OsStr::new(""), OsString::as_os_str));
    let arguments = words.get(1..).unwrap_or_default();
    let parsed = parse(arguments);
    if !matches!(parsed, Parsed::Help(_)) {
        check::fail_earlier_junit(arguments)?;
    }
    match parsed {
        Parsed::Command(cli) => run_command(*cli, program),
        Parsed::Refused(status) => Ok(status),
        Parsed::Help(text) => {
            written(write!(io::stdout(), "{text}"))?;
            Ok(Status::Done)
        }
    }
}

enum Parsed {
    Command(Box<Cli>),
    /// Stderr has said why.
    Refused(Status),
    Help(clap::Error),
}

fn parse(arguments: &[OsString]) -> Parsed {
    let command = help::program();
    let arguments = match classic::normalize(arguments, &command) {
        Ok(arguments) => arguments,
        Err(refusal) => {
            say(refusal.message);
            return Parsed::Refused(refusal.status);
        }
    };
    for word in arguments.ignored {
        say(format_args!("ignoring unknown command-line parameter {word}"));
    }
    let matches = command.try_get_matches_from(arguments.kept);
    match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => Parsed::Command(cli.into()),
        Err(error) if error.use_stderr() => {
            for line in error.to_string().lines() {
                say(line);
            }
            Parsed::Refused(Status::Trouble)
        }
        Err(text) => Parsed::Help(text),
    }
}

fn run_command(cli: Cli, program: &Path) -> anyhow::Result<Status> {
    let options = options(&cli)?;
    if options.isolate
        && let Some(deadline) = options.timeouts.deadline
    {
        input::set_deadline(deadline);
    }
    let exits_zero = variable("CLINFO_EXIT_ZERO", parse_switch)? == Some(true);
    let console = &mut Console::new(options)?;
    match cli.command {
        None => match cli.report.run(program, console)? {
            Status::DriverFault if exits_zero => Ok(Status::Done),
            status => Ok(status),
        },
        Some(Command::Devices(flags)) => flags.run(console),
        Some(Command::Check(flags)) => flags.run(console),
        Some(Command::Doctor(flags)) => flags.run(console),
        Some(Command::Snapshot(flags)) => flags.run(console),
        Some(Command::Diff(flags)) => flags.run(console),
        Some(Command::Peak(flags)) => flags.run(console),
        Some(Command::Fields(flags)) => flags.run(console),
        Some(Command::Generate(flags)) => flags.run(help::program(), console),
    }
}

fn options(cli: &Cli) -> anyhow::Result<probe::Options> {
    let isolate = !cli.no_isolate;
    ensure!(
        isolate || cli.deadline.is_none(),
        "--deadline needs worker processes; leave out --no-isolate"
    );
    let limit = flag_or_variable(cli.timeout, "CLINFO_TIMEOUT")?;
    let deadline = flag_or_variable(cli.deadline, "CLINFO_DEADLINE")?;
    Ok(probe::Options { isolate, timeouts: Timeouts::new(limit, deadline) })
}

fn flag_or_variable(flag: Option<Duration>, name: &str) -> anyhow::Result<Option<Duration>> {
    if flag.is_some() { Ok(flag) } else { variable(name, parse_duration) }
}
