//! What was asked and what was answered, as plain data.

mod anonymize;
pub mod cards;
mod device_id;
mod failure;
mod fault;
mod narrow;
mod plan;
pub mod saved;
mod skip;
mod step;
mod subject;
mod value;

use serde::{Deserialize, Serialize};

pub use anonymize::{MASK, Mask, is_blank};
pub use device_id::DeviceId;
pub use failure::{Cause, Failure};
pub use fault::{Culprit, Fault, Icd};
pub use plan::{Plan, Query, Selection};
pub use skip::{MAX_FAULTS, MAX_HANGS_IN_A_ROW, Skip};
pub use step::{Resource, Step};
pub use subject::Subject;
pub use value::{
    Answer, Answers, ApiVersion, DeviceRef, NamedVersion, PciAddress, QueueFamily, UUID_GROUPS,
    Value, is_uuid,
};

use crate::catalog::CL_PLATFORM_ICD_SUFFIX_KHR;
use crate::text::printable;

/// A platform's devices in the driver's order, or why there is no list.
pub type Devices = Result<Vec<Answers>, Failure>;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// How many platforms there are, selected or not.
    pub platform_count: u32,
    /// The selected platforms in order, ending with the NULL platform if that was asked for.
    pub platforms: Vec<Platform>,
    /// Why the platforms could not be listed.
    pub start_failure: Option<Failure>,
    pub null_behavior: Vec<NullCall>,
    pub loader: Option<Loader>,
    pub faults: Vec<Fault>,
    /// Whether it comes from a part of a report, so that the machine may have other platforms.
    pub is_partial: bool,
    /// Whether it is of this machine, now.
    pub is_live: bool,
    pub origin: Origin,
    /// The compiler's messages that a pasted report had. They are shown, but not saved.
    pub build_log: Vec<String>,
}

/// Who took a saved snapshot, when and where.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub version: Option<String>,
    pub time: Option<String>,
    pub host: Option<String>,
}

impl Snapshot {
    pub fn platform(&self, number: u32) -> Option<&Platform> {
        let index = self.platforms.binary_search_by_key(&number, |platform| platform.number);
        self.platforms.get(index.ok()?)
    }

    /// The platform must be in the snapshot.
    pub fn platform_mut(&mut self, number: u32) -> &mut Platform {
        let index = self.platforms.binary_search_by_key(&number, |platform| platform.number);
        &mut self.platforms[index.expect("it has been listed")]
    }

    /// The platforms without the NULL one.
    pub fn real_platforms(&self) -> impl Iterator<Item = &Platform> {
        self.platforms.iter().filter(|platform| !platform.is_null)
    }

    /// The faults, less the NULL platform's repeats of a listed platform's.
    pub fn distinct_faults(&self) -> impl Iterator<Item = &Fault> {
        let is_null = |fault: &Fault| fault.culprit.platform() == Some(self.platform_count);
        self.faults.iter().filter(move |fault| {
            !is_null(fault) || self.faults.iter().all(|f| is_null(f) || f.failure != fault.failure)
        })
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

    /// How many values the platforms and their online devices have given.
    pub fn values(&self) -> usize {
        let devices = self.platforms.iter().flat_map(|platform| platform.online.iter().flatten());
        let all = self.platforms.iter().map(|platform| &platform.answers).chain(devices);
        all.flat_map(Answers::values).flatten().count()
    }

    pub fn device(&self, id: DeviceId) -> Option<Subject<'_>> {
        Some(self.platform(id.platform)?.subject().with_device(self.answers(id)?))
    }

    fn answers(&self, id: DeviceId) -> Option<&Answers> {
        self.platform(id.platform)?.devices(id.offline)?.as_ref().ok()?.get(id.index as usize)
    }
}

#[derive(Clone, Debug)]
pub struct Platform {
    pub number: u32,
    /// Whether it was reached through the NULL handle. It is then shown after the others.
    pub is_null: bool,
    pub answers: Answers,
    pub online: Devices,
    /// AMD's compile-only devices, where asked for and offered.
    pub offline: Option<Devices>,
    /// How many online devices a pasted report left out, if it tells.
    pub omitted: Option<usize>,
}

impl Platform {
    pub fn new(number: u32, online: Devices) -> Platform {
        let answers = Answers::new();
        Platform { number, is_null: false, answers, online, offline: None, omitted: Some(0) }
    }

    /// What raw output and the NULL platform section call it.
    pub fn suffix(&self) -> String {
        match self.subject().text(CL_PLATFORM_ICD_SUFFIX_KHR) {
            Some(suffix) => printable(suffix).into_owned(),
            None => format!("P{}", self.number),
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject::new(&self.answers)
    }

    /// `None` if nothing is known of the list.
    pub fn devices(&self, offline: bool) -> Option<&Devices> {
        let is_known = self.omitted.is_some() || self.online_count() > 0;
        if offline { self.offline.as_ref() } else { is_known.then_some(&self.online) }
    }

    /// Whether its devices could be listed, and there are none.
    pub fn is_empty(&self) -> bool {
        self.online.as_ref().is_ok_and(Vec::is_empty)
    }

    pub fn online_count(&self) -> usize {
        self.online.as_ref().map_or(0, Vec::len)
    }

    /// The devices of one list, each with its number.
    pub fn listed(&self, offline: bool) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
        let devices = self.devices(offline).into_iter().flatten().flatten();
        (0..).zip(devices).map(move |(index, answers)| {
            let id = DeviceId { platform: self.number, offline, index };
            (id, self.subject().with_device(answers))
        })
    }
}

/// A floating-point type that a device may lack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Half,
    Double,
}

/// The outcome of a call that names no platform. It is kept as text, which is all that a pasted
/// report has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NullCall {
    pub call: String,
    pub outcome: String,
    /// The names of a context's platform and devices.
    pub platform: Option<String>,
    pub devices: Vec<String>,
}

impl NullCall {
    pub const PLAIN: [&str; 4] = [
        "clGetPlatformInfo(NULL, CL_PLATFORM_NAME, ...)",
        "clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, ...)",
        "clCreateContext(NULL, ...) [default]",
        "clCreateContext(NULL, ...) [other]",
    ];
    pub const FROM_TYPE: [&str; 6] = [
        "clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT)",
        "clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU)",
        "clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU)",
        "clCreateContextFromType(NULL, CL_DEVICE_TYPE_ACCELERATOR)",
        "clCreateContextFromType(NULL, CL_DEVICE_TYPE_CUSTOM)",
        "clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL)",
    ];

    pub fn new(call: &str, outcome: String) -> NullCall {
        NullCall { call: call.into(), outcome, platform: None, devices: Vec::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Loader {
    /// The newest version whose entry points the library exports.
    pub detected_version: Option<ApiVersion>,
    /// Empty if the loader does not describe itself.
    pub answers: Answers,
}
