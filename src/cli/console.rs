//! What every command does before and after its own work.

use std::io::{self, BufWriter, Write};

use anyhow::Context;

use super::hints;
use super::status::Status;
use crate::snapshot::{Selection, Snapshot};
use crate::{probe, sys};

type Out = BufWriter<Box<dyn Write>>;

pub struct Console {
    out: Out,
    has_reader: bool,
    width: Option<u16>,
    pub options: probe::Options,
}

impl Console {
    pub fn new(options: probe::Options) -> anyhow::Result<Console> {
        // With `--no-isolate`, drivers print in this very process.
        let stdout = sys::take_stdout().context("cannot use stdout")?;
        let width = terminal_size::terminal_size_of(&stdout).map(|(width, _)| width.0);
        let out = BufWriter::with_capacity(1 << 16, sys::text_output(stdout));
        Ok(Console { out, has_reader: true, width, options })
    }

    /// The number of columns, if stdout is a terminal.
    pub fn width(&self) -> Option<u16> {
        self.width
    }

    pub fn print(&mut self, write: impl FnOnce(&mut Out) -> io::Result<()>) -> anyhow::Result<()> {
        let result = write(&mut self.out).and_then(|()| self.out.flush());
        self.has_reader &= result.is_ok();
        written(result)
    }

    pub fn has_reader(&self) -> bool {
        self.has_reader
    }

    /// Prints, then says on stderr what went wrong with the drivers.
    pub fn conclude(
        &mut self,
        snapshot: &Snapshot,
        selection: &Selection,
        write: impl FnOnce(&mut Out) -> io::Result<()>,
    ) -> anyhow::Result<Status> {
        let printed = self.print(write);
        hints::explain(snapshot, selection);
        printed?;
        Ok(Status::of(snapshot))
    }
}

/// A closed pipe is no error, but a full disk is.
pub fn written(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}
