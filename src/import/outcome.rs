//! What a reader gives: a snapshot, and warnings about what it could not use.

use anyhow::ensure;

use crate::snapshot::Snapshot;
use crate::text::{counted, excerpt};

/// One that cannot be read is a report too, and has its place in the list.
pub type Report = anyhow::Result<Import>;

pub struct Import {
    pub snapshot: Snapshot,
    /// What the user should know was missing or passed over.
    pub warnings: Vec<String>,
}

impl Import {
    /// Refuses a fragment that would pass for a machine without platforms.
    pub fn checked(self) -> Report {
        let is_fragment = self.snapshot.is_partial && self.snapshot.platform_count == 0;
        ensure!(!is_fragment, "it is a part of a report, without the platforms and devices");
        Ok(self)
    }
}

/// What a reader passed over inside a report.
#[derive(Default)]
pub struct Skipped {
    pub count: usize,
    first: String,
}

impl Skipped {
    pub fn add(&mut self, text: &str) {
        if self.count == 0 {
            self.first = excerpt(text);
        }
        self.count += 1;
    }

    pub fn append(&mut self, later: &Skipped) {
        if self.count == 0 {
            self.first.clone_from(&later.first);
        }
        self.count += later.count;
    }

    pub fn warning(&self, noun: &str) -> Option<String> {
        if self.count == 0 {
            return None;
        }
        Some(format!(
            "{} not understood, starting with '{}'",
            counted(self.count, noun),
            self.first
        ))
    }
}
