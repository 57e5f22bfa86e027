//! The results in clpeak's layout, a piece at a time.

use std::env::consts::{ARCH, OS};

use super::numbers::{number, seconds};
use super::results::{DeviceResults, Outcome, Point, Row, Soaked, unit};
use super::series::mean_rate;
use super::subtests::parts;
use crate::protocol::Test;
use crate::text::{binary_size, printable};

/// The label of a soak's one row.
pub const SUSTAINED: &str = "sustained";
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
        Test::LocalMemoryBandwidth => "Local memory bandwidth",
        Test::ImageMemoryBandwidth => "Image memory bandwidth",
        Test::ComputeSp => "Single-precision compute",
        Test::ComputeHp => "Half-precision compute",
        Test::ComputeDp => "Double-precision compute",
        Test::MixedPrecisionCompute => "Mixed-precision compute fp16xfp16+fp32",
        Test::ComputeInteger => "Integer compute",
        Test::ComputeIntfast => "Integer compute Fast 24bit",
        Test::IntegerComputeChar => "Integer char (8bit) compute",
        Test::IntegerComputeShort => "Integer short (16bit) compute",
        Test::Int8DotProductCompute => "INT8 dot-product compute",
        Test::TransferBandwidth => "Transfer bandwidth",
        Test::KernelLatency => "Kernel launch latency",
        Test::Soak => "Soak",
    }
}

/// What a device lacks that does not support the test.
fn need(test: Test) -> &'static str {
    match test {
        Test::LocalMemoryBandwidth => "local memory",
        Test::ImageMemoryBandwidth => "image",
        Test::ComputeHp => "half precision",
        Test::ComputeDp => "double precision",
        Test::MixedPrecisionCompute => "mixed precision",
        Test::Int8DotProductCompute => "integer dot product",
        _ => title(test),
    }
}

/// The first row of a test brings its heading.
pub fn row(Row { test, label, outcome }: &Row) -> String {
    let labels: Vec<String> = parts(*test).into_iter().flat_map(|part| part.labels).collect();
    let is_first = labels[0] == *label;
    let cell = match outcome {
        Outcome::Unsupported if is_first => {
            return format!("\n    No {} support! Skipped\n", need(*test));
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
    let heading = if is_first { heading(*test) } else { String::new() };
    let nested = format!("{}{label}", if label.starts_with("memcpy") { "  " } else { "" });
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    format!("{heading}      {nested:<width$} : {cell}\n")
}

fn heading(test: Test) -> String {
    format!("\n    {} ({})\n", title(test), unit(test))
}

/// All that a soak prints.
pub fn soak<'a>(devices: impl Iterator<Item = &'a DeviceResults>) -> String {
    let mut text = String::new();
    let mut last_platform = None;
    for own in devices {
        if own.platform_number() != last_platform {
            last_platform = own.platform_number();
            text += &platform(own);
        }
        if let Some(soak) = &own.soak {
            text += &device(own);
            text += &soaked(own, soak);
        }
    }
    text
}

fn soaked(device: &DeviceResults, soaked: &Soaked) -> String {
    let mut text = heading(Test::Soak);
    let mut add = |label: &str, cell: &str| text += &format!("      {label:<9} : {cell}\n");
    match &device.pci {
        Some(pci) => add("device", &format!("{} at {pci}", device.id)),
        None => add("device", &device.id),
    }
    if !soaked.series.is_empty() {
        add("over time", &plot(&soaked.series, soaked.seconds));
    }
    add("first", &soaked.first.map_or(UNKNOWN.into(), number));
    add("mean", &soaked.mean.map_or(UNKNOWN.into(), number));
    add(SUSTAINED, &soaked.sustained.map_or(UNKNOWN.into(), number));
    if let (Some(rate), Some(bytes)) = (soaked.memory_rate, soaked.memory_bytes) {
        add("memory", &format!("{} GBPS over {}", number(rate), binary_size(bytes as f64)));
    }
    add("verified", &format!("{} results in {}", soaked.verified, seconds(soaked.seconds)));
    if let Some(error) = device.first_error() {
        add("failed", &printable(error));
    }
    text + "\n"
}

/// The bars stand on zero, so that only a real fall looks like one.
fn plot(series: &[Point], seconds: f64) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let columns = series.len().clamp(20, 60);
    let time = |column| seconds * column as f64 / columns as f64;
    let rates: Vec<f64> =
        (0..columns).map(|column| mean_rate(series, time(column), time(column + 1))).collect();
    let top = rates.iter().copied().fold(0.0, f64::max);
    rates.iter().map(|rate| BARS[((8.0 * rate / top).round() as usize).clamp(1, 8) - 1]).collect()
}
