//! What came of a trial, and comparing that with another's.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;

use crate::catalog::codes::*;
use crate::doctor::knowledge::vendors::Vendor;
use crate::snapshot::{ApiVersion, Failure, Fault, PciAddress, Snapshot};

/// How much a trial asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Only which devices there are. It makes no context.
    #[default]
    Listing,
    /// The calls of the whole report, which builds a trivial kernel.
    Report,
    /// The report's plain queries, and the test kernel.
    Kernel,
}

/// How far a device got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Listed,
    HasContext,
    Built,
    Computed,
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub depth: Depth,
    /// Whether the library that is in question loaded: a lone driver's, or else the loader.
    pub loads: bool,
    pub platforms: Vec<Platform>,
    pub symptom: Option<Symptom>,
    pub faults: Vec<Fault>,
    pub exit_failure: Option<Failure>,
    /// What the drivers printed.
    pub output: Vec<String>,
    /// The libraries that were loaded at the end, with links resolved.
    pub libraries: BTreeSet<PathBuf>,
    /// Those that the dynamic linker looked for in vain.
    pub sought: Vec<String>,
    /// Whether a process that hung was waiting inside the kernel.
    pub is_stuck: bool,
    pub loader_version: Option<ApiVersion>,
    pub time: Duration,
    pub snapshot: Snapshot,
}

#[derive(Clone, Default, PartialEq)]
pub struct Platform {
    pub name: String,
    pub version: String,
    pub devices: Vec<Device>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Device {
    pub name: String,
    pub key: Key,
    pub driver_version: Option<String>,
    pub is_available: bool,
    /// Whether it says that it has memory of its own.
    pub is_discrete: bool,
    pub stage: Stage,
    /// Why it got no further, unless nothing more was tried.
    pub failure: Option<Failure>,
}

/// What stays the same from one trial to the next. A variable can change a device's name, and its
/// number. Devices that give no address share a key, and are then only counted.
#[derive(Clone, Default, PartialEq)]
pub struct Key {
    pub platform: String,
    pub is_gpu: bool,
    /// These are known only of a GPU.
    pub vendor: Option<Vendor>,
    pub address: Option<PciAddress>,
    pub uuid: Option<String>,
}

/// The gravest thing that went wrong.
#[derive(Clone)]
pub struct Symptom {
    pub phase: Phase,
    pub failure: Failure,
    pub evidence: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Start,
    List,
    Query,
    /// In trying to get a device beyond this stage.
    After(Stage),
    Exit,
}

impl Outcome {
    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    pub fn gpus(&self) -> impl Iterator<Item = &Device> {
        self.devices().filter(|device| device.key.is_gpu)
    }

    pub fn has_device(&self) -> bool {
        self.devices().next().is_some()
    }

    /// Whether every device ran the test kernel.
    pub fn has_computed(&self) -> bool {
        self.devices().all(|device| device.stage == Stage::Computed)
    }

    pub fn failure(&self) -> Option<&Failure> {
        Some(&self.symptom.as_ref()?.failure)
    }

    pub fn phase(&self) -> Option<Phase> {
        Some(self.symptom.as_ref()?.phase)
    }

    pub fn has_fault(&self) -> bool {
        self.failure().is_some_and(Failure::is_fault)
    }

    pub fn has_hung(&self) -> bool {
        self.failure().is_some_and(Failure::is_hang)
    }

    pub fn printed(&self, words: &str) -> bool {
        self.output.iter().any(|line| line.contains(words))
    }

    /// The cheapest trial that shows what is wrong here.
    pub fn depth_of_trouble(&self) -> Depth {
        match self.phase() {
            None | Some(Phase::Start | Phase::List) => Depth::Listing,
            Some(_) => self.depth,
        }
    }

    /// The devices that are not in the other outcome, or that got further than there.
    pub fn gains_over<'a>(&'a self, other: &'a Outcome) -> Vec<Gain<'a>> {
        let furthest = match self.depth.min(other.depth) {
            Depth::Listing => Stage::Listed,
            Depth::Report => Stage::Built,
            Depth::Kernel => Stage::Computed,
        };
        let mut unmatched = other.devices_by_stage();
        let mut gains = Vec::new();
        for device in self.devices_by_stage() {
            match unmatched.iter().position(|earlier| earlier.key == device.key) {
                None => gains.push(Gain { device, is_new: true }),
                Some(index) => {
                    if device.stage.min(furthest) > unmatched.remove(index).stage {
                        gains.push(Gain { device, is_new: false });
                    }
                }
            }
        }
        gains
    }

    /// The names of the devices that the other outcome lacks, or takes less far.
    pub fn lost_in(&self, other: &Outcome) -> Vec<String> {
        self.gains_over(other).iter().map(|gain| gain.device.name.clone()).collect()
    }

    pub fn lists_fewer_than(&self, other: &Outcome) -> bool {
        self.devices().count() < other.devices().count()
    }

    fn devices_by_stage(&self) -> Vec<&Device> {
        let mut devices: Vec<&Device> = self.devices().collect();
        devices.sort_by_key(|device| std::cmp::Reverse(device.stage));
        devices
    }

    /// Whether it has trouble that is no one device's, and that a trial as deep as the other shows.
    pub fn is_broken_beside(&self, other: &Outcome) -> bool {
        match self.phase() {
            Some(Phase::Start | Phase::List) => true,
            Some(Phase::Query | Phase::Exit) => self.depth.min(other.depth) > Depth::Listing,
            Some(Phase::After(_)) | None => false,
        }
    }

    pub fn is_worse_than(&self, other: &Outcome) -> bool {
        !other.gains_over(self).is_empty()
            || (other.loads && !self.loads)
            || (self.is_broken_beside(other) && !other.is_broken_beside(self))
    }
}

pub struct Gain<'a> {
    pub device: &'a Device,
    pub is_new: bool,
}

impl Symptom {
    /// Whether the error means that the device is taken or full. A card in NVIDIA's exclusive mode
    /// refuses a second context as an invalid device.
    pub fn is_busy(&self) -> bool {
        match self.failure.code() {
            Some(CL_DEVICE_NOT_AVAILABLE | CL_MEM_OBJECT_ALLOCATION_FAILURE) => true,
            Some(CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY) => true,
            Some(CL_INVALID_DEVICE) => self.failure.step.creates_context(),
            _ => false,
        }
    }
}

/// Removes and returns the same platform from the list, even if it has other devices there.
pub fn take_matching(platforms: &mut Vec<Platform>, own: &Platform) -> Option<Platform> {
    let mut alike: Vec<usize> = (0..platforms.len()).collect();
    alike.retain(|&i| platforms[i].name == own.name && platforms[i].version == own.version);
    let equal = alike.iter().find(|&&i| platforms[i].device_names() == own.device_names());
    Some(platforms.remove(*equal.or(alike.first())?))
}

impl Platform {
    pub fn device_names(&self) -> Vec<&str> {
        self.devices.iter().map(|device| device.name.as_str()).collect()
    }
}

/// Such as `8 x H100, Xeon`, or `no device`.
pub fn names<'a>(devices: impl IntoIterator<Item = &'a Device>) -> String {
    let mut names = Vec::new();
    for (count, name) in devices.into_iter().map(|device| &device.name).dedup_with_count() {
        names.push(if count == 1 { name.clone() } else { format!("{count} x {name}") });
    }
    if names.is_empty() { "no device".into() } else { names.join(", ") }
}
