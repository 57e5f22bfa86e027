//! The versions of OpenCL C and SPIR-V that a device takes.

use super::datum::Datum;
use crate::catalog::*;
use crate::snapshot::{ApiVersion, DeviceId, Subject};

/// What OpenCL C 2.0 always has, and 3.0 made optional.
pub const FEATURES_OF_2_0: [&str; 9] = [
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
    Some(Datum::Text(device.c_versions()?.into_iter().max()?.to_string()))
}

/// The features that keep kernels in OpenCL C 2.0 from building on a device with 3.0.
/// `None` if that is unknown.
pub fn lacking_for_2_0(device: Subject) -> Option<Vec<&'static str>> {
    if device.c_versions()?.iter().any(|version| version.0 == 2) {
        return Some(Vec::new());
    }
    let features = device.whole_list(CL_DEVICE_OPENCL_C_FEATURES)?;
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
        versions.extend(ApiVersion::of_spirv(text));
    }
    for item in device.whole_list(CL_DEVICE_ILS_WITH_VERSION).unwrap_or_default() {
        if item.name.starts_with("SPIR-V") {
            versions.push(item.api_version());
        }
    }
    Some(Datum::Text(versions.into_iter().max()?.to_string()))
}
