//! Contexts, and the ownership of what is made from them.

use std::mem::ManuallyDrop;
use std::ptr;

use cl3::context;

use super::fetch::{Getter, Room, fetch, refused};
use super::loader::Loader;
use super::replies::step;
use super::session::Handle;
use crate::catalog::names::TYPE_ALL;
use crate::snapshot::Failure;

const CL_CONTEXT_OFFLINE_DEVICES_AMD: isize = 0x403F;

/// An OpenCL object, released when dropped. A failed release changes no answer, so it is ignored.
pub struct Owned {
    pub handle: Handle,
    what: &'static str,
    release: Release,
}

type Release = unsafe fn(Handle) -> Result<(), i32>;

impl Owned {
    /// Announces a call on this object, and makes it.
    pub fn attempt<T>(
        &self,
        action: &str,
        call: impl FnOnce() -> Result<T, i32>,
    ) -> Result<T, Failure> {
        step(action);
        call().map_err(refused(action))
    }

    /// Makes another object from this one. `release` must be the function for its type.
    pub fn create(
        &self,
        what: &'static str,
        release: Release,
        call: impl FnOnce() -> Result<Handle, i32>,
    ) -> Result<Owned, Failure> {
        let handle = self.attempt(&format!("create {what}"), call)?;
        Ok(Owned { handle, what, release })
    }

    /// Announces an info query on this object, and fetches the reply.
    pub fn fetch(&self, symbol: &str, room: Room, get: Getter) -> Result<Vec<u8>, Failure> {
        step(&format!("get {symbol}"));
        fetch(symbol, room, get)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        step(&format!("release {}", self.what));
        // SAFETY: this is the only reference, and `release` is the function for its type.
        _ = unsafe { (self.release)(self.handle) };
    }
}

pub struct Context(pub Owned);

impl Context {
    /// A null `platform` leaves the choice to the loader.
    pub fn on_device(platform: Handle, device: Handle, action: &str) -> Result<Self, Failure> {
        let named = [context::CL_CONTEXT_PLATFORM, platform as isize, 0];
        let properties = if platform.is_null() { ptr::null() } else { named.as_ptr() };
        let created = context::create_context(&[device], properties, None, ptr::null_mut());
        Context::adopt(created, action)
    }

    pub fn from_type(device_type: u64, action: &str) -> Result<Self, Failure> {
        let created =
            context::create_context_from_type(device_type, ptr::null(), None, ptr::null_mut());
        Context::adopt(created, action)
    }

    pub fn offline_devices(platform: Handle, action: &str) -> Result<Vec<usize>, Failure> {
        let properties =
            [context::CL_CONTEXT_PLATFORM, platform as isize, CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0];
        let created =
            context::create_context_from_type(TYPE_ALL, properties.as_ptr(), None, ptr::null_mut());
        // The devices live only as long as their context.
        ManuallyDrop::new(Context::adopt(created, action)?).devices()
    }

    fn adopt(created: Result<Handle, i32>, action: &str) -> Result<Self, Failure> {
        let handle = created.map_err(refused(action))?;
        let release = context::release_context;
        Ok(Context(Owned { handle, what: "context", release }))
    }

    pub fn devices(&self) -> Result<Vec<usize>, Failure> {
        let (api, handle) = (Loader::get()?.api, self.0.handle);
        let get = |room, buffer, size| {
            api.clGetContextInfo(handle, context::CL_CONTEXT_DEVICES, room, buffer, size)
        };
        let bytes = self.0.fetch("CL_CONTEXT_DEVICES", Room::String, &get)?;
        let addresses = bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word));
        Ok(addresses.filter(|&address| address != 0).collect())
    }
}
