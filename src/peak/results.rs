//! The results, as `--json` prints them and `--baseline` reads them. docs/peak.md has the format.

use serde::{Deserialize, Serialize};

use crate::catalog::*;
use crate::probe::limits;
use crate::protocol::{Shape, Test, Timing};
use crate::snapshot::{DeviceId, Subject};
use crate::sys::pci::Card;
use crate::text::titled;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub format: String,
    pub version: u64,
    pub clinfo: String,
    pub devices: Vec<DeviceResults>,
}

impl Results {
    pub const FORMAT: &str = "clinfo-peak";
    pub const VERSION: u64 = 1;

    pub fn new(devices: Vec<DeviceResults>) -> Results {
        let (format, clinfo) = (Results::FORMAT.into(), env!("CARGO_PKG_VERSION").into());
        Results { format, version: Results::VERSION, clinfo, devices }
    }
}

#[derive(Serialize, Deserialize)]
pub struct DeviceResults {
    pub id: String,
    pub platform: Option<String>,
    pub name: Option<String>,
    /// AMD gives several models one name, such as gfx90a, and tells them apart by this.
    pub board: Option<String>,
    pub uuid: Option<String>,
    pub pci: Option<String>,
    pub numa_node: Option<u32>,
    /// Whether its transfers are known to have used the host memory that is nearest to it.
    #[serde(skip)]
    pub is_near: bool,
    #[serde(skip)]
    pub is_cpu: bool,
    pub driver: Option<String>,
    pub compute_units: Option<u64>,
    pub clock: Option<u64>,
    pub memory: Option<u64>,
    pub results: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soak: Option<Soaked>,
}

impl DeviceResults {
    pub fn of(id: DeviceId, device: Subject) -> DeviceResults {
        let text = |param| device.text(param).map(|text| text.trim().to_owned());
        let limits = limits(device);
        DeviceResults {
            id: id.to_string(),
            platform: text(CL_PLATFORM_NAME),
            name: text(CL_DEVICE_NAME),
            board: text(CL_DEVICE_BOARD_NAME_AMD),
            uuid: text(CL_DEVICE_UUID_KHR),
            pci: device.address().map(|address| address.to_string()),
            numa_node: limits.address.and_then(|address| Card::at(address)?.numa_node()),
            is_near: false,
            is_cpu: limits.is_cpu,
            driver: text(CL_DRIVER_VERSION),
            compute_units: device.number(CL_DEVICE_MAX_COMPUTE_UNITS),
            clock: device.number(CL_DEVICE_MAX_CLOCK_FREQUENCY),
            memory: limits.memory_bytes,
            results: Vec::new(),
            soak: None,
        }
    }

    pub fn title(&self) -> String {
        titled(&self.id, self.name.as_deref())
    }

    /// With its PCI address, for whoever must find the card.
    pub fn located(&self) -> String {
        self.pci.as_ref().map_or(self.title(), |pci| format!("{} at {pci}", self.title()))
    }

    /// Without one, there is no telling what it should be like.
    pub fn has_name(&self) -> bool {
        self.name.as_ref().is_some_and(|name| !name.is_empty())
    }

    /// Two platforms may have one name.
    pub fn platform_number(&self) -> Option<&str> {
        self.id.split(':').next()
    }

    /// A saved result may lack the board, so the compute units stand in for it.
    pub fn model(&self) -> Option<(&str, Option<u64>)> {
        Some((self.name.as_ref()?, self.compute_units))
    }

    pub fn row(&self, like: &Row) -> Option<&Row> {
        self.results.iter().find(|row| (row.test, &row.label) == (like.test, &like.label))
    }

    pub fn first_error(&self) -> Option<&str> {
        self.results.iter().find_map(|row| match &row.outcome {
            Outcome::Failed { error } => Some(error.as_str()),
            _ => None,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub test: Test,
    pub label: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Row {
    /// Its figure, unless it has none that can be compared.
    pub fn figure(&self) -> Option<&Figure> {
        if let Outcome::Ok(figure) = &self.outcome { Some(figure) } else { None }
    }

    pub fn value(&self) -> Option<f64> {
        Some(self.figure()?.value)
    }

    /// By how many percent it is slower than this value. `None` if it has no value.
    pub fn slowdown(&self, reference: f64) -> Option<f64> {
        let ratio = self.value()? / reference;
        Some(100.0 * (1.0 - if self.test == Test::KernelLatency { ratio.recip() } else { ratio }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Outcome {
    Ok(Figure),
    /// A time, because nothing was copied.
    ZeroCopy(Figure),
    Unsupported,
    Failed {
        error: String,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Figure {
    /// The best sample, or a soak's sustained rate.
    pub value: f64,
    pub unit: String,
    pub spread: Spread,
    pub shape: Option<Shape>,
    pub buffer_bytes: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Spread {
    pub samples: usize,
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl Spread {
    pub fn median(values: Vec<f64>) -> Option<f64> {
        if values.is_empty() { None } else { Some(Spread::of(values).median) }
    }

    /// There must be a value.
    pub fn of(mut values: Vec<f64>) -> Spread {
        values.sort_unstable_by(f64::total_cmp);
        let samples = values.len();
        let median = values[samples / 2].midpoint(values[(samples - 1) / 2]);
        Spread { samples, min: values[0], median, max: values[samples - 1] }
    }
}

/// It goes up whenever the soak's kernel changes so that its rates do not compare with earlier ones.
pub const SOAK_LOAD: u32 = 2;

/// What a device did in a soak, whether or not it lasted. Rates are in GFLOPS.
#[derive(Default, Serialize, Deserialize)]
pub struct Soaked {
    #[serde(default = "first_load")]
    pub load: u32,
    pub seconds: f64,
    pub first: Option<f64>,
    pub mean: Option<f64>,
    /// The median of the later half, which a boost at the start does not move. The mean, or a fall
    /// that is too long for a dip, takes its place if that is lower.
    pub sustained: Option<f64>,
    /// In GB/s, read and written, of a buffer with `memory_bytes`.
    pub memory_rate: Option<f64>,
    pub memory_bytes: Option<u64>,
    pub verified: u64,
    pub series: Vec<Point>,
}

fn first_load() -> u32 {
    1
}

#[derive(Serialize, Deserialize)]
pub struct Point {
    /// When the stretch that has this rate ended.
    pub seconds: f64,
    pub rate: f64,
}

pub fn unit(test: Test) -> &'static str {
    match test {
        Test::GlobalBandwidth
        | Test::LocalMemoryBandwidth
        | Test::ImageMemoryBandwidth
        | Test::TransferBandwidth => "GBPS",
        Test::ComputeSp
        | Test::ComputeHp
        | Test::ComputeDp
        | Test::MixedPrecisionCompute
        | Test::Soak => "GFLOPS",
        Test::ComputeInteger
        | Test::ComputeIntfast
        | Test::IntegerComputeChar
        | Test::IntegerComputeShort
        | Test::Int8DotProductCompute => "GIOPS",
        Test::KernelLatency => "us",
    }
}

impl Outcome {
    pub fn of(test: Test, timing: &Timing) -> Outcome {
        let is_time = test == Test::KernelLatency || timing.is_zero_copy;
        let work = timing.work as f64;
        let convert = |&seconds: &f64| {
            if timing.is_zero_copy {
                seconds * 1e6
            } else if is_time {
                seconds * 1e6 / work
            } else {
                work / seconds / 1e9
            }
        };
        let spread = Spread::of(timing.seconds.iter().map(convert).collect());
        let figure = Figure {
            value: if is_time { spread.min } else { spread.max },
            unit: if is_time { "us" } else { unit(test) }.into(),
            spread,
            shape: timing.shape.clone(),
            buffer_bytes: timing.buffer_bytes,
        };
        if timing.is_zero_copy { Outcome::ZeroCopy(figure) } else { Outcome::Ok(figure) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_best_sample_is_the_highest_rate_or_the_shortest_time() {
        let json = |test, work, is_zero_copy| {
            let timing =
                Timing { work, seconds: vec![0.5, 0.125, 0.25], is_zero_copy, ..Timing::default() };
            json!(Outcome::of(test, &timing))
        };
        let spread = json!({ "samples": 3, "min": 2.0, "median": 4.0, "max": 8.0 });
        assert_eq!(
            json(Test::ComputeSp, 1_000_000_000, false),
            json!({ "status": "ok", "value": 8.0, "unit": "GFLOPS", "spread": spread,
                "shape": null, "buffer_bytes": null })
        );
        assert_eq!(json(Test::KernelLatency, 1000, false)["value"], 125.0);
        assert_eq!(json(Test::TransferBandwidth, 1000, true)["value"], 125_000.0);
    }
}
