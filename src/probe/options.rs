//! How drivers are run.

use std::time::Duration;

use crate::protocol::AnyCall;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether drivers run in a worker, or in this process.
    pub isolate: bool,
    pub timeouts: Timeouts,
}

/// How long one step in a driver may take.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    query: Duration,
    /// For start-up, contexts and builds.
    pub slow: Duration,
}

impl Timeouts {
    /// One limit for all calls, or else the defaults.
    pub fn new(limit: Option<Duration>) -> Timeouts {
        let [query, slow] = [10, 60].map(|seconds| limit.unwrap_or(Duration::from_secs(seconds)));
        Timeouts { query, slow }
    }

    pub(super) fn of(self, call: &AnyCall) -> Duration {
        if call.gets_long_timeout() { self.slow } else { self.query }
    }
}
