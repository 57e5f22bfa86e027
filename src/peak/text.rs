//! The results in clpeak's layout, a piece at a time.

use std::env::consts::{ARCH, OS};

use super::results::{DeviceResults, Outcome, Row, unit};
use super::series::{Point, Soaked};
use super::soak::LABEL;
use super::subtests::subtests;
use crate::protocol::Test;
use crate::text::printable;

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
        Test::Soak => "Soak",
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

/// All that a soak prints.
pub fn soak(devices: &[DeviceResults]) -> String {
    let mut text = String::new();
    for own in devices.chunk_by(|a, b| a.platform_number() == b.platform_number()) {
        text += &platform(&own[0]);
        text.extend(own.iter().filter_map(|d| Some(device(d) + &soaked(d, d.soak.as_ref()?))));
    }
    text
}

fn soaked(device: &DeviceResults, soaked: &Soaked) -> String {
    let rate = |rate: Option<f64>| rate.map_or(UNKNOWN.into(), number);
    let place = device.pci.as_ref().map(|pci| format!(" at {pci}")).unwrap_or_default();
    let lines = [
        ("device", Some(format!("{}{place}", device.id))),
        ("over time", Some(plot(&soaked.series)).filter(|plot| !plot.is_empty())),
        ("first", Some(rate(soaked.first))),
        (LABEL, Some(rate(soaked.sustained))),
        ("verified", Some(format!("{} results in {}", soaked.verified, seconds(soaked.seconds)))),
        ("failed", device.first_error().map(|error| printable(error).into())),
    ];
    let line =
        |(label, cell): (&str, Option<String>)| Some(format!("      {label:<9} : {}\n", cell?));
    let lines = String::from_iter(lines.into_iter().filter_map(line));
    format!("\n    {} ({})\n{lines}\n", title(Test::Soak), unit(Test::Soak))
}

/// The bars stand on zero, so that only a real fall looks like one.
fn plot(series: &[Point]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const COLUMNS: usize = 60;
    let mean = |points: &[Point]| points.iter().map(|p| p.rate).sum::<f64>() / points.len() as f64;
    let rates = Vec::from_iter(series.chunks(series.len().div_ceil(COLUMNS).max(1)).map(mean));
    let top = rates.iter().copied().fold(0.0, f64::max);
    rates.iter().map(|rate| BARS[((8.0 * rate / top).round() as usize).clamp(1, 8) - 1]).collect()
}

pub fn seconds(seconds: f64) -> String {
    format!("{seconds:.*} s", usize::from(seconds < 10.0))
}

/// Two decimals, or as many as it takes not to print a simulator's rate as zero.
pub fn number(value: f64) -> String {
    let decimals = if value < 0.01 { (1.0 - value.log10().floor()).min(12.0) as usize } else { 2 };
    format!("{value:.decimals$}")
}
