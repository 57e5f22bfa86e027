//! `clinfo snapshot`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::source::Source;
use super::status::Status;
use crate::report::View;
use crate::snapshot::{Mask, Origin, Plan, saved};
use crate::streams::files;

const EXAMPLES: &str = "\
Examples:
  clinfo snapshot -o before.json
  clinfo snapshot --anonymize > for-the-bug-report.json
  clinfo --from before.json

Exit status: 0 done, 2 trouble, 3 a driver crashed or hung, which is saved too.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Replace FILE with the snapshot; - is stdout
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Mask the host and UUIDs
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
        let mut snapshot = self.source.gather(&plan, console)?;
        snapshot.origin.version = Some(env!("CARGO_PKG_VERSION").into());
        if snapshot.is_live {
            snapshot.origin = Origin {
                time: Some(format!("{:.0}", jiff::Timestamp::now())),
                host: Some(gethostname::gethostname().to_string_lossy().into()),
                ..snapshot.origin
            };
        }
        if self.anonymize {
            snapshot.anonymize(&Mask::of(snapshot.origin.host.as_deref()));
        }
        let mut json = Vec::new();
        saved::write(&mut json, &snapshot)?;
        if files::is_stdout(&self.output) {
            return console.conclude(&snapshot, &plan.selection, |out| out.write_all(&json));
        }
        let status = console.conclude(&snapshot, &plan.selection, |_| Ok(()))?;
        files::replace(&self.output, &json)?;
        Ok(status)
    }
}
