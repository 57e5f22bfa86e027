//! Comparing the devices of one platform and model with each other.

use super::comparison::{Comparison, Reference, median};
use super::results::{DeviceResults, Row};

fn are_siblings(one: &DeviceResults, other: &DeviceResults) -> bool {
    one.id != other.id
        && one.model().is_some()
        && one.model() == other.model()
        && one.platform_number() == other.platform_number()
}

fn has_sibling(devices: &[DeviceResults], device: &DeviceResults) -> bool {
    devices.iter().any(|other| are_siblings(device, other))
}

pub fn has_any(devices: &[DeviceResults]) -> bool {
    devices.iter().any(|device| has_sibling(devices, device))
}

/// What the device's siblings have in such a row.
fn median_of_siblings<'a>(
    devices: impl IntoIterator<Item = &'a DeviceResults>,
    device: &DeviceResults,
    row: &Row,
) -> Option<f64> {
    median(devices.into_iter().filter(|other| are_siblings(device, other)), row)
}

pub fn lagging<'a>(
    devices: &[&DeviceResults],
    device: &'a DeviceResults,
    tolerance: f64,
) -> Vec<&'a Row> {
    let mut rows = Vec::new();
    for row in &device.results {
        if let Some(median) = median_of_siblings(devices.iter().copied(), device, row)
            && row.slowdown(median) > Some(tolerance)
        {
            rows.push(row);
        }
    }
    rows
}

pub fn compare(devices: &[DeviceResults], tolerance: f64) -> Comparison {
    let mut comparison = Comparison::default();
    for device in devices {
        if !has_sibling(devices, device) {
            comparison.unmatched.push(format!("{} has no sibling", device.located()));
        }
        for row in &device.results {
            if let Some(value) = median_of_siblings(devices, device, row) {
                comparison.hold(device, row, Reference { whose: "its siblings", value }, tolerance);
            }
        }
    }
    comparison
}
