//! Finds out what becomes of calls that name no platform, and says it in C clinfo's words.

use super::supervisor::Supervisor;
use crate::catalog::codes::*;
use crate::catalog::names::*;
use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME};
use crate::protocol::*;
use crate::snapshot::{DeviceId, DeviceRef, Failure, NullCall, Platform, Snapshot};

/// In the order of [`NullCall::FROM_TYPE`].
const TYPES: [u64; 6] = [TYPE_DEFAULT, TYPE_CPU, TYPE_GPU, TYPE_ACCELERATOR, TYPE_CUSTOM, TYPE_ALL];

const NO_PLATFORM: &str = "No platform";
const NO_DEVICES: &str = "No devices found in platform";
const STRAY_DEVICE: &str = "<error: platform not found>";

/// Makes the calls one at a time, since several of them make a context on the same device.
pub fn ask(supervisor: &mut Supervisor, null: PlatformId, snapshot: &Snapshot) -> Vec<NullCall> {
    let name = match supervisor.ask(GetInfo::new(Target::Platform(null), CL_PLATFORM_NAME)) {
        Ok(name) => name.text().unwrap_or_default().into(),
        Err(failure) if failure.code() == Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
        Err(failure) => failure.to_string(),
    };
    let first_device = supervisor.ask(FirstDevice { platform: null });
    // The platform that the loader puts in place of NULL.
    let default = match (&first_device, &empty_platforms(&snapshot.platforms)[..]) {
        (Ok(device), _) => device.as_ref().and_then(DeviceRef::platform),
        (Err(error), [only]) if error.code() == Some(CL_DEVICE_NOT_FOUND) => Some(only.number),
        _ => None,
    };
    let usable = snapshot.real_platforms().filter(|platform| platform.online_count() > 0);
    let (own, others): (Vec<_>, Vec<_>) =
        usable.partition(|platform| Some(platform.number) == default);
    // Without an answer, which platform is the default is not known.
    let unanswered =
        first_device.as_ref().err().filter(|failure| failure.is_fault() || failure.is_skipped());
    let default_context = match own.first() {
        Some(platform) => context_on(supervisor, platform, snapshot),
        None if default.is_some() => NO_DEVICES.into(),
        None => unanswered.map_or(NO_PLATFORM.into(), Failure::to_string),
    };
    let other_context = match (unanswered, others.first()) {
        (Some(failure), _) => failure.to_string(),
        (None, Some(platform)) => context_on(supervisor, platform, snapshot),
        (None, None) => "<error: no devices in non-default plaforms>".into(),
    };
    let outcomes = [name, device_list(&first_device, snapshot), default_context, other_context];
    let mut calls: Vec<_> =
        NullCall::PLAIN.iter().zip(outcomes).map(|(c, said)| NullCall::new(c, said)).collect();
    if (default.is_some() || unanswered.is_some()) && snapshot.platform_count == 1 {
        calls.pop();
    }
    // Loaders that have no default platform make these contexts on the first.
    let platform = PlatformId::Listed(default.unwrap_or(0));
    for (call, device_type) in NullCall::FROM_TYPE.iter().zip(TYPES) {
        calls.push(match supervisor.ask(ContextFromType { platform, device_type }) {
            Ok(devices) => context_devices(call, &devices, snapshot),
            Err(failure) => NullCall::new(call, context_refusal(&failure)),
        });
    }
    calls
}

/// Makes a context on the platform's first device, without naming the platform.
fn context_on(supervisor: &mut Supervisor, platform: &Platform, snapshot: &Snapshot) -> String {
    let device = DeviceId::online(platform.number, 0);
    let created = supervisor.ask(ContextOnDevice { device });
    success(&created.map(|()| Some(DeviceRef::Listed(device))), snapshot)
}

fn device_list(first_device: &Result<Option<DeviceRef>, Failure>, snapshot: &Snapshot) -> String {
    let empty = empty_platforms(&snapshot.platforms);
    match (first_device.as_ref().err().and_then(Failure::code), &empty[..]) {
        (Some(CL_INVALID_PLATFORM), _) => NO_PLATFORM.into(),
        (Some(CL_DEVICE_NOT_FOUND), []) => "<error: 0 devices, no matching platform!>".into(),
        (Some(CL_DEVICE_NOT_FOUND), [only]) => {
            format!("{NO_DEVICES} [{}?]", only.subject().name(CL_PLATFORM_NAME))
        }
        (Some(CL_DEVICE_NOT_FOUND), _) => "<error: 0 devices, multiple matching platforms!>".into(),
        _ => success(first_device, snapshot),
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
