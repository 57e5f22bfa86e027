//! What a reader gives: a snapshot, and warnings about what it could not use.

use anyhow::ensure;

use crate::snapshot::Snapshot;
use crate::text::{counted, excerpt};

pub struct Import {
    pub snapshot: Snapshot,
    /// What the user should know was missing or passed over.
    pub warnings: Vec<String>,
}

impl Import {
    /// Refuses a fragment that would pass for a machine without platforms.
    pub fn checked(self) -> anyhow::Result<Import> {
        let is_fragment = self.snapshot.is_partial && self.snapshot.platform_count == 0;
        ensure!(!is_fragment, "it is a part of a report, without the platforms and devices");
        Ok(self)
    }
}

/// What a reader passed over inside a report.
#[derive(Default)]
pub struct Skipped {
    pub count: usize,
    pub first: String,
}

impl Skipped {
    pub fn add(&mut self, count: usize, first: &str) {
        if self.count == 0 && count > 0 {
            self.first = excerpt(first);
        }
        self.count += count;
    }

    pub fn warning(&self, noun: &str) -> Option<String> {
        let Skipped { count, first } = self;
        (*count > 0)
            .then(|| format!("{} not understood, starting with '{first}'", counted(*count, noun)))
    }
}
