//! What was asked and what was answered, as plain data.

mod failure;
mod fault;
mod measurement;
mod plan;
mod subject;
mod value;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use failure::{Cause, Failure};
pub use fault::{Culprit, Fault, Icd};
pub use measurement::{Limits, Part, Shape, Test, Timing, WIDTHS};
pub use plan::{Plan, Selection, Want};
pub use subject::Subject;
pub use value::{ApiVersion, Member, NamedVersion, PciAddress, QueueFamily, Value};

pub type Answer = Result<Value, Failure>;

/// Answers by parameter id. One that is absent was not asked.
pub type Answers = BTreeMap<u32, Answer>;

/// A platform's devices in the driver's order, or why there is no list.
pub type Devices = Result<Vec<Answers>, Failure>;

#[derive(Debug, Default)]
pub struct Snapshot {
    /// How many platforms there are, selected or not.
    pub platform_count: u32,
    /// The selected platforms, ending with the NULL platform if that was asked for.
    pub platforms: Vec<Platform>,
    /// Why the platforms could not be listed.
    pub start_failure: Option<Failure>,
    pub null_behavior: Option<NullBehavior>,
    pub loader: Option<Loader>,
    pub faults: Vec<Fault>,
}

impl Snapshot {
    pub fn platform(&self, number: u32) -> Option<&Platform> {
        self.platforms.iter().find(|platform| platform.number == number)
    }

    /// The selected devices that are online.
    pub fn devices(&self, selection: &Selection) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
        let online = self.platforms.iter().flat_map(|platform| platform.listed(false));
        online.filter(|(id, _)| selection.has_device(*id))
    }

    /// The selected devices that are not there.
    pub fn missing(&self, selection: &Selection) -> Vec<DeviceId> {
        selection.0.iter().copied().filter(|&id| self.device(id).is_none()).collect()
    }

    pub fn device(&self, id: DeviceId) -> Option<Subject<'_>> {
        let platform = self.platform(id.platform)?;
        let devices = platform.devices(id.offline)?.as_ref().ok()?;
        Some(platform.subject().with_device(devices.get(id.index as usize)?))
    }
}

#[derive(Debug)]
pub struct Platform {
    pub number: u32,
    pub answers: Answers,
    pub online: Devices,
    /// AMD's compile-only devices, where asked for and offered.
    pub offline: Option<Devices>,
}

impl Platform {
    pub fn subject(&self) -> Subject<'_> {
        Subject::new(&self.answers)
    }

    pub fn devices(&self, offline: bool) -> Option<&Devices> {
        if offline { self.offline.as_ref() } else { Some(&self.online) }
    }

    pub fn online_count(&self) -> usize {
        self.online.as_ref().map_or(0, Vec::len)
    }

    /// The devices of one list, each with its address.
    pub fn listed(&self, offline: bool) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
        let devices = self.devices(offline).into_iter().flatten().flatten();
        (0..).zip(devices).map(move |(index, answers)| {
            let id = DeviceId { platform: self.number, offline, index };
            (id, self.subject().with_device(answers))
        })
    }
}

/// A device's place in the enumeration, shown as P:D.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceId {
    pub platform: u32,
    pub offline: bool,
    pub index: u32,
}

impl DeviceId {
    pub fn online(platform: u32, index: u32) -> DeviceId {
        DeviceId { platform, offline: false, index }
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.platform, if self.offline { '*' } else { ':' }, self.index)
    }
}

/// A floating-point type that a device may lack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Half,
    Double,
}

/// What happens to calls that name no platform.
#[derive(Debug)]
pub struct NullBehavior {
    pub name: Answer,
    /// The first device that `clGetDeviceIDs` lists.
    pub first_device: Answer,
    pub default: DefaultPlatform,
    /// A context on the default platform's first device, where there is one.
    pub default_context: Option<Answer>,
    /// The same on the first other platform that has a device.
    pub other_context: Option<Answer>,
    /// The devices of a context made from each device type, by the type's symbol.
    pub contexts_by_type: Vec<(&'static str, Answer)>,
}

/// The platform that the loader puts in place of NULL.
#[derive(Clone, Copy, Debug)]
pub enum DefaultPlatform {
    /// The one whose device it listed.
    Listed(u32),
    /// It listed no device, and only this platform has none.
    Empty(u32),
    /// It listed no device, and several platforms have none.
    Ambiguous,
    Unknown,
}

impl DefaultPlatform {
    pub fn number(self) -> Option<u32> {
        match self {
            DefaultPlatform::Listed(number) | DefaultPlatform::Empty(number) => Some(number),
            DefaultPlatform::Ambiguous | DefaultPlatform::Unknown => None,
        }
    }
}

#[derive(Debug)]
pub struct Loader {
    /// The newest version whose entry points the library exports.
    pub detected_version: ApiVersion,
    /// Empty if the loader does not describe itself.
    pub answers: Answers,
}
