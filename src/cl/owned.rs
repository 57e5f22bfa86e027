//! opencl3's objects panic when their release fails. This wrapper ignores the failure.

use std::mem::ManuallyDrop;

use opencl3::command_queue::CommandQueue;
use opencl3::memory::{Buffer, ClMem};
use opencl3::types::cl_program;
use opencl3::{context::Context, kernel::Kernel};

use super::step::{Result, announce, attempt};
use crate::snapshot::{Resource, Step};

pub struct Owned<T: Object>(pub(super) ManuallyDrop<T>);

/// opencl3's own cannot be made from a handle, which the functions that it lacks give.
pub struct Program(pub(super) cl_program);

// SAFETY: OpenCL lets any thread use a program.
unsafe impl Send for Program {}

impl Program {
    pub(super) fn get(&self) -> cl_program {
        self.0
    }
}

pub trait Object {
    const RESOURCE: Resource;
    /// # Safety
    /// The object must not be used or dropped afterwards.
    unsafe fn release(&self);
}

macro_rules! objects {
    ($($type:ty, $resource:ident, $release:path;)*) => {$(
        impl Object for $type {
            const RESOURCE: Resource = Resource::$resource;
            unsafe fn release(&self) {
                // SAFETY: the object holds one reference, which the caller gives up.
                _ = unsafe { $release(self.get()) };
            }
        }
    )*};
}

objects! {
    Context, Context, cl3::context::release_context;
    Program, Program, cl3::program::release_program;
    Kernel, Kernel, cl3::kernel::release_kernel;
    CommandQueue, Queue, cl3::command_queue::release_command_queue;
    Buffer<u32>, Buffer, cl3::memory::release_mem_object;
}

impl<T: Object> Owned<T> {
    /// Takes over the one reference that the object has.
    pub(super) fn adopt(object: T) -> Self {
        Owned(ManuallyDrop::new(object))
    }

    pub(super) fn create(call: impl FnOnce() -> opencl3::Result<T>) -> Result<Self> {
        attempt(Step::Create(T::RESOURCE), call).map(Owned::adopt)
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        announce(&Step::Release(T::RESOURCE));
        // SAFETY: this is its last use, and `ManuallyDrop` keeps opencl3 from releasing it again.
        unsafe { self.0.release() };
    }
}
