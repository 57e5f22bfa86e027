//! What comes of holding figures to those of a baseline or of siblings.

use schemars::JsonSchema;
use serde::Serialize;

use super::numbers::number;
use super::results::{DeviceResults, Row, unit};
use super::text::title;
use crate::streams::note;

#[derive(Default, Serialize, JsonSchema)]
pub struct Comparison {
    /// How many figures had something to be held to.
    pub compared: usize,
    /// A message for each figure that is slower or lost, and for each device that is gone.
    pub regressions: Vec<String>,
    /// The measured devices with a regression, as P:D.
    slower: Vec<String>,
    /// A message for each device that has no counterpart.
    pub unmatched: Vec<String>,
    /// The cards that fail because they could not be compared, as P:D.
    uncompared: Vec<String>,
}

/// What a figure is held to.
pub struct Reference {
    /// The words before the value in a message.
    pub whose: &'static str,
    pub value: f64,
    /// In percent.
    pub tolerance: f64,
}

impl Reference {
    pub fn is_missed_by(&self, row: &Row) -> bool {
        row.slowdown(self.value) > Some(self.tolerance)
    }
}

impl Comparison {
    /// It fails if nothing could be compared.
    pub fn passed(&self) -> bool {
        self.compared > 0 && self.regressions.is_empty() && self.uncompared.is_empty()
    }

    /// Counts the row as compared, and as a regression if it is slower by more than the tolerance.
    pub fn hold(&mut self, device: &DeviceResults, row: &Row, reference: Reference) {
        let (Some(value), Some(percent)) = (row.value(), row.slowdown(reference.value)) else {
            return;
        };
        self.compared += 1;
        if reference.is_missed_by(row) {
            let found = format!("{} {}", number(value), unit(row.test));
            let expected = format!("{} {}", reference.whose, number(reference.value));
            self.accuse_in(device, row, &format!("{found}, {expected}: {percent:.0}% slower"));
        }
    }

    /// That is no pass, unless it is only the processor beside the cards.
    pub fn leave_out(&mut self, device: &DeviceResults, reason: &str) {
        self.unmatched.push(format!("{} {reason}, so it is not compared", device.located()));
        if !device.is_cpu {
            self.uncompared.push(device.id.clone());
        }
    }

    pub fn accuse_in(&mut self, device: &DeviceResults, row: &Row, loss: &str) {
        let what = match title(row.test) {
            title if title == row.label => title.into(),
            title => format!("{title}, {}", row.label),
        };
        self.accuse(device, &format!("{what}: {loss}"));
    }

    pub fn accuse(&mut self, device: &DeviceResults, loss: &str) {
        let place = device.pci.as_ref().map(|pci| format!(" (at {pci})")).unwrap_or_default();
        self.regressions.push(format!("{}: {loss}{place}", device.title()));
        if self.slower.last() != Some(&device.id) {
            self.slower.push(device.id.clone());
        }
    }

    pub fn explain(&self, reference: &str) {
        for line in self.unmatched.iter().chain(&self.regressions) {
            note(line);
        }
        let (compared, count) = (self.compared, self.regressions.len());
        let mut line =
            format!("figures compared with {reference}: {compared}; regressions: {count}");
        if !self.slower.is_empty() {
            line += &format!("; devices that lag: {}", self.slower.join(", "));
        }
        if !self.uncompared.is_empty() {
            line += &format!("; not compared: {}", self.uncompared.join(", "));
        }
        note(line);
    }
}
