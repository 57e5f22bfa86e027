//! How drivers are run, and for how long.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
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
    pub deadline: Option<Instant>,
    /// If it is abandoned, that acts as if the deadline had passed.
    attempt: Option<Attempt>,
}

impl Timeouts {
    /// `limit` is for all steps, in place of the defaults. The `deadline` counts from now.
    pub fn new(limit: Option<Duration>, deadline: Option<Duration>) -> Timeouts {
        Timeouts {
            query: limit.unwrap_or(Duration::from_secs(10)),
            slow: limit.unwrap_or(Duration::from_secs(60)),
            deadline: deadline.and_then(|time| Instant::now().checked_add(time)),
            attempt: None,
        }
    }

    /// The same, with no step allowed more than `limit`.
    pub fn at_most(self, limit: Duration) -> Timeouts {
        Timeouts { query: self.query.min(limit), slow: self.slow.min(limit), ..self }
    }

    /// For work that meets a hang which has been waited out already.
    pub fn after_hang(self) -> Timeouts {
        self.at_most(self.slow / 5)
    }

    /// Whether the deadline has passed, or the attempt has been abandoned.
    pub fn is_expired(self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }

    /// `None` if there is no deadline.
    pub fn remaining(self) -> Option<Duration> {
        if self.attempt.is_some_and(Attempt::is_abandoned) {
            return Some(Duration::ZERO);
        }
        Some(self.deadline?.saturating_duration_since(Instant::now()))
    }

    /// The longest that other work waits for a slow call, before it goes on beside it: a quarter of
    /// the time that is left. Without a deadline it can wait for the call's end.
    pub(super) fn patience(self) -> Option<Duration> {
        Some(self.remaining()? / 4)
    }

    pub(super) fn end_of_patience(self) -> Option<Instant> {
        Some(Instant::now() + self.patience()?)
    }

    pub(super) fn of(self, call: &AnyCall) -> Duration {
        if call.gets_long_timeout() { self.slow } else { self.query }
    }

    /// Shortens a last wait, so that we end within a second after the deadline.
    pub fn grace(self, wanted: Duration) -> Duration {
        match self.deadline.and_then(|time| time.checked_add(Duration::from_millis(400))) {
            Some(end) => wanted.min(end.saturating_duration_since(Instant::now())),
            None => wanted,
        }
    }

    pub(super) fn during(self, attempt: Attempt) -> Timeouts {
        Timeouts { attempt: Some(attempt), ..self }
    }

    pub(super) fn keep_attempt(self) {
        if let Some(attempt) = self.attempt {
            attempt.keep();
        }
    }
}

/// Work that may turn out not to be needed. Any thread can abandon it, or insist that it is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attempt(&'static Fate);

#[derive(Debug, Default)]
struct Fate {
    is_unwanted: AtomicBool,
    is_kept: AtomicBool,
}

impl Attempt {
    pub fn new() -> Attempt {
        // A run makes only a few, and the leak lets `Timeouts` be copied freely.
        Attempt(Box::leak(Box::default()))
    }

    /// Ends its waits, unless it is kept.
    pub fn abandon(self) {
        self.0.is_unwanted.store(true, SeqCst);
    }

    pub fn keep(self) {
        self.0.is_kept.store(true, SeqCst);
    }

    pub fn is_abandoned(self) -> bool {
        self.0.is_unwanted.load(SeqCst) && !self.is_kept()
    }

    pub fn is_kept(self) -> bool {
        self.0.is_kept.load(SeqCst)
    }
}
