//! Where a command's snapshots come from: this machine, or files.

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::values::parse_count;
use crate::import::{self, Reading, choice};
use crate::probe;
use crate::snapshot::{Plan, Snapshot};
use crate::streams::input;

#[derive(Args)]
pub struct Source {
    /// Read a snapshot or report in place of this machine
    ///
    /// It can be repeated, and can name a folder of such files. - is stdin.
    #[arg(long, value_name = "FILE")]
    pub from: Vec<PathBuf>,

    /// Read only report N where there are several
    #[arg(long, value_name = "N", requires = "from", value_parser = parse_count)]
    #[arg(hide_short_help = true)]
    report: Option<usize>,
}

pub enum Gathered {
    /// This machine, or the only one that was read.
    One(Box<Snapshot>),
    /// Any of them may be unreadable.
    Several(Vec<Reading<Snapshot>>),
}

impl Source {
    pub fn gather(&self, plan: &Plan, console: &Console) -> anyhow::Result<Gathered> {
        if self.from.is_empty() {
            return Ok(Gathered::One(probe::gather(plan, console.options)?.into()));
        }
        input::refuse_second_stdin(&self.from)?;
        let narrow = |whole: Snapshot| if plan.exhaustive { whole } else { whole.narrowed(plan) };
        let mut readings = import::read(&self.from, narrow);
        if let Some(number) = self.report {
            readings = vec![choice::numbered(readings, number)?];
        }
        // A host that gave nothing is a machine that failed, but a lone bad file is the user's slip.
        match &readings[..] {
            [only] if only.is_readable() || only.host.is_none() => {
                Ok(Gathered::One(readings.remove(0).open_snapshot()?.into()))
            }
            _ => Ok(Gathered::Several(readings)),
        }
    }

    /// For a view, which shows one machine.
    pub fn gather_one(&self, plan: &Plan, console: &Console) -> anyhow::Result<Snapshot> {
        match self.gather(plan, console)? {
            Gathered::One(snapshot) => Ok(*snapshot),
            Gathered::Several(readings) => choice::fullest(readings).open_snapshot(),
        }
    }
}
