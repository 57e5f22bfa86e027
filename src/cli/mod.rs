//! The command line.

mod check;
mod classic;
mod console;
mod devices;
mod diff;
mod doctor;
mod fields;
mod filter;
mod generate;
mod hints;
mod man;
mod peak;
mod report;
mod snapshot;
mod source;
mod status;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::probe::{self, Timeouts};
use crate::streams::{files, say};
use console::{Console, written};
pub use status::Status;

const MORE: &str = "\
More: --image-formats -A/--always-all-props --human --offline --null-platform
      --report --timeout --deadline --no-isolate -v/--version. See --help.";

const EXAMPLES: &str = "\
Examples:
  clinfo -l
  clinfo -d 0:0 --prop GLOBAL_MEM_SIZE
  clinfo -d 0:0 --image-formats
  clinfo --from pasted-report.txt --json

Raw is the default if the program's path (on Windows, its name) has \"raw\".
CLINFO_TIMEOUT and CLINFO_DEADLINE are the defaults of those flags.
CLINFO_EXIT_ZERO=1 turns status 3 into 0, for the report only.
Exit status: 0 done, 1 bad -d or --prop, 2 other trouble, 3 a driver crashed or hung.";

/// Show the properties of all OpenCL platforms and devices
#[derive(Parser)]
#[command(name = "clinfo", bin_name = "clinfo", version = concat!("version ", env!("CARGO_PKG_VERSION")))]
#[command(
    help_template = "{name} {version}\n{about}\n{usage-heading} {usage}\n{all-args}{after-help}"
)]
#[command(override_usage = "clinfo [OPTIONS] | clinfo COMMAND [OPTIONS]", no_binary_name = true)]
#[command(after_help = MORE, after_long_help = EXAMPLES, term_width = 80)]
#[command(args_conflicts_with_subcommands = true)]
#[command(disable_help_flag = true, disable_version_flag = true, disable_help_subcommand = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    report: report::Flags,

    /// Limit each driver call [default: 10; 60 to start or build]
    #[arg(long, global = true, hide_short_help = true, display_order = 90, value_name = "SECONDS", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// End the run after this long, with what has been gathered
    #[arg(long, global = true, hide_short_help = true, display_order = 90, value_name = "SECONDS", value_parser = parse_duration)]
    deadline: Option<Duration>,

    /// Run the drivers in this process, for a debugger; not with doctor
    #[arg(long, global = true, hide_short_help = true, display_order = 91)]
    no_isolate: bool,

    /// Print help; -h is the short form
    #[arg(short, long, short_alias = '?', global = true, hide_short_help = true, display_order = 92, action = ArgAction::Help)]
    help: (),

    /// Print the version
    #[arg(short, long, hide_short_help = true, display_order = 93, action = ArgAction::Version)]
    version: (),
}

#[derive(Subcommand)]
enum Command {
    /// Print a row for each device
    Devices(devices::Flags),
    /// Fail unless enough devices meet the requirements
    Check(check::Flags),
    /// Find out why a device is missing
    Doctor(doctor::Flags),
    /// Save everything that the drivers answer
    Snapshot(snapshot::Flags),
    /// Compare machines, or two devices
    Diff(diff::Flags),
    /// Measure what each device delivers
    Peak(peak::Flags),
    /// Describe the fields that columns and requirements name
    Fields(fields::Flags),
    /// Print the man page, or completions for a shell
    Generate(generate::Flags),
}

/// A bare number is seconds.
fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let (text, days) = (text.trim(), jiff::SpanRelativeTo::days_are_24_hours());
    let with_units = || text.parse::<jiff::Span>().ok()?.to_duration(days).ok()?.try_into().ok();
    let time = text.parse().map_or_else(|_| with_units(), |s| Duration::try_from_secs_f64(s).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time above 0, such as 90s, 10m or 2h")
}

fn parse_count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number from 1 up")
}

fn parse_switch(text: &str) -> Result<bool, &'static str> {
    matches!(text, "0" | "1").then_some(text == "1").ok_or("expected 0 or 1")
}

/// `None` if the variable is unset or empty.
fn variable<T>(
    name: &str,
    parse: fn(&str) -> Result<T, &'static str>,
) -> anyhow::Result<Option<T>> {
    let value = std::env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    let parsed = (!value.trim().is_empty()).then(|| parse(value.trim())).transpose();
    parsed.map_err(|problem| anyhow!("invalid value '{value}' for {name}: {problem}"))
}

/// Runs the command line, whose first word is the program's name.
pub fn run(words: &[OsString]) -> anyhow::Result<Status> {
    let program = Path::new(words.first().map_or(OsStr::new(""), OsString::as_os_str));
    let command = Cli::command();
    let arguments = match classic::normalize(words.get(1..).unwrap_or_default(), &command) {
        Ok(arguments) => arguments,
        Err((status, message)) => {
            say(message);
            return Ok(status);
        }
    };
    for word in arguments.ignored {
        say(format_args!("ignoring unknown command-line parameter {word}"));
    }
    let matches = command.try_get_matches_from(arguments.kept);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            error.to_string().lines().for_each(say);
            return Ok(Status::Trouble);
        }
        Err(help) => return written(write!(io::stdout(), "{help}")).map(|()| Status::Done),
    };

    let both = cli.no_isolate && cli.deadline.is_some();
    ensure!(!both, "--deadline needs worker processes; leave out --no-isolate");
    let seconds = |flag: Option<_>, name| {
        flag.map_or_else(|| variable(name, parse_duration), |time| Ok(Some(time)))
    };
    let limit = seconds(cli.timeout, "CLINFO_TIMEOUT")?;
    let timeouts = Timeouts::new(limit, seconds(cli.deadline, "CLINFO_DEADLINE")?);
    if let Some(deadline) = timeouts.deadline
        && !cli.no_isolate
    {
        files::set_deadline(deadline);
    }
    let exits_zero = variable("CLINFO_EXIT_ZERO", parse_switch)? == Some(true);
    let console = &mut Console::new(probe::Options { isolate: !cli.no_isolate, timeouts })?;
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
        Some(Command::Generate(flags)) => flags.run(Cli::command(), console),
    }
}
