//! Command queues, and the buffers that commands work on.

use std::ptr::{null, null_mut};

use cl3::types::CL_BLOCKING;
use cl3::{command_queue, memory};

use super::context::{Context, Owned};
use super::fetch::status;
use super::loader::Loader;
use super::program::Kernel;
use super::session::Handle;
use crate::snapshot::Failure;

pub struct Buffer {
    pub owned: Owned,
}

impl Buffer {
    pub fn new(context: &Context, bytes: usize) -> Result<Self, Failure> {
        // SAFETY: the context is alive, and no host memory is named.
        let create = || unsafe {
            memory::create_buffer(context.0.handle, memory::CL_MEM_READ_WRITE, bytes, null_mut())
        };
        Ok(Buffer { owned: context.0.create("buffer", memory::release_mem_object, create)? })
    }
}

pub struct Queue(Owned);

impl Queue {
    pub fn new(context: &Context, device: Handle) -> Result<Self, Failure> {
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        // SAFETY: the context was made for this device.
        let create = || unsafe { command_queue::create_command_queue(context.0.handle, device, 0) };
        Ok(Queue(context.0.create("queue", command_queue::release_command_queue, create)?))
    }

    pub fn write(&self, buffer: &Buffer, words: &[u32]) -> Result<(), Failure> {
        let (api, queue, buffer) = (Loader::get()?.api, self.0.handle, buffer.owned.handle);
        let (size, from) = (size_of_val(words), words.as_ptr().cast());
        self.0.attempt("write buffer", || {
            status(api.clEnqueueWriteBuffer(
                queue,
                buffer,
                CL_BLOCKING,
                0,
                size,
                from,
                0,
                null(),
                null_mut(),
            ))
        })
    }

    pub fn read(&self, buffer: &Buffer, words: &mut [u32]) -> Result<(), Failure> {
        let (api, queue, buffer) = (Loader::get()?.api, self.0.handle, buffer.owned.handle);
        let (size, to) = (size_of_val(words), words.as_mut_ptr().cast());
        self.0.attempt("read buffer", || {
            status(api.clEnqueueReadBuffer(
                queue,
                buffer,
                CL_BLOCKING,
                0,
                size,
                to,
                0,
                null(),
                null_mut(),
            ))
        })
    }

    /// Runs the kernel on this many work items, in groups of the driver's choice, and waits.
    pub fn run(&self, kernel: &Kernel, items: usize) -> Result<(), Failure> {
        let (api, queue, kernel) = (Loader::get()?.api, self.0.handle, kernel.owned.handle);
        self.0.attempt("run kernel", || {
            status(api.clEnqueueNDRangeKernel(
                queue,
                kernel,
                1,
                null(),
                &items,
                null(),
                0,
                null(),
                null_mut(),
            ))?;
            command_queue::finish(queue)
        })
    }
}
