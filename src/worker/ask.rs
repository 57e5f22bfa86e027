//! Queries that a test makes for itself.

use super::decode::{Handles, decode};
use crate::catalog::{CL_DEVICE_VERSION, Param};
use crate::cl::{self, Device};
use crate::snapshot::{Answer, ApiVersion, DeviceId, Failure, Step};

/// None of these replies holds a handle.
struct NoHandles;

impl Handles for NoHandles {
    fn platform_at(&self, _: usize) -> Option<u32> {
        None
    }

    fn device_at(&self, _: usize) -> Option<DeviceId> {
        None
    }
}

pub fn value(device: Device, param: &Param) -> Answer {
    cl::announce(&Step::get(param));
    let decoded = decode(param.kind, &device.info(param)?, &NoHandles);
    decoded.map_err(|why| Failure::malformed(Step::get(param), why))
}

pub fn number(device: Device, param: &Param) -> Result<u64, Failure> {
    Ok(value(device, param)?.number().unwrap_or_default())
}

pub fn text(device: Device, param: &Param) -> Result<String, Failure> {
    Ok(value(device, param)?.text().unwrap_or_default().into())
}

pub fn is_since(device: Device, major: u32, minor: u32) -> Result<bool, Failure> {
    Ok(ApiVersion::parse(&text(device, CL_DEVICE_VERSION)?) >= Some(ApiVersion(major, minor)))
}
