//! The command line.

mod classic;
mod hints;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::Context;
use clap::{ArgAction, Parser};

use crate::probe::{self, Timeouts};
use crate::report::{self, Format, Scope, View};
use crate::snapshot::{DeviceId, Selection};
use crate::terminal::say;
use crate::worker::os;

const EXIT_STATUSES: &str = "\
Raw output is the default if the program's path contains \"raw\".
Exit status: 0 done, 1 bad -d or --prop, 2 other trouble, 3 a driver crashed or hung.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Done = 0,
    /// The answer is no. C clinfo also gives this for a bad `-d` or `--prop`.
    No = 1,
    /// A wrong command line, or output that cannot be written.
    Trouble = 2,
    DriverFault = 3,
}

/// Show the properties of all OpenCL platforms and devices
#[derive(Debug, Parser)]
#[command(name = "clinfo", bin_name = "clinfo", version = concat!("version ", env!("CARGO_PKG_VERSION")))]
#[command(
    help_template = "{name} {version}\n{about}\n{usage-heading} {usage}\n\n{all-args}{after-help}"
)]
#[command(after_help = EXIT_STATUSES)]
#[command(args_override_self = true, disable_help_flag = true, disable_version_flag = true)]
struct Flags {
    /// List only the names of platforms and devices
    #[arg(short, long)]
    list: bool,

    /// Show only device D of platform P (repeatable)
    #[arg(short, long, value_name = "P:D", value_parser = classic::parse_device)]
    device: Vec<DeviceId>,

    /// Show only properties whose raw name contains NAME (repeatable)
    #[arg(long, value_name = "NAME", value_parser = classic::parse_prop)]
    prop: Vec<String>,

    /// Try every property, and show those that answer
    #[arg(short, long, overrides_with = "always_all_props")]
    all_props: bool,

    /// Try every property, and show failures too
    #[arg(short = 'A', long, overrides_with = "all_props")]
    always_all_props: bool,

    /// Print indented text (the default)
    #[arg(long, overrides_with = "raw")]
    human: bool,

    /// Print the API's own names and values
    #[arg(long, overrides_with = "human")]
    raw: bool,

    /// Print the raw properties as JSON
    #[arg(long)]
    json: bool,

    /// Also show AMD's offline devices
    #[arg(long)]
    offline: bool,

    /// Also show the platform that NULL stands for
    #[arg(long)]
    null_platform: bool,

    /// Limit each driver call [default: 10; 60 to start or build]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,

    /// Run the drivers in this process, for a debugger
    #[arg(long)]
    no_isolate: bool,

    /// Print this help
    #[arg(short, long, short_alias = '?', action = ArgAction::Help)]
    help: (),

    /// Print the version
    #[arg(short, long, action = ArgAction::Version)]
    version: (),
}

impl Flags {
    fn view(&self, program: &str) -> View {
        let raw = self.raw || !self.prop.is_empty() || (program.contains("raw") && !self.human);
        View {
            format: match (self.json, raw) {
                (true, _) => Format::Json,
                (false, true) => Format::Raw,
                (false, false) => Format::Text,
            },
            scope: match (self.always_all_props, self.all_props) {
                (true, _) => Scope::Everything,
                (false, true) => Scope::Answered,
                (false, false) => Scope::Due,
            },
            list: self.list,
            props: self.prop.clone(),
            selection: Selection(self.device.clone()),
            offline: self.offline,
            null_platform: self.null_platform,
        }
    }

    fn probe_options(&self) -> probe::Options {
        let timeouts = self.timeout.map(Timeouts::uniform).unwrap_or_default();
        probe::Options { isolate: !self.no_isolate, timeouts }
    }
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a number of seconds above 0")
}

/// Runs the command line, whose first word is the program's name.
pub fn run(words: &[OsString]) -> anyhow::Result<Status> {
    let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into()).collect();
    let (program, arguments) = words.split_first().map_or(("", &[][..]), |(p, rest)| (p, rest));
    let flags = match classic::screen(arguments).map(Flags::try_parse_from) {
        Ok(Ok(flags)) => flags,
        Err((status, message)) => {
            say(message);
            return Ok(status);
        }
        Ok(Err(error)) if error.use_stderr() => {
            error.to_string().lines().for_each(say);
            return Ok(Status::Trouble);
        }
        Ok(Err(help)) => return finish(write!(io::stdout(), "{help}"), Status::Done),
    };

    // With `--no-isolate`, drivers print in this very process.
    let mut out =
        BufWriter::with_capacity(1 << 16, os::take_stdout().context("cannot use stdout")?);
    let view = flags.view(program);
    let snapshot = probe::gather(&view.plan(), flags.probe_options())
        .context("cannot start a worker process (--no-isolate needs none)")?;
    let written = report::write(&mut out, &view, &snapshot).and_then(|()| out.flush());
    hints::explain(&snapshot, &view.selection);
    finish(written, if snapshot.faults.is_empty() { Status::Done } else { Status::DriverFault })
}

/// A reader that has seen enough is no error, but a full disk is.
fn finish(written: io::Result<()>, status: Status) -> anyhow::Result<Status> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to stdout")
        }
        _ => Ok(status),
    }
}
