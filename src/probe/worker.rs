//! All that the rest of this folder knows of a worker.

use std::io;

use super::options::Timeouts;
use crate::protocol::{AnyCall, AnyResult};
use crate::snapshot::Culprit;
use crate::worker::Session;

/// Makes calls one at a time, in the order that they are sent. Dropping it ends it.
pub trait Worker: Send {
    fn send(&mut self, calls: &[AnyCall], timeouts: Timeouts);

    /// Waits for the result of `call`, which is the oldest that has none. A crash, a hang and the
    /// deadline are failures of that call, after which the worker is of no more use.
    /// `culprit` says whom the user is waiting for, if it takes long.
    fn receive(&mut self, call: &AnyCall, culprit: &dyn Fn() -> Culprit) -> AnyResult;

    /// Ends a sound worker at the end of a run.
    fn quit(self: Box<Self>, _: Timeouts) {}
}

/// Starts workers that all have the same drivers.
pub trait Launcher: Send + Sync {
    /// An error is never a driver's, since none has been called yet.
    fn launch(&self, timeouts: Timeouts) -> io::Result<Box<dyn Worker>>;
}

/// For `--no-isolate`: the drivers run in this process, with no time limit.
pub struct InProcess;

impl Launcher for InProcess {
    fn launch(&self, _: Timeouts) -> io::Result<Box<dyn Worker>> {
        Ok(Box::new(Session::default()))
    }
}

impl Worker for Session {
    fn send(&mut self, _: &[AnyCall], _: Timeouts) {}

    fn receive(&mut self, call: &AnyCall, _: &dyn Fn() -> Culprit) -> AnyResult {
        self.answer(call.clone())
    }
}
