//! `clinfo snapshot`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use super::console::Console;
use super::hints;
use super::source::{Gathered, Source};
use super::status::Status;
use crate::import::Reading;
use crate::report::View;
use crate::snapshot::{Mask, Plan, Snapshot, saved};
use crate::streams::output;

const EXAMPLES: &str = "\
Examples:
  clinfo snapshot -o before.json
  clinfo snapshot --anonymize > for-the-bug-report.json
  clinfo --from before.json

Exit status: 0 done, 2 trouble, 3 a driver crashed or hung, which is saved too.";

#[derive(Args)]
#[command(after_long_help = EXAMPLES, next_help_heading = "Input and output")]
pub struct Flags {
    /// Replace FILE with the snapshot; - is stdout
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Mask the host, the user and UUIDs
    #[arg(long)]
    anonymize: bool,

    #[command(flatten)]
    source: Source,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let view =
            View { offline: true, null_platform: true, image_formats: true, ..View::default() };
        let plan = Plan { exhaustive: true, ..view.plan() };
        output::protect_inputs(&self.output, &self.source.from)?;
        let mut json = Vec::new();
        let status = match self.source.gather(&plan, console)? {
            Gathered::One(snapshot) => {
                self.save(&snapshot, &mut json)?;
                console.conclude(&snapshot, &plan.selection, |_| Ok(()))?
            }
            Gathered::Several(readings) => {
                // To leave out a machine that cannot be read would let the others pass for all.
                let snapshots: Vec<Snapshot> =
                    readings.into_iter().map(Reading::open_snapshot).try_collect()?;
                for snapshot in &snapshots {
                    self.save(snapshot, &mut json)?;
                }
                hints::explain_faults(&snapshots)
            }
        };
        if output::is_stdout(&self.output) {
            console.print(|out| out.write_all(&json))?;
        } else {
            output::replace(&self.output, &json)?;
        }
        Ok(status)
    }

    fn save(&self, snapshot: &Snapshot, json: &mut Vec<u8>) -> anyhow::Result<()> {
        let mut snapshot = if self.anonymize {
            snapshot.anonymized(&Mask::of(snapshot.origin.hosts()))?
        } else {
            snapshot.clone()
        };
        snapshot.origin.version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(saved::write(json, &snapshot)?)
    }
}
