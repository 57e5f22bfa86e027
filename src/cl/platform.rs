//! Platforms and devices. They are wrapped so that only this module can make one from a pointer.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::info;
use super::loader::Loader;
use super::step::{Result, announce, named, status};
use crate::catalog::{Param, names::TYPE_ALL};
use crate::snapshot::{Failure, Step};

/// More platforms or devices than this is a driver's mistake.
const MAX_HANDLES: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Platform(pub(super) opencl3::platform::Platform);

#[derive(Clone, Copy)]
pub struct Device {
    pub(super) inner: opencl3::device::Device,
    /// The platform that has listed it, which its contexts name.
    pub(super) platform: Platform,
}

impl Platform {
    /// Leaves the choice of a platform to the loader.
    pub fn null() -> Platform {
        Platform(null_mut::<c_void>().into())
    }

    /// Starts the drivers.
    pub fn all() -> Result<Vec<Platform>> {
        let api = Loader::get()?.api;
        let get = |size, list, count| api.clGetPlatformIDs(size, list, count);
        list(Step::COUNT_PLATFORMS, Step::Get("platform IDs".into()), get, |id| Platform(id.into()))
    }

    /// `counting` is what a failure calls the first of the two calls.
    pub fn devices(self, counting: Step) -> Result<Vec<Device>> {
        let api = Loader::get()?.api;
        let get = |size, list, count| api.clGetDeviceIDs(self.0.id(), TYPE_ALL, size, list, count);
        list(counting, Step::Get("device IDs".into()), get, |id| Device::new(id).of(self))
    }

    pub fn info(self, param: &Param) -> Result<Vec<u8>> {
        let (api, id) = (Loader::get()?.api, self.0.id());
        info::query(param, &|size, to, out| api.clGetPlatformInfo(id, param.id, size, to, out))
    }

    /// What stands for it in a reply.
    pub fn handle(self) -> usize {
        self.0.id().addr()
    }
}

impl Device {
    pub(super) fn new(handle: *mut c_void) -> Device {
        Device { inner: handle.into(), platform: Platform::null() }
    }

    /// The same device, as this platform lists it.
    pub fn of(self, platform: Platform) -> Device {
        Device { platform, ..self }
    }

    pub fn info(self, param: &Param) -> Result<Vec<u8>> {
        let (api, id) = (Loader::get()?.api, self.inner.id());
        info::query(param, &|size, to, out| api.clGetDeviceInfo(id, param.id, size, to, out))
    }

    /// Its sub-devices under this list of properties. They last until the worker ends.
    pub fn divide(self, properties: &[isize]) -> Result<Vec<Device>> {
        let (api, id, ended) = (Loader::get()?.api, self.inner.id(), [properties, &[0]].concat());
        let step = Step::Function("clCreateSubDevices".into());
        announce(&step);
        let get = |size, to, count| api.clCreateSubDevices(id, ended.as_ptr(), size, to, count);
        list(step.clone(), step, get, |id| Device::new(id).of(self.platform))
    }

    /// What stands for it in a reply.
    pub fn handle(self) -> usize {
        self.inner.id().addr()
    }
}

/// Calls a `clGet*IDs` function for the count, then for the handles.
fn list<T>(
    counting: Step,
    listing: Step,
    get: impl Fn(u32, *mut *mut c_void, *mut u32) -> Option<i32>,
    wrap: impl Fn(*mut c_void) -> T,
) -> Result<Vec<T>> {
    let mut count = 0;
    named(counting.clone(), status(get(0, null_mut(), &raw mut count)))?;
    if count > MAX_HANDLES {
        return Err(Failure::malformed(counting, format!("claims {count}")));
    }
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 {
        announce(&listing);
        named(listing, status(get(count, handles.as_mut_ptr(), null_mut())))?;
    }
    // A device that went away between the two calls leaves its slot empty.
    Ok(handles.into_iter().filter(|handle| !handle.is_null()).map(wrap).collect())
}
