//! Contexts, and the one kernel that the report builds.

use std::mem::ManuallyDrop;
use std::ptr;

use cl3::{context, kernel, program};

use super::decode::c_string;
use super::fetch::{Room, Step, fetch};
use super::loader::Loader;
use super::session::Handle;
use crate::catalog::names::TYPE_ALL;
use crate::snapshot::{Answer, Cause, Failure};
use crate::terminal::say;

const CL_CONTEXT_OFFLINE_DEVICES_AMD: isize = 0x403F;

/// Plain enough that a compiler gives it the device's usual width.
const SOURCE: &str = "kernel void probe(global float *x) { x[get_global_id(0)] *= 3.0f; }";

/// An OpenCL object, released when dropped. A failed release changes no answer, so it is ignored.
struct Owned<'a> {
    handle: Handle,
    release: unsafe fn(Handle) -> Result<(), i32>,
    release_action: &'static str,
    step: Step<'a>,
}

impl Drop for Owned<'_> {
    fn drop(&mut self) {
        (self.step)(self.release_action);
        // SAFETY: this is the only reference, and `release` is the function for its type.
        _ = unsafe { (self.release)(self.handle) };
    }
}

pub struct Context<'a>(Owned<'a>);

impl<'a> Context<'a> {
    /// A null `platform` leaves the choice to the loader.
    pub fn on_device(
        platform: Handle,
        device: Handle,
        action: &str,
        step: Step<'a>,
    ) -> Result<Self, Failure> {
        let named = [context::CL_CONTEXT_PLATFORM, platform as isize, 0];
        let properties = if platform.is_null() { ptr::null() } else { named.as_ptr() };
        let created = context::create_context(&[device], properties, None, ptr::null_mut());
        Context::adopt(created, action, step)
    }

    pub fn from_type(device_type: u64, action: &str, step: Step<'a>) -> Result<Self, Failure> {
        let created =
            context::create_context_from_type(device_type, ptr::null(), None, ptr::null_mut());
        Context::adopt(created, action, step)
    }

    pub fn offline_devices(
        platform: Handle,
        action: &str,
        step: Step,
    ) -> Result<Vec<usize>, Failure> {
        let properties =
            [context::CL_CONTEXT_PLATFORM, platform as isize, CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0];
        let created =
            context::create_context_from_type(TYPE_ALL, properties.as_ptr(), None, ptr::null_mut());
        // The devices live only as long as their context.
        ManuallyDrop::new(Context::adopt(created, action, step)?).devices()
    }

    fn adopt(created: Result<Handle, i32>, action: &str, step: Step<'a>) -> Result<Self, Failure> {
        let handle = created.map_err(refused(action))?;
        let release = context::release_context;
        Ok(Context(Owned { handle, release, release_action: "release context", step }))
    }

    pub fn devices(&self) -> Result<Vec<usize>, Failure> {
        let Owned { handle, step, .. } = self.0;
        let api = Loader::get()?.api;
        let get = |room, buffer, size| {
            api.clGetContextInfo(handle, context::CL_CONTEXT_DEVICES, room, buffer, size)
        };
        step("get CL_CONTEXT_DEVICES");
        let bytes = fetch("CL_CONTEXT_DEVICES", Room::String, &get, step)?;
        let addresses = bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word));
        Ok(addresses.filter(|&address| address != 0).collect())
    }

    /// Builds a small kernel for the device, and lends it to `inspect`.
    pub fn with_kernel(&self, device: Handle, inspect: impl FnOnce(Handle) -> Answer) -> Answer {
        let step = self.0.step;
        let program = Owned {
            handle: self.attempt("create program", || {
                program::create_program_with_source(self.0.handle, &[SOURCE])
            })?,
            release: program::release_program,
            release_action: "release program",
            step,
        };
        self.attempt("build program", || {
            program::build_program(program.handle, &[device], c"", None, ptr::null_mut())
        })
        .inspect_err(|_| show_build_log(program.handle, device, step))?;
        let kernel = Owned {
            handle: self
                .attempt("create kernel", || kernel::create_kernel(program.handle, c"probe"))?,
            release: kernel::release_kernel,
            release_action: "release kernel",
            step,
        };
        inspect(kernel.handle)
    }

    fn attempt<T>(
        &self,
        action: &str,
        call: impl FnOnce() -> Result<T, i32>,
    ) -> Result<T, Failure> {
        (self.0.step)(action);
        call().map_err(refused(action))
    }
}

fn refused(action: &str) -> impl FnOnce(i32) -> Failure {
    move |code| Failure::new(action, Cause::Error(code))
}

fn show_build_log(program: Handle, device: Handle, step: Step) {
    let Ok(loader) = Loader::get() else { return };
    let get = |room, buffer, size| {
        let log = program::CL_PROGRAM_BUILD_LOG;
        loader.api.clGetProgramBuildInfo(program, device, log, room, buffer, size)
    };
    step("get CL_PROGRAM_BUILD_LOG");
    let log =
        c_string(&fetch("CL_PROGRAM_BUILD_LOG", Room::String, &get, step).unwrap_or_default());
    if !log.trim().is_empty() {
        say("=== CL_PROGRAM_BUILD_LOG ===");
        log.lines().for_each(say);
    }
}
