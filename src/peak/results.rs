//! The results, as `--json` prints them and `--baseline` reads them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::*;
use crate::probe::limits;
use crate::protocol::{Shape, Test, Timing};
use crate::snapshot::{DeviceId, Subject};
use crate::sys::pci::Card;
use crate::text::titled;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Results {
    /// The kind of file.
    #[schemars(extend("const" = Results::FORMAT))]
    pub format: String,
    /// The version of that format.
    #[schemars(extend("const" = Results::VERSION))]
    pub version: u64,
    /// The version of the program that measured.
    pub clinfo: String,
    /// The devices that were measured.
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

/// One device and its figures. What is unknown is null.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DeviceResults {
    /// P:D, as `-d` takes it.
    pub id: String,
    /// The platform's name.
    pub platform: Option<String>,
    /// The device's name.
    pub name: Option<String>,
    /// AMD's name for the card. It gives several models one device name, such as gfx90a.
    pub board: Option<String>,
    /// The device's UUID.
    pub uuid: Option<String>,
    /// The PCI address, such as 0000:17:00.0.
    pub pci: Option<String>,
    /// The NUMA node that the card is attached to.
    pub numa_node: Option<u32>,
    /// Whether its transfers are known to have used the host memory that is nearest to it.
    #[serde(skip)]
    pub is_near: bool,
    #[serde(skip)]
    pub is_cpu: bool,
    /// The driver's version.
    pub driver: Option<String>,
    /// How many cores or multiprocessors it reports.
    pub compute_units: Option<u64>,
    /// The highest clock rate that it reports, in MHz.
    pub clock: Option<u64>,
    /// The global memory that it reports, in bytes.
    pub memory: Option<u64>,
    /// A row for each figure. A soak has one.
    pub results: Vec<Row>,
    /// What it did in a soak. The key is absent without `--soak`.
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

/// One figure, or why there is none.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// The test's flag, without its dashes in front.
    pub test: Test,
    /// The row within the test, such as `float4`. That of a soak is `sustained`.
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

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Outcome {
    /// It was measured, and its result verified.
    Ok(Figure),
    /// Nothing was copied, so there is only a time.
    ZeroCopy(Figure),
    /// The device lacks what the test needs.
    Unsupported,
    /// It could not be measured, or its result was wrong.
    Failed {
        /// An error cell, or what went wrong in words.
        error: String,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    /// The best sample, or a soak's sustained rate, in `unit`.
    pub value: f64,
    /// Billions of bytes, floating-point operations or integer operations a second, or
    /// microseconds.
    #[schemars(extend("enum" = ["GBPS", "GFLOPS", "GIOPS", "us"]))]
    pub unit: String,
    /// All the samples.
    pub spread: Spread,
    /// The fastest form of the kernel, or null for transfers, latency and a soak.
    pub shape: Option<Shape>,
    /// The size of the buffer that was read or transferred, in bytes, or null if there is none.
    pub buffer_bytes: Option<u64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Spread {
    /// How many were taken.
    pub samples: usize,
    /// The lowest, in the figure's unit.
    pub min: f64,
    /// The middle one, in the figure's unit.
    pub median: f64,
    /// The highest, in the figure's unit.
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

/// What a device did in a soak, whether or not it lasted. A rate is null if nothing ran.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Soaked {
    /// The version of the load. Rates compare only within one. A saved result without it has 1.
    #[serde(default = "first_load")]
    pub load: u32,
    /// How long the device was loaded, in seconds.
    pub seconds: f64,
    /// The rate at the start, in GFLOPS.
    pub first: Option<f64>,
    /// The mean rate, in GFLOPS.
    pub mean: Option<f64>,
    /// The median of the later half, in GFLOPS. The mean, or a fall that is too long for a dip,
    /// takes its place if that is lower.
    pub sustained: Option<f64>,
    /// What was read and written meanwhile, in GB/s.
    pub memory_rate: Option<f64>,
    /// The size of that buffer, in bytes.
    pub memory_bytes: Option<u64>,
    /// How many results were checked.
    pub verified: u64,
    /// The rate over time, in up to 256 points.
    pub series: Vec<Point>,
}

fn first_load() -> u32 {
    1
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Point {
    /// When this stretch ended, in seconds from the start.
    pub seconds: f64,
    /// The mean since the point before, in GFLOPS.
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
