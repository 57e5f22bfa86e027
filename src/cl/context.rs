//! Contexts.

use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

use cl3::context::{CL_CONTEXT_DEVICES, CL_CONTEXT_PLATFORM, create_context_from_type};
use opencl3::context::Context as Inner;

use super::info::{self, BufferSize};
use super::loader::Loader;
use super::owned::Owned;
use super::platform::{Device, Platform};
use super::step::{Result, announce, attempt, status};
use crate::catalog::images::ImageFormat;
use crate::catalog::names::{TYPE_ALL, type_symbol};
use crate::snapshot::{Failure, Step};

const CL_CONTEXT_OFFLINE_DEVICES_AMD: isize = 0x403F;
/// Several times the number of pairs that have names.
const MAX_IMAGE_FORMATS: u32 = 4096;

pub type Context = Owned<Inner>;

impl Context {
    /// If the NULL platform has listed the device, the context has no properties.
    pub fn on_device(device: Device) -> Result<Context> {
        let named = [CL_CONTEXT_PLATFORM, device.platform.0.id() as isize, 0];
        let properties = if device.platform.handle() == 0 { &[][..] } else { &named };
        Owned::create(|| Inner::from_devices(&[device.inner.id()], properties, None, null_mut()))
    }

    pub fn without_platform(device: Device) -> Result<Context> {
        Context::on_device(device.of(Platform::null()))
    }

    /// On the devices of this type, in a platform of the loader's choice.
    pub fn from_type(device_type: u64) -> Result<Context> {
        let step = Step::CreateContextFromType(type_symbol(device_type).into());
        let create = || Ok(create_context_from_type(device_type, null(), None, null_mut())?);
        Ok(Owned(ManuallyDrop::new(Inner::new(attempt(step, create)?, &[]))))
    }

    /// On all of a platform's devices and AMD's compile-only ones, which live only as long as it.
    pub fn with_offline_devices(platform: Platform) -> Result<Context> {
        let list =
            [CL_CONTEXT_PLATFORM, platform.0.id() as isize, CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0];
        let create = || create_context_from_type(TYPE_ALL, list.as_ptr(), None, null_mut());
        Owned::create(|| Ok(Inner::new(create()?, &[])))
    }

    pub fn devices(&self) -> Result<Vec<Device>> {
        let (api, id) = (Loader::get()?.api, self.0.get());
        let get = |size, to, out| api.clGetContextInfo(id, CL_CONTEXT_DEVICES, size, to, out);
        announce(&Step::Get("CL_CONTEXT_DEVICES".into()));
        let bytes = info::fetch("CL_CONTEXT_DEVICES", BufferSize::String, &get)?;
        Ok(info::pointers(&bytes).filter(|id| !id.is_null()).map(Device::new).collect())
    }

    pub fn image_formats(&self, (image_type, flags): (u32, u64)) -> Result<Vec<ImageFormat>> {
        let step = Step::Get("image formats".into());
        let (api, id) = (Loader::get()?.api, self.0.get());
        let get = |room, to: *mut [u32; 2]| {
            let mut count = room;
            let call = || {
                let (to, count) = (to.cast(), &raw mut count);
                status(api.clGetSupportedImageFormats(id, flags, image_type, room, to, count))
            };
            attempt(step.clone(), call).map(|()| count)
        };
        let mut pairs = match get(0, null_mut())? {
            0 => return Ok(Vec::new()),
            count @ ..=MAX_IMAGE_FORMATS => vec![[0; 2]; count as usize],
            count => return Err(Failure::malformed(step, format!("claims {count} formats"))),
        };
        let written = get(pairs.len() as u32, pairs.as_mut_ptr())?;
        pairs.truncate(written as usize);
        Ok(pairs.into_iter().map(|[order, data_type]| ImageFormat { order, data_type }).collect())
    }
}
