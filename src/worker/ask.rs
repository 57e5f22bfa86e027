//! Queries that the worker makes for itself.

use super::decode::{Handles, NoHandles, decode};
use crate::catalog::{CL_DEVICE_VERSION, Param};
use crate::cl::{self, Device};
use crate::snapshot::{Answer, ApiVersion, Failure, Step};

pub fn with_handles(device: Device, param: &Param, handles: &dyn Handles) -> Answer {
    cl::announce(&Step::get(param));
    let decoded = decode(param.kind, &device.info(param)?, handles);
    decoded.map_err(|why| Failure::malformed(Step::get(param), why))
}

pub fn value(device: Device, param: &Param) -> Answer {
    with_handles(device, param, &NoHandles)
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
