//! The commands, and the flags that all of them take.

use std::time::Duration;

use clap::{ArgAction, Parser, Subcommand};

use super::values::parse_duration;
use super::{check, devices, diff, doctor, fields, generate, peak, report, snapshot};

const EXAMPLES: &str = "\
Examples:
  clinfo -l
  clinfo -d 0:0 --prop GLOBAL_MEM_SIZE
  clinfo -d 0:0 --image-formats
  clinfo --from pasted-report.txt --json

--json is C clinfo's JSON. For a new script, use 'clinfo devices --json'.
Raw is the default if the program's path (on Windows, its name) has \"raw\".
CLINFO_TIMEOUT and CLINFO_DEADLINE are the defaults of those flags.
CLINFO_EXIT_ZERO=1 turns status 3 into 0, for the report only.
Exit status: 0 done, 1 bad -d or --prop, or listing failed and left no device,
2 other trouble, 3 a driver crashed or hung.";

/// Show the properties of all OpenCL platforms and devices
#[derive(Parser)]
#[command(name = "clinfo", bin_name = "clinfo", version = concat!("version ", env!("CARGO_PKG_VERSION")))]
#[command(
    help_template = "{name} {version}\n{about}\n{usage-heading} {usage}\n{all-args}{after-help}"
)]
#[command(override_usage = "clinfo [OPTIONS] | clinfo COMMAND [OPTIONS]", no_binary_name = true)]
#[command(after_long_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true)]
#[command(disable_help_flag = true, disable_version_flag = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub report: report::Flags,

    /// Limit each driver call [default: 10; 60 to start or build]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_duration)]
    #[arg(hide_short_help = true, help_heading = "Drivers")]
    pub timeout: Option<Duration>,

    /// End the run after this long, with what has been gathered
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_duration)]
    #[arg(hide_short_help = true, help_heading = "Drivers")]
    pub deadline: Option<Duration>,

    /// Run the drivers in this process, for a debugger
    #[arg(long, global = true, hide_short_help = true, help_heading = "Drivers")]
    pub no_isolate: bool,

    /// Print help; -h is the short form
    #[arg(short, long, short_alias = '?', global = true, action = ArgAction::Help)]
    #[arg(hide_short_help = true, help_heading = "Help")]
    help: (),

    /// Print the version; so does -v, as in C clinfo
    #[arg(short = 'V', long, short_alias = 'v', action = ArgAction::Version)]
    #[arg(hide_short_help = true, help_heading = "Help")]
    version: (),
}

#[derive(Subcommand)]
pub enum Command {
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
    /// Print the man page, completions, or a command's JSON Schema
    Generate(generate::Flags),
}
