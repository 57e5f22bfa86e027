//! How drivers are run, and for how long.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::protocol::AnyCall;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether drivers run in a worker, or in this process.
    pub isolate: bool,
    pub timeouts: Timeouts,
}

/// How long one step in a driver may take, and when all waiting ends.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    query: Duration,
    /// For start-up, contexts and builds.
    pub slow: Duration,
    deadline: Option<Instant>,
    /// Setting it acts as if the deadline had passed.
    cancelled: Option<&'static AtomicBool>,
}

impl Timeouts {
    /// `limit` is for all steps, in place of the defaults. The `deadline` counts from now.
    pub fn new(limit: Option<Duration>, deadline: Option<Duration>) -> Timeouts {
        let [query, slow] = [10, 60].map(|seconds| limit.unwrap_or(Duration::from_secs(seconds)));
        let deadline = deadline.and_then(|time| Instant::now().checked_add(time));
        Timeouts { query, slow, deadline, cancelled: None }
    }

    pub fn is_expired(self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }

    /// `None` if there is no deadline.
    pub(super) fn remaining(self) -> Option<Duration> {
        match self.cancelled {
            Some(cancelled) if cancelled.load(Relaxed) => Some(Duration::ZERO),
            _ => Some(self.deadline?.saturating_duration_since(Instant::now())),
        }
    }

    pub(super) fn of(self, call: &AnyCall) -> Duration {
        if call.gets_long_timeout() { self.slow } else { self.query }
    }

    /// How long a plain query may be silent before the other devices stop waiting for it.
    pub(super) fn stall(self) -> Duration {
        let time = self.remaining().map_or(self.query, |left| left.min(self.query));
        (time / 5).clamp(Duration::from_millis(200), Duration::from_secs(2)).min(self.query / 2)
    }

    /// Shortens a last wait, so that we end within a second after the deadline.
    pub fn grace(self, wanted: Duration) -> Duration {
        let end = self.deadline.and_then(|time| time.checked_add(Duration::from_millis(400)));
        end.map_or(wanted, |end| wanted.min(end.saturating_duration_since(Instant::now())))
    }

    /// With a deadline that leaves half of the remaining time for other work.
    pub(super) fn halved(self) -> Timeouts {
        Timeouts { deadline: self.remaining().map(|left| Instant::now() + left / 2), ..self }
    }

    pub(super) fn cancelled_by(self, flag: &'static AtomicBool) -> Timeouts {
        Timeouts { cancelled: Some(flag), ..self }
    }
}
