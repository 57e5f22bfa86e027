//! The exit status.

use crate::snapshot::{Snapshot, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Done = 0,
    /// The answer is no. C clinfo also gives this for a bad `-d` or `--prop`.
    No = 1,
    /// A wrong command line, or output that cannot be written.
    Trouble = 2,
    DriverFault = 3,
}

impl Status {
    /// To show a pasted report is no fault, even if it ends in a crash. A verdict on it fails.
    pub fn of(snapshot: &Snapshot) -> Status {
        let has_fault = snapshot.faults.iter().any(|fault| fault.failure.step != Step::PastedRun);
        if has_fault { Status::DriverFault } else { Status::Done }
    }

    /// Turns `Done` into `No` unless `passed`. Any other status stays.
    pub fn with_verdict(self, passed: bool) -> Status {
        if self == Status::Done && !passed { Status::No } else { self }
    }
}
