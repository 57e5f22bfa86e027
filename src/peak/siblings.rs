//! Comparing the devices of one platform and model with each other.

use super::comparison::{Comparison, Reference};
use super::numbers::number;
use super::results::{DeviceResults, Figure, Outcome, Row};
use super::subtests::PINNED;
use crate::protocol::Test;
use crate::text::binary_size;

/// The number of compute units plays no part, since a bad card may have lost some.
fn are_siblings(one: &DeviceResults, other: &DeviceResults) -> bool {
    one.id != other.id
        && one.has_name()
        && (&one.name, &one.board) == (&other.name, &other.board)
        && one.platform_number() == other.platform_number()
}

fn siblings_of<'a>(device: &DeviceResults, all: &[&'a DeviceResults]) -> Vec<&'a DeviceResults> {
    all.iter().copied().filter(|other| are_siblings(device, other)).collect()
}

/// Latency and most transfers depend on the processor that the worker happens to run on.
fn measures_card(row: &Row) -> bool {
    match row.test {
        Test::KernelLatency => false,
        Test::TransferBandwidth => row.label.ends_with(PINNED),
        _ => true,
    }
}

/// Even pinned memory is several times slower from another socket.
fn have_equal_terms(one: &DeviceResults, other: &DeviceResults) -> bool {
    (one.is_near && other.is_near) || (one.numa_node.is_some() && one.numa_node == other.numa_node)
}

/// What the siblings have in such a row, where that is fair to compare. The best is first.
fn rivals<'a>(
    device: &DeviceResults,
    siblings: &[&'a DeviceResults],
    row: &Row,
) -> Vec<&'a Figure> {
    let mut figures = Vec::new();
    for sibling in siblings {
        let is_fair = row.test != Test::TransferBandwidth || have_equal_terms(device, sibling);
        if is_fair && measures_card(row) {
            figures.extend(sibling.row(row).and_then(Row::figure));
        }
    }
    figures.sort_by(|a, b| b.value.total_cmp(&a.value));
    figures
}

/// The best figure that two siblings reach. One that leads alone may only be a lucky chip, so its usual
/// figure counts with twice the tolerance.
fn reference(row: &Row, rivals: &[&Figure], tolerance: f64) -> Option<Reference> {
    let whose = "its siblings";
    Some(match rivals {
        [] => return None,
        [only] => Reference { whose, value: only.value, tolerance },
        [_, second, ..] if row.slowdown(second.value) > Some(tolerance) => {
            Reference { whose, value: second.value, tolerance }
        }
        [best, ..] => {
            let value = best.value.min(best.spread.median);
            Reference { whose: "its best sibling", value, tolerance: 2.0 * tolerance }
        }
    })
}

pub fn lagging<'a>(
    devices: &[&DeviceResults],
    device: &'a DeviceResults,
    tolerance: f64,
) -> Vec<&'a Row> {
    let siblings = siblings_of(device, devices);
    let mut rows = Vec::new();
    for row in &device.results {
        if let Some(reference) = reference(row, &rivals(device, &siblings, row), tolerance)
            && reference.is_missed_by(row)
        {
            rows.push(row);
        }
    }
    rows
}

pub fn compare(devices: &[DeviceResults], tolerance: f64) -> Comparison {
    let all: Vec<&DeviceResults> = devices.iter().collect();
    let mut comparison = Comparison::default();
    for device in devices {
        let siblings = siblings_of(device, &all);
        let before = comparison.compared;
        compare_sizes(&mut comparison, device, &siblings);
        compare_rows(&mut comparison, device, &siblings, tolerance);
        if comparison.compared == before {
            comparison.leave_out(device, why_not_compared(device, &siblings));
        } else if has_unmatched_link(device, &siblings) {
            let name = device.located();
            comparison
                .unmatched
                .push(format!("{name} {ON_ITS_OWN}, so its transfers are not compared"));
        }
    }
    comparison
}

fn compare_sizes(comparison: &mut Comparison, device: &DeviceResults, siblings: &[&DeviceResults]) {
    let most = siblings.iter().filter_map(|sibling| sibling.compute_units).max();
    if let (Some(own), Some(most)) = (device.compute_units, most)
        && own < most
    {
        comparison.accuse(device, &format!("{own} compute units, its siblings {most}"));
    }
    // ECC may take an eighth of a sound card's.
    let most = siblings.iter().filter_map(|sibling| sibling.memory).max();
    if let (Some(own), Some(most)) = (device.memory, most)
        && own < most / 5 * 4
    {
        let [own, most] = [own, most].map(|bytes| binary_size(bytes as f64));
        comparison.accuse(device, &format!("{own} of memory, its siblings {most}"));
    }
}

fn compare_rows(
    comparison: &mut Comparison,
    device: &DeviceResults,
    siblings: &[&DeviceResults],
    tolerance: f64,
) {
    for row in &device.results {
        let Some(reference) = reference(row, &rivals(device, siblings, row), tolerance) else {
            continue;
        };
        if matches!(row.outcome, Outcome::Unsupported) {
            let loss = format!("unsupported, {} {}", reference.whose, number(reference.value));
            comparison.accuse_in(device, row, &loss);
        } else {
            comparison.hold(device, row, reference);
        }
    }
}

const ON_ITS_OWN: &str = "has no sibling that is known to be as near to the host's memory";

fn has_unmatched_link(device: &DeviceResults, siblings: &[&DeviceResults]) -> bool {
    device.results.iter().any(|row| row.test == Test::TransferBandwidth)
        && !siblings.iter().any(|sibling| have_equal_terms(device, sibling))
}

fn why_not_compared(device: &DeviceResults, siblings: &[&DeviceResults]) -> &'static str {
    if !device.has_name() {
        "does not give its name"
    } else if siblings.is_empty() {
        "has no sibling"
    } else if !device.results.iter().any(measures_card) {
        "has only figures that measure the host"
    } else if has_unmatched_link(device, siblings) {
        ON_ITS_OWN
    } else {
        "has no figure that a sibling has too"
    }
}
