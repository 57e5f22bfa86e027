//! The exit status.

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
    /// Turns `Done` into `No` unless `passed`. Any other status stays.
    pub fn with_verdict(self, passed: bool) -> Status {
        if self == Status::Done && !passed { Status::No } else { self }
    }
}
