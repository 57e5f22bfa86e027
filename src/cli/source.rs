//! Where a command's snapshot comes from: this machine, or a file.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;

use super::Console;
use crate::probe;
use crate::snapshot::{Plan, Snapshot};
use crate::terminal::note;
use crate::{files, import};

#[derive(Args)]
pub struct Source {
    /// Read a snapshot or report, not the machine; - is stdin
    #[arg(long, value_name = "FILE", display_order = 80)]
    pub from: Option<PathBuf>,
}

impl Source {
    pub fn gather(&self, plan: &Plan, console: &Console) -> anyhow::Result<Snapshot> {
        match &self.from {
            Some(path) if plan.exhaustive => read(path),
            Some(path) => Ok(read(path)?.narrowed(plan)),
            None => Ok(probe::start(plan, console.options)?.finish()),
        }
    }
}

/// Says on stderr what the file lacks.
pub fn read(path: &Path) -> anyhow::Result<Snapshot> {
    let import = files::read(path).and_then(|text| import::read(&text));
    let import = import.with_context(|| format!("cannot read {}", shown(path)))?;
    import.warnings.iter().for_each(|warning| note(format_args!("{}: {warning}", shown(path))));
    Ok(import.snapshot)
}

pub fn shown(path: &Path) -> String {
    if files::is_stdin(path) { "stdin".into() } else { path.display().to_string() }
}
