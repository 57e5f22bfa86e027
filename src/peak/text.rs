//! The results in clpeak's layout, a piece at a time.

use std::env::consts::{ARCH, OS};

use super::results::{DeviceResults, Outcome, Row, unit};
use super::subtests::subtests;
use crate::protocol::Test;
use crate::terminal::printable;

const UNKNOWN: &str = "(n/a)";

pub fn platform(device: &DeviceResults) -> String {
    format!("\nPlatform: {}\n", printable(device.platform.as_deref().unwrap_or(UNKNOWN)))
}

pub fn device(device: &DeviceResults) -> String {
    let [name, driver] =
        [&device.name, &device.driver].map(|text| printable(text.as_deref().unwrap_or(UNKNOWN)));
    let [units, clock] = [device.compute_units, device.clock]
        .map(|number| number.map_or(UNKNOWN.into(), |n| n.to_string()));
    let system = match (OS, ARCH) {
        ("linux", "x86_64") => "Linux x64".into(),
        ("linux", "aarch64") => "Linux ARM64".into(),
        ("windows", "x86_64") => "Win64".into(),
        ("macos", _) => "Macintosh".into(),
        _ => format!("{OS} {ARCH}"),
    };
    format!(
        "  Device: {name}\n    Driver version  : {driver} ({system})\n    \
         Compute units   : {units}\n    Clock frequency : {clock} MHz\n"
    )
}

pub fn title(test: Test) -> &'static str {
    match test {
        Test::GlobalBandwidth => "Global memory bandwidth",
        Test::ComputeSp => "Single-precision compute",
        Test::ComputeHp => "Half-precision compute",
        Test::ComputeDp => "Double-precision compute",
        Test::ComputeInteger => "Integer compute",
        Test::ComputeIntfast => "Integer compute Fast 24bit",
        Test::TransferBandwidth => "Transfer bandwidth",
        Test::KernelLatency => "Kernel launch latency",
    }
}

/// The first row of a test brings its heading.
pub fn row(Row { test, label, outcome }: &Row) -> String {
    let labels: Vec<String> = subtests(*test).into_iter().flat_map(|(_, labels)| labels).collect();
    let is_first = labels[0] == *label;
    let cell = match outcome {
        Outcome::Unsupported if is_first => {
            return format!("\n    No {label} precision support! Skipped\n");
        }
        Outcome::Unsupported => return String::new(),
        Outcome::Ok(figure) if *test == Test::KernelLatency => {
            format!("{} us", number(figure.value))
        }
        Outcome::Ok(figure) => number(figure.value),
        Outcome::ZeroCopy(figure) => format!("zero-copy ({} us)", number(figure.value)),
        Outcome::Failed { error } => printable(error).into(),
    };
    if *test == Test::KernelLatency {
        return format!("\n    {label} : {cell}\n");
    }
    let heading = is_first.then(|| format!("\n    {} ({})\n", title(*test), unit(*test)));
    let heading = heading.unwrap_or_default();
    let nested = format!("{}{label}", if label.starts_with("memcpy") { "  " } else { "" });
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    format!("{heading}      {nested:<width$} : {cell}\n")
}

/// Two decimals, or as many as it takes not to print a simulator's rate as zero.
pub fn number(value: f64) -> String {
    let decimals = if value < 0.01 { (1.0 - value.log10().floor()).min(12.0) as usize } else { 2 };
    format!("{value:.decimals$}")
}
