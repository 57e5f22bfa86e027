//! Finds out what becomes of calls that name no platform, and says it in C clinfo's words.

use super::process::{AnyResult, typed};
use super::supervisor::Supervisor;
use crate::catalog::names::*;
use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::cl::codes::*;
use crate::protocol::*;
use crate::snapshot::{Answer, DeviceId, DeviceRef, Failure, NullCall, Platform, Snapshot};

/// In the order of [`NullCall::FROM_TYPE`].
const TYPES: [u64; 6] = [TYPE_DEFAULT, TYPE_CPU, TYPE_GPU, TYPE_ACCELERATOR, TYPE_CUSTOM, TYPE_ALL];

const NO_PLATFORM: &str = "No platform";
const NO_DEVICES: &str = "No devices found in platform";
const STRAY_DEVICE: &str = "<error: platform not found>";

/// Split in two, so that its contexts can overlap the other slow calls.
pub struct NullProbe {
    name: Answer,
    first_device: Result<Option<DeviceRef>, Failure>,
    /// The platform that the loader puts in place of NULL.
    default: Option<u32>,
    /// That platform's first device, and another platform's.
    devices: [Option<DeviceId>; 2],
    /// Who is blamed for a fault in a context whose platform the loader chose.
    suspect: PlatformId,
}

impl NullProbe {
    pub fn begin(supervisor: &mut Supervisor, null: PlatformId, platforms: &[Platform]) -> Self {
        let name = supervisor.ask_one(GetInfo::new(Target::Platform(null), CL_PLATFORM_NAME));
        let first_device = supervisor.ask_one(FirstDevice { platform: null });
        let default = match (&first_device, &empty_platforms(platforms)[..]) {
            (Ok(device), _) => device.as_ref().and_then(DeviceRef::platform),
            (Err(error), [only]) if error.code() == Some(CL_DEVICE_NOT_FOUND) => Some(only.number),
            _ => None,
        };
        let devices = [true, false].map(|is_default| {
            let mut usable = platforms.iter().filter(|p| !p.is_null && p.online_count() > 0);
            let platform = usable.find(|p| (Some(p.number) == default) == is_default)?;
            Some(DeviceId::online(platform.number, 0))
        });
        let suspect =
            platforms.iter().find(|p| Some(p.number) == default).map_or(null, PlatformId::of);
        NullProbe { name, first_device, default, devices, suspect }
    }

    pub fn slow_calls(&self) -> impl Iterator<Item = AnyCall> {
        let by_device = self.devices.into_iter().flatten().map(|device| ContextOnDevice { device });
        let by_type =
            TYPES.map(|device_type| ContextFromType { platform: self.suspect, device_type });
        by_device.map(Into::into).chain(by_type.map(Into::into))
    }

    /// Takes the answers to [`NullProbe::slow_calls`].
    pub fn finish(
        self,
        mut answers: impl Iterator<Item = AnyResult>,
        snapshot: &Snapshot,
    ) -> Vec<NullCall> {
        let name = match &self.name {
            Ok(name) => name.text().unwrap_or_default().into(),
            Err(failure) if failure.code() == Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
            Err(failure) => failure.to_string(),
        };
        let mut context = |device: Option<DeviceId>, otherwise: &str| {
            let Some(device) = device else { return otherwise.into() };
            let created = answers.next().map(typed::<ContextOnDevice>).expect("it was asked");
            success(&created.map(|()| Some(DeviceRef::Listed(device))), snapshot)
        };
        let no_default = if self.default.is_some() { NO_DEVICES } else { NO_PLATFORM };
        let outcomes = [
            name,
            self.device_list(snapshot),
            context(self.devices[0], no_default),
            context(self.devices[1], "<error: no devices in non-default plaforms>"),
        ];
        let mut calls: Vec<_> =
            NullCall::PLAIN.iter().zip(outcomes).map(|(c, said)| NullCall::new(c, said)).collect();
        if self.default.is_some() && snapshot.platform_count == 1 {
            calls.pop();
        }
        let answers = answers.map(typed::<ContextFromType>);
        calls.extend(NullCall::FROM_TYPE.iter().zip(answers).map(|(call, answer)| match answer {
            Ok(devices) => context_devices(call, &devices, snapshot),
            Err(failure) => NullCall::new(call, context_refusal(&failure)),
        }));
        calls
    }

    fn device_list(&self, snapshot: &Snapshot) -> String {
        let empty = empty_platforms(&snapshot.platforms);
        match (self.first_device.as_ref().err().and_then(Failure::code), &empty[..]) {
            (Some(CL_INVALID_PLATFORM), _) => NO_PLATFORM.into(),
            (Some(CL_DEVICE_NOT_FOUND), []) => "<error: 0 devices, no matching platform!>".into(),
            (Some(CL_DEVICE_NOT_FOUND), [only]) => {
                format!("{NO_DEVICES} [{}?]", only.subject().name(CL_PLATFORM_NAME))
            }
            (Some(CL_DEVICE_NOT_FOUND), _) => {
                "<error: 0 devices, multiple matching platforms!>".into()
            }
            _ => success(&self.first_device, snapshot),
        }
    }
}

fn empty_platforms(platforms: &[Platform]) -> Vec<&Platform> {
    platforms.iter().filter(|platform| !platform.is_null && platform.is_empty()).collect()
}

fn platform_of<'a>(device: Option<&DeviceRef>, snapshot: &'a Snapshot) -> Option<&'a Platform> {
    snapshot.platform(device?.platform()?)
}

fn success(result: &Result<Option<DeviceRef>, Failure>, snapshot: &Snapshot) -> String {
    match result.as_ref().map(|device| platform_of(device.as_ref(), snapshot)) {
        Ok(Some(platform)) => format!("Success [{}]", platform.suffix()),
        Ok(None) => STRAY_DEVICE.into(),
        Err(failure) => failure.to_string(),
    }
}

fn context_devices(call: &str, devices: &[DeviceRef], snapshot: &Snapshot) -> NullCall {
    if devices.is_empty() {
        return NullCall::new(call, "<error: context created with no devices>".into());
    }
    let Some(platform) = platform_of(devices.first(), snapshot) else {
        return NullCall::new(call, STRAY_DEVICE.into());
    };
    let name = |device: &DeviceRef| match device {
        DeviceRef::Listed(id) => snapshot.device(*id).map(|listed| listed.name(CL_DEVICE_NAME)),
        DeviceRef::Unlisted { name, .. } => name.clone(),
    };
    NullCall {
        platform: Some(platform.subject().name(CL_PLATFORM_NAME)),
        devices: devices.iter().map(|device| name(device).unwrap_or("(n/a)".into())).collect(),
        ..NullCall::new(call, format!("Success ({})", devices.len()))
    }
}

fn context_refusal(failure: &Failure) -> String {
    match failure.code() {
        Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
        Some(CL_DEVICE_NOT_FOUND) => NO_DEVICES.into(),
        Some(CL_INVALID_DEVICE_TYPE | CL_INVALID_VALUE) => {
            "Invalid device type for platform".into()
        }
        Some(CL_DEVICE_NOT_AVAILABLE) => "No devices available in platform".into(),
        _ => failure.to_string(),
    }
}
