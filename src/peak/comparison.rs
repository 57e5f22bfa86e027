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

impl Comparison {
    /// It fails if nothing could be compared.
    pub fn passed(&self) -> bool {
        self.compared > 0 && self.regressions.is_empty()
    }

    /// Holds a row to the reference, which the message puts after `whose`.
    pub fn hold(
        &mut self,
        device: &DeviceResults,
        row: &Row,
        (whose, reference): (&str, f64),
        tolerance: f64,
    ) {
        let Some((value, percent)) = row.value().zip(row.slowdown(reference)) else { return };
        self.compared += 1;
        if percent > tolerance {
            let (value, unit, reference) = (number(value), unit(row.test), number(reference));
            let loss = format!("{value} {unit}, {whose} {reference}: {percent:.0}% slower");
            self.accuse(device, row, &loss);
        }
    }

    pub fn accuse(&mut self, device: &DeviceResults, row: &Row, loss: &str) {
        let what = match title(row.test) {
            title if title == row.label => title.into(),
            title => format!("{title}, {}", row.label),
        };
        let place = device.pci.as_ref().map(|pci| format!(" (at {pci})")).unwrap_or_default();
        self.regressions.push(format!("{}: {what}: {loss}{place}", device.title()));
        self.slower.extend(Some(device.id.clone()).filter(|id| self.slower.last() != Some(id)));
    }

    pub fn explain(&self, reference: &str) {
        self.unmatched.iter().chain(&self.regressions).for_each(note);
        let (compared, count) = (self.compared, self.regressions.len());
        note(format_args!("figures compared with {reference}: {compared}; regressions: {count}"));
    }
}

/// Of the values that these devices have in such a row.
pub fn median<'a>(devices: impl Iterator<Item = &'a DeviceResults>, like: &Row) -> Option<f64> {
    let values = Vec::from_iter(devices.filter_map(|device| device.row(like)?.value()));
    (!values.is_empty()).then(|| Spread::of(values).median)
}
