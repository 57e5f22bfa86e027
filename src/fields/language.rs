//! The versions of OpenCL C and SPIR-V that a device takes.

use super::datum::Datum;
use crate::catalog::*;
use crate::snapshot::{ApiVersion, DeviceId, NamedVersion, Subject, Value};

/// What OpenCL C 2.0 always has, and 3.0 made optional.
const FEATURES_OF_2_0: [&str; 9] = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
];
/// What it has too on a device with images.
const IMAGE_FEATURES_OF_2_0: [&str; 2] =
    ["__opencl_c_3d_image_writes", "__opencl_c_read_write_images"];

pub fn opencl_c(_: DeviceId, device: Subject) -> Option<Datum> {
    Some(Datum::Text(c_versions(device)?.into_iter().max()?.to_string()))
}

/// Where there is a list, the old string is too low to stand in for it.
fn c_versions(device: Subject) -> Option<Vec<ApiVersion>> {
    let (list, string) = (CL_DEVICE_OPENCL_C_ALL_VERSIONS, CL_DEVICE_OPENCL_C_VERSION);
    let mut versions = Vec::new();
    if device.meets(&list.gate) != Some(false) {
        versions.extend(whole_list(device, list)?.iter().map(unpack));
    }
    if device.meets(&string.gate) == Some(false) {
        versions.push(ApiVersion(1, 0));
    } else if let Some(text) = device.text(string) {
        versions.extend(text.trim().strip_prefix("OpenCL C").and_then(ApiVersion::parse_bare));
    }
    Some(versions)
}

/// The features that keep kernels in OpenCL C 2.0 from building on a device with 3.0.
/// `None` if that is unknown.
pub fn lacking_for_2_0(device: Subject) -> Option<Vec<&'static str>> {
    if c_versions(device)?.iter().any(|version| version.0 == 2) {
        return Some(Vec::new());
    }
    let features = whole_list(device, CL_DEVICE_OPENCL_C_FEATURES)?;
    let has = |name: &str| features.iter().any(|feature| feature.name == name);
    let mut lacking = Vec::from(FEATURES_OF_2_0);
    if has("__opencl_c_images") {
        lacking.extend(IMAGE_FEATURES_OF_2_0);
    }
    lacking.retain(|name| !has(name));
    Some(lacking)
}

pub fn spirv(_: DeviceId, device: Subject) -> Option<Datum> {
    let mut versions = Vec::new();
    if let Some(text) = device.text(CL_DEVICE_IL_VERSION)
        && !device.is_partial(CL_DEVICE_IL_VERSION)
    {
        versions.extend(text.split("SPIR-V_").skip(1).filter_map(ApiVersion::parse_bare));
    }
    for item in whole_list(device, CL_DEVICE_ILS_WITH_VERSION).unwrap_or_default() {
        if item.name.starts_with("SPIR-V") {
            versions.push(unpack(item));
        }
    }
    Some(Datum::Text(versions.into_iter().max()?.to_string()))
}

fn whole_list<'a>(device: Subject<'a>, list: &Param) -> Option<&'a [NamedVersion]> {
    match device.answer(list)? {
        Ok(Value::Versions(items)) => Some(items),
        _ => None,
    }
}

fn unpack(item: &NamedVersion) -> ApiVersion {
    ApiVersion((item.version >> 22) as u32, (item.version >> 12 & 0x3ff) as u32)
}
