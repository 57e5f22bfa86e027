//! `cl_khr_command_buffer`. These functions have kept their parameters through all its revisions.

use std::ptr::{null, null_mut};

use super::extension::Handle;
use super::platform::Device;
use super::program::Kernel;
use super::queue::{Argument, Queue, set_arguments};
use super::step::{Result, call, create};

type Sizes = *const usize;
type Create = extern "system" fn(u32, *const Handle, *const u64, *mut i32) -> Handle;
type Record = extern "system" fn(
    buffer: Handle,
    queue: Handle,
    properties: *const u64,
    kernel: Handle,
    dimensions: u32,
    offset: Sizes,
    items: Sizes,
    group: Sizes,
    waits: u32,
    wait_list: *const u32,
    sync_point: *mut u32,
    mutable_handle: *mut Handle,
) -> i32;
type Enqueue = extern "system" fn(u32, *mut Handle, Handle, u32, *const Handle, *mut Handle) -> i32;
type FinalizeOrRelease = extern "system" fn(Handle) -> i32;

pub struct CommandBuffer<'a> {
    handle: Handle,
    queue: &'a Queue,
    enqueue: Enqueue,
    release: FinalizeOrRelease,
}

impl<'a> CommandBuffer<'a> {
    /// Records one launch. Its arguments must outlive the command buffer.
    pub fn of_launch(
        device: Device,
        queue: &'a Queue,
        kernel: &Kernel,
        arguments: &[Argument<'a>],
        items: usize,
    ) -> Result<CommandBuffer<'a>> {
        // SAFETY: those are their declarations.
        let (make, record, finalize, enqueue, release) = unsafe {
            (
                device.function::<Create>(c"clCreateCommandBufferKHR")?,
                device.function::<Record>(c"clCommandNDRangeKernelKHR")?,
                device.function::<FinalizeOrRelease>(c"clFinalizeCommandBufferKHR")?,
                device.function::<Enqueue>(c"clEnqueueCommandBufferKHR")?,
                device.function::<FinalizeOrRelease>(c"clReleaseCommandBufferKHR")?,
            )
        };
        let handle =
            create("clCreateCommandBufferKHR", |code| Some(make(1, &queue.0.get(), null(), code)))?;
        let buffer = CommandBuffer { handle, queue, enqueue, release };
        set_arguments(kernel, arguments)?;
        call("clCommandNDRangeKernelKHR", || {
            Some(record(
                handle,
                null_mut(),
                null(),
                kernel.0.get(),
                1,
                null(),
                &items,
                null(),
                0,
                null(),
                null_mut(),
                null_mut(),
            ))
        })?;
        call("clFinalizeCommandBufferKHR", || Some(finalize(handle)))?;
        Ok(buffer)
    }

    pub fn run(&self) -> Result<()> {
        call("clEnqueueCommandBufferKHR", || {
            Some((self.enqueue)(0, null_mut(), self.handle, 0, null(), null_mut()))
        })?;
        self.queue.finish()
    }
}

impl Drop for CommandBuffer<'_> {
    fn drop(&mut self) {
        _ = call("clReleaseCommandBufferKHR", || Some((self.release)(self.handle)));
    }
}
