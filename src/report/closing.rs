//! What only the whole indented text ends with: the NULL platform's behavior, and notes.

use std::io::{self, Write};

use cl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_DEVICE_NOT_FOUND, CL_INVALID_DEVICE_TYPE, CL_INVALID_PLATFORM,
    CL_INVALID_VALUE,
};

use super::spell::{line, nested};
use super::text::{name, raw_cell, suffix};
use crate::catalog::{
    CL_DEVICE_NAME, CL_ICDL_OCL_VERSION, CL_PLATFORM_NAME, CL_PLATFORM_VERSION, Kind,
};
use crate::snapshot::{
    Answer, ApiVersion, DefaultPlatform, Failure, Loader, Member, NullBehavior, Platform, Snapshot,
    Subject,
};
use crate::terminal::printable;

const NO_PLATFORM: &str = "No platform";
const NO_DEVICES: &str = "No devices found in platform";
const STRAY_DEVICE: &str = "<error: platform not found>";

pub fn null_behavior(
    out: &mut impl Write,
    null: &NullBehavior,
    snapshot: &Snapshot,
) -> io::Result<()> {
    writeln!(out, "NULL platform behavior")?;
    let mut print = |call: &str, outcome: &str| writeln!(out, "{}", line(call, outcome));

    let platform_name = match code(&null.name) {
        Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
        _ => raw_cell(Kind::Text, &null.name),
    };
    print("clGetPlatformInfo(NULL, CL_PLATFORM_NAME, ...)", &platform_name)?;
    print("clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, ...)", &device_list(null, snapshot))?;

    let has_default = null.default.number().is_some();
    let default = match &null.default_context {
        Some(answer) => success(answer, snapshot),
        None => if has_default { NO_DEVICES } else { NO_PLATFORM }.into(),
    };
    print("clCreateContext(NULL, ...) [default]", &default)?;
    if !has_default || snapshot.platform_count > 1 {
        let other = match &null.other_context {
            Some(answer) => success(answer, snapshot),
            None => "<error: no devices in non-default plaforms>".into(),
        };
        print("clCreateContext(NULL, ...) [other]", &other)?;
    }
    null.contexts_by_type.iter().try_for_each(|(device_type, answer)| {
        let outcome = match answer {
            Ok(devices) => context_devices(devices.members(), snapshot),
            Err(failure) => context_refusal(failure),
        };
        print(&format!("clCreateContextFromType(NULL, {device_type})"), &outcome)
    })
}

fn code(answer: &Answer) -> Option<i32> {
    answer.as_ref().err()?.code()
}

fn platform_of<'a>(members: &[Member], snapshot: &'a Snapshot) -> Option<&'a Platform> {
    snapshot.platform(members.first()?.platform()?)
}

fn success(answer: &Answer, snapshot: &Snapshot) -> String {
    match answer.as_ref().map(|devices| platform_of(devices.members(), snapshot)) {
        Ok(Some(platform)) => format!("Success [{}]", suffix(platform)),
        Ok(None) => STRAY_DEVICE.into(),
        Err(failure) => failure.to_string(),
    }
}

fn device_list(null: &NullBehavior, snapshot: &Snapshot) -> String {
    match (code(&null.first_device), null.default) {
        (Some(CL_INVALID_PLATFORM), _) => NO_PLATFORM.into(),
        (_, DefaultPlatform::Empty(number)) => {
            let platform = snapshot.platform(number).map(|p| name(p.subject(), CL_PLATFORM_NAME));
            format!("{NO_DEVICES} [{}?]", platform.unwrap_or_default())
        }
        (_, DefaultPlatform::Ambiguous) => {
            "<error: 0 devices, multiple matching platforms!>".into()
        }
        (Some(CL_DEVICE_NOT_FOUND), _) => "<error: 0 devices, no matching platform!>".into(),
        _ => success(&null.first_device, snapshot),
    }
}

fn context_devices(members: &[Member], snapshot: &Snapshot) -> String {
    if members.is_empty() {
        return "<error: context created with no devices>".into();
    }
    let Some(platform) = platform_of(members, snapshot) else { return STRAY_DEVICE.into() };
    let mut text = format!("Success ({})", members.len());
    text += &nested("Platform Name", &name(platform.subject(), CL_PLATFORM_NAME));
    for member in members {
        let device = match member {
            Member::Listed(id) => snapshot.device(*id).map(|device| name(device, CL_DEVICE_NAME)),
            Member::Unlisted { name, .. } => name.as_deref().map(|name| printable(name).into()),
        };
        text += &nested("Device Name", device.as_deref().unwrap_or("(n/a)"));
    }
    text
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

/// Says where the loader's version is at odds with its own claim, or behind a platform's.
pub fn version_notes(out: &mut impl Write, loader: &Loader, snapshot: &Snapshot) -> io::Result<()> {
    let version = |subject: Subject, param| ApiVersion::parse(subject.text(param)?);
    let detected = loader.detected_version;
    let declared = version(Subject::new(&loader.answers), CL_ICDL_OCL_VERSION);
    if let Some(declared) = declared.filter(|&declared| declared < detected) {
        writeln!(out, "\tNOTE:\tyour OpenCL library declares to support OpenCL {declared},")?;
        writeln!(out, "\t\tbut it seems to support up to OpenCL {detected} too.")?;
    }
    let newest =
        snapshot.platforms.iter().filter_map(|p| version(p.subject(), CL_PLATFORM_VERSION));
    if let Some(newest) = newest.max().filter(|&newest| Some(newest) > declared.max(Some(detected)))
    {
        writeln!(out, "\tNOTE:\tyour OpenCL library only supports OpenCL {detected},")?;
        writeln!(out, "\t\tbut some installed platforms support OpenCL {newest}.")?;
        writeln!(out, "\t\tPrograms using {newest} features may crash")?;
        writeln!(out, "\t\tor behave unexpectedly")?;
    }
    Ok(())
}
