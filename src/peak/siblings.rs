//! Comparing the devices of one platform and model with each other.

use super::comparison::{Comparison, median};
use super::results::{DeviceResults, Row};

fn siblings<'a>(devices: &'a [DeviceResults], own: &DeviceResults) -> Vec<&'a DeviceResults> {
    let is_sibling = |other: &&DeviceResults| {
        other.id != own.id
            && own.model().is_some()
            && other.model() == own.model()
            && other.platform_number() == own.platform_number()
    };
    devices.iter().filter(is_sibling).collect()
}

pub fn has_any(devices: &[DeviceResults]) -> bool {
    devices.iter().any(|device| !siblings(devices, device).is_empty())
}

/// The rows that have a median of siblings to be held to, with that.
fn references<'a>(devices: &[DeviceResults], device: &'a DeviceResults) -> Vec<(&'a Row, f64)> {
    let siblings = siblings(devices, device);
    let reference = |row| Some((row, median(siblings.iter().copied(), row)?));
    device.results.iter().filter_map(reference).collect()
}

pub fn lagging<'a>(
    devices: &[DeviceResults],
    device: &'a DeviceResults,
    tolerance: f64,
) -> Vec<&'a Row> {
    let rows = references(devices, device).into_iter();
    rows.filter(|(row, median)| row.slowdown(*median) > Some(tolerance))
        .map(|(row, _)| row)
        .collect()
}

pub fn compare(devices: &[DeviceResults], tolerance: f64) -> Comparison {
    let mut comparison = Comparison::default();
    for device in devices {
        if siblings(devices, device).is_empty() {
            comparison.unmatched.push(format!("{} has no sibling", device.located()));
        }
        for (row, median) in references(devices, device) {
            comparison.hold(device, row, ("its siblings", median), tolerance);
        }
    }
    comparison
}
