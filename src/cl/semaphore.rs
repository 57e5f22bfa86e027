//! `cl_khr_semaphore`.

use std::ptr::{null, null_mut};

use super::context::Context;
use super::extension::Handle;
use super::loader::Loader;
use super::platform::Device;
use super::queue::Queue;
use super::step::{Result, call, create};

const CL_SEMAPHORE_TYPE_KHR: u64 = 0x203D;
const CL_SEMAPHORE_TYPE_BINARY_KHR: u64 = 1;

type Create = extern "system" fn(Handle, *const u64, *mut i32) -> Handle;
type SignalOrWait = extern "system" fn(
    queue: Handle,
    count: u32,
    semaphores: *const Handle,
    payloads: *const u64,
    waits: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32;
type Release = extern "system" fn(Handle) -> i32;

pub struct Semaphore {
    handle: Handle,
    signal: SignalOrWait,
    wait: SignalOrWait,
    release: Release,
}

impl Semaphore {
    pub fn new(context: &Context, device: Device) -> Result<Semaphore> {
        // SAFETY: those are their declarations.
        let (make, signal, wait, release) = unsafe {
            (
                device.function::<Create>(c"clCreateSemaphoreWithPropertiesKHR")?,
                device.function::<SignalOrWait>(c"clEnqueueSignalSemaphoresKHR")?,
                device.function::<SignalOrWait>(c"clEnqueueWaitSemaphoresKHR")?,
                device.function::<Release>(c"clReleaseSemaphoreKHR")?,
            )
        };
        let list = [CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0];
        let make = |code| Some(make(context.0.get(), list.as_ptr(), code));
        let handle = create("clCreateSemaphoreWithPropertiesKHR", make)?;
        Ok(Semaphore { handle, signal, wait, release })
    }

    /// Has the second queue wait until the first has done all that it has been given.
    pub fn pass(&self, first: &Queue, second: &Queue) -> Result<()> {
        let enqueue = |function: SignalOrWait, queue: &Queue| {
            Some(function(queue.0.get(), 1, &self.handle, null(), 0, null(), null_mut()))
        };
        let api = Loader::get()?.api;
        call("clEnqueueSignalSemaphoresKHR", || enqueue(self.signal, first))?;
        call("clFlush", || api.clFlush(first.0.get()))?;
        call("clEnqueueWaitSemaphoresKHR", || enqueue(self.wait, second))
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        _ = call("clReleaseSemaphoreKHR", || Some((self.release)(self.handle)));
    }
}
