//! The functions of extensions, which a platform gives by name.

use std::ffi::{CStr, c_void};
use std::mem;
use std::ptr::null;

use opencl3::command_queue::CommandQueue;

use super::context::Context;
use super::loader::Loader;
use super::owned;
use super::platform::Device;
use super::program::{Kernel, Program};
use super::queue::{Argument, Queue, set_arguments};
use super::step::{Result, announce, call, create};
use crate::snapshot::{Failure, Step};

pub(super) type Handle = *mut c_void;

impl Device {
    /// # Safety
    /// `F` must be the function's C declaration.
    pub(super) unsafe fn function<F: Copy>(self, name: &'static CStr) -> Result<F> {
        let api = Loader::get()?.api;
        let step = Step::Function("clGetExtensionFunctionAddressForPlatform".into());
        announce(&step);
        match api.clGetExtensionFunctionAddressForPlatform(self.platform.0.id(), name.as_ptr()) {
            // SAFETY: the caller vouches for the type, which is as large as any function pointer.
            Some(address) if !address.is_null() => Ok(unsafe { mem::transmute_copy(&address) }),
            _ => Err(Failure::malformed(step, format!("no {}", name.to_string_lossy()))),
        }
    }
}

impl Program {
    /// From SPIR-V, through `cl_khr_il_program`.
    pub fn from_il_khr(context: &Context, device: Device, il: &[u8]) -> Result<Program> {
        type Create = extern "system" fn(Handle, *const u8, usize, *mut i32) -> Handle;
        // SAFETY: that is its declaration.
        let function: Create = unsafe { device.function(c"clCreateProgramWithILKHR") }?;
        let make = |code| Some(function(context.0.get(), il.as_ptr(), il.len(), code));
        Ok(Program::adopt(owned::Program(create("clCreateProgramWithILKHR", make)?)))
    }
}

impl Queue {
    /// With one property, through `cl_khr_create_command_queue`.
    pub fn with_property_khr(
        context: &Context,
        device: Device,
        name: u64,
        value: u64,
    ) -> Result<Queue> {
        type Create = extern "system" fn(Handle, Handle, *const u64, *mut i32) -> Handle;
        // SAFETY: that is its declaration.
        let function: Create =
            unsafe { device.function(c"clCreateCommandQueueWithPropertiesKHR") }?;
        let list = [name, value, 0];
        let make = |code| Some(function(context.0.get(), device.inner.id(), list.as_ptr(), code));
        let queue = create("clCreateCommandQueueWithPropertiesKHR", make)?;
        Ok(Queue::adopt(CommandQueue::new(queue, 1)))
    }

    /// The size of the work groups that a launch would get.
    pub fn suggested_group(
        &self,
        device: Device,
        kernel: &Kernel,
        arguments: &[Argument],
        items: usize,
    ) -> Result<usize> {
        type Sizes = *const usize;
        type Suggest = extern "system" fn(Handle, Handle, u32, Sizes, Sizes, *mut usize) -> i32;
        // SAFETY: that is its declaration.
        let suggest: Suggest = unsafe { device.function(c"clGetKernelSuggestedLocalWorkSizeKHR") }?;
        set_arguments(kernel, arguments)?;
        // There is room for three dimensions, in case a driver fills them all.
        let mut group = [0; 3];
        call("clGetKernelSuggestedLocalWorkSizeKHR", || {
            Some(suggest(self.0.get(), kernel.0.get(), 1, null(), &items, group.as_mut_ptr()))
        })?;
        Ok(group[0])
    }
}
