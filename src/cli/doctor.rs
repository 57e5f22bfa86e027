//! `clinfo doctor`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;

use super::console::Console;
use super::status::Status;
use crate::doctor::{Diagnosis, Program, output};
use crate::streams::note;
use crate::text::write_json;

/// When the user is told of the wait. A healthy run takes a few seconds with cold kernel caches.
const NOTICE_AFTER: Duration = Duration::from_secs(8);

const EXAMPLES: &str = "\
Examples:
  clinfo doctor
  clinfo doctor --program /usr/bin/darktable
  clinfo doctor --markdown > bug-report.md

It changes nothing on the machine, and needs no root.
Exit status: 0 healthy, 1 something costs a device or breaks programs, 2 trouble.";

#[derive(Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Flags {
    /// Also try the drivers with this program's libraries
    ///
    /// The program is not run. For a plug-in or a Python module, name its .so file.
    #[arg(long, value_name = "PATH", help_heading = "Trials")]
    program: Option<PathBuf>,

    /// Print the facts and findings as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,

    /// Print a bug report, with the host, the user and UUIDs masked
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    markdown: bool,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        ensure!(console.options.isolate, "doctor needs worker processes; leave out --no-isolate");
        let timeouts = console.options.timeouts;
        let program = self.program.as_deref().map(Program::find).transpose()?;
        let (busy, done) = mpsc::channel::<()>();
        _ = thread::Builder::new().spawn(move || {
            if done.recv_timeout(NOTICE_AFTER) == Err(RecvTimeoutError::Timeout) {
                let seconds = timeouts.slow.as_secs_f64();
                note(format_args!("waiting for the drivers, up to {seconds} s a call"));
            }
        });
        let diagnosis = Diagnosis::make(program.as_ref(), timeouts)
            .context("cannot start a worker process (clinfo --no-isolate needs none)")?;
        drop(busy);

        if self.json {
            console.print(|out| write_json(out, &output::json(&diagnosis)))?;
        } else {
            let text = if self.markdown {
                output::markdown(&diagnosis, console.options)?
            } else {
                output::text(&diagnosis)
            };
            console.print(|out| out.write_all(text.as_bytes()))?;
        }
        Ok(Status::Done.with_verdict(diagnosis.is_healthy()))
    }
}
