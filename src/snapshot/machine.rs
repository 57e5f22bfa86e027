//! All that is known of one machine.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::device_id::{DeviceId, DeviceList};
use super::failure::Failure;
use super::fault::Fault;
use super::origin::Origin;
use super::plan::Selection;
use super::platform::Platform;
use super::subject::Subject;
use super::value::{Answers, ApiVersion};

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
    /// Those that a file records in calls which the command would not have made.
    pub unasked_faults: Vec<Fault>,
    /// Whether it comes from a part of a report, so that the machine may have other platforms.
    pub is_partial: bool,
    pub origin: Origin,
    /// The compiler's messages that a pasted report had. They are shown, but not saved.
    pub build_log: Vec<String>,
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
        self.faults.iter().filter(|fault| !self.is_repeat(fault))
    }

    fn is_repeat(&self, fault: &Fault) -> bool {
        let is_of_null = |fault: &Fault| fault.culprit.platform() == Some(self.platform_count);
        is_of_null(fault)
            && self.faults.iter().any(|other| !is_of_null(other) && other.failure == fault.failure)
    }

    /// The selected devices that are online.
    pub fn devices(&self, selection: &Selection) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
        let online = self.platforms.iter().flat_map(|platform| platform.listed(DeviceList::Online));
        let selected = online.filter(|(id, _)| selection.has_device(*id));
        selected.map(|(id, device)| (id, device.with_origin(&self.origin)))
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
        let platform = self.platform(id.platform)?.subject();
        Some(platform.with_device(self.answers(id)?).with_origin(&self.origin))
    }

    pub(super) fn answers(&self, id: DeviceId) -> Option<&Answers> {
        self.platform(id.platform)?.devices(id.list)?.as_ref().ok()?.get(id.index as usize)
    }
}

/// The outcome of a call that names no platform. It is kept as text, which is all that a pasted
/// report has.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NullCall {
    /// The call, as the report words it.
    pub call: String,
    /// What came of it, as the report words it.
    pub outcome: String,
    /// The name of a context's platform, or null if no context was made.
    pub platform: Option<String>,
    /// The names of that context's devices.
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
