//! What comes of holding figures to those of a baseline or of siblings.

use serde::Serialize;

use super::results::{DeviceResults, Row, Spread, unit};
use super::text::{number, title};
use crate::streams::note;

#[derive(Default, Serialize)]
pub struct Comparison {
    /// How many figures had something to be held to.
    pub compared: usize,
    /// What is slower, or has lost its figure.
    pub regressions: Vec<String>,
    /// The ids of the measured devices with a regression.
    slower: Vec<String>,
    /// What is to be said of the devices that have no counterpart.
    pub unmatched: Vec<String>,
}

/// What a figure is held to.
pub struct Reference {
    /// The words before the value in a message.
    pub whose: &'static str,
    pub value: f64,
}

impl Comparison {
    /// It fails if nothing could be compared.
    pub fn passed(&self) -> bool {
        self.compared > 0 && self.regressions.is_empty()
    }

    /// Counts the row as compared, and as a regression if it is slower by more than the tolerance.
    pub fn hold(
        &mut self,
        device: &DeviceResults,
        row: &Row,
        reference: Reference,
        tolerance: f64,
    ) {
        let (Some(value), Some(percent)) = (row.value(), row.slowdown(reference.value)) else {
            return;
        };
        self.compared += 1;
        if percent > tolerance {
            let found = format!("{} {}", number(value), unit(row.test));
            let expected = format!("{} {}", reference.whose, number(reference.value));
            self.accuse(device, row, &format!("{found}, {expected}: {percent:.0}% slower"));
        }
    }

    pub fn accuse(&mut self, device: &DeviceResults, row: &Row, loss: &str) {
        let what = match title(row.test) {
            title if title == row.label => title.into(),
            title => format!("{title}, {}", row.label),
        };
        let place = device.pci.as_ref().map(|pci| format!(" (at {pci})")).unwrap_or_default();
        self.regressions.push(format!("{}: {what}: {loss}{place}", device.title()));
        if self.slower.last() != Some(&device.id) {
            self.slower.push(device.id.clone());
        }
    }

    pub fn explain(&self, reference: &str) {
        for line in self.unmatched.iter().chain(&self.regressions) {
            note(line);
        }
        let (compared, count) = (self.compared, self.regressions.len());
        note(format_args!("figures compared with {reference}: {compared}; regressions: {count}"));
    }
}

/// Of the values that these devices have in such a row.
pub fn median<'a>(devices: impl Iterator<Item = &'a DeviceResults>, like: &Row) -> Option<f64> {
    Spread::median(devices.filter_map(|device| device.row(like)?.value()).collect())
}
