//! Where a command's snapshot comes from: this machine, or a file.

use std::path::PathBuf;

use clap::Args;

use super::Console;
use crate::snapshot::{Plan, Snapshot};
use crate::{import, probe};

#[derive(Args)]
pub struct Source {
    /// Read a snapshot or report, not the machine; - is stdin
    #[arg(long, value_name = "FILE", display_order = 80)]
    pub from: Option<PathBuf>,
}

impl Source {
    pub fn gather(&self, plan: &Plan, console: &Console) -> anyhow::Result<Snapshot> {
        match &self.from {
            Some(path) if plan.exhaustive => import::load(path),
            Some(path) => Ok(import::load(path)?.narrowed(plan)),
            None => Ok(probe::gather(plan, console.options)?.finish()),
        }
    }
}
