//! Where a command's snapshot comes from: this machine, or a file.

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::values::parse_count;
use crate::import::Choice;
use crate::snapshot::{Plan, Snapshot};
use crate::{import, probe};

#[derive(Args)]
pub struct Source {
    /// Read a snapshot or report, not the machine; - is stdin
    #[arg(long, value_name = "FILE", display_order = 80)]
    pub from: Option<PathBuf>,

    /// Read report N where the file holds several
    #[arg(long, value_name = "N", requires = "from", value_parser = parse_count)]
    #[arg(hide_short_help = true, display_order = 81)]
    report: Option<usize>,
}

impl Source {
    pub fn gather(&self, plan: &Plan, console: &Console) -> anyhow::Result<Snapshot> {
        let Some(path) = &self.from else {
            return probe::gather(plan, console.options);
        };
        let snapshot = import::load(path, self.report.map_or(Choice::Fullest, Choice::Number))?;
        Ok(if plan.exhaustive { snapshot } else { snapshot.narrowed(plan) })
    }
}
