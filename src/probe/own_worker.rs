//! A worker for one device alone, so that its crash or hang costs the others nothing.

use std::time::Duration;

use super::supervisor::Supervisor;
use crate::protocol::{AnyCall, Call, Release};
use crate::snapshot::{Cause, DeviceId, Failure, Skip};

pub struct OwnWorker(pub(super) Supervisor);

impl OwnWorker {
    pub fn ask<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        self.0.ask_one(call)
    }

    /// For a call that is meant to take time. It is not made if it would still run at the deadline,
    /// which would blame a healthy device.
    pub fn ask_taking<C: Call>(&mut self, time: Duration, call: C) -> Result<C::Answer, Failure> {
        if self.0.launcher.timeouts.remaining().is_none_or(|left| left > time) {
            return self.ask(call);
        }
        let call: AnyCall = call.into();
        let failure = Failure::new(call.first_step(), Cause::Skipped(Skip::Deadline));
        self.0.faults.record(call.target(), &failure);
        Err(failure)
    }

    /// A killed worker may take seconds to give its memory back, and the next device may need that.
    pub(super) fn release(&mut self, device: DeviceId) {
        if self.0.is_running() {
            _ = self.ask(Release { device });
        }
        self.0.worker = None;
    }
}
