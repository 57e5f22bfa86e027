//! Command queues, and the buffers that commands work on. Each command is waited for, and gives
//! the seconds that it took.

use std::ffi::c_void;
use std::ptr::{self, null, null_mut};
use std::time::Instant;

use cl3::error_codes::CL_MAP_FAILURE;
use cl3::types::CL_BLOCKING;
use cl3::{OpenClRuntime, command_queue, memory};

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

/// The seconds of each stage of a copy through a mapping.
pub struct Mapped {
    pub map: f64,
    pub copy: f64,
    pub unmap: f64,
}

pub struct Queue {
    owned: Owned,
    api: &'static OpenClRuntime,
}

impl Queue {
    pub fn new(context: &Context, device: Handle) -> Result<Self, Failure> {
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        // SAFETY: the context was made for this device.
        let create = || unsafe { command_queue::create_command_queue(context.0.handle, device, 0) };
        let owned = context.0.create("queue", command_queue::release_command_queue, create)?;
        Ok(Queue { owned, api: Loader::get()?.api })
    }

    /// Writes from the word at `start` on.
    #[rustfmt::skip]
    pub fn write(&self, buffer: &Buffer, start: usize, words: &[u32], blocking: bool) -> Result<f64, Failure> {
        let (to, size, from) = (buffer.owned.handle, size_of_val(words), words.as_ptr().cast());
        self.time("write buffer", |queue| {
            status(self.api.clEnqueueWriteBuffer(queue, to, blocking.into(), 4 * start, size, from, 0, null(), null_mut()))
        })
    }

    #[rustfmt::skip]
    pub fn read(&self, buffer: &Buffer, words: &mut [u32], blocking: bool) -> Result<f64, Failure> {
        let (from, size, to) = (buffer.owned.handle, size_of_val(words), words.as_mut_ptr().cast());
        self.time("read buffer", |queue| {
            status(self.api.clEnqueueReadBuffer(queue, from, blocking.into(), 0, size, to, 0, null(), null_mut()))
        })
    }

    pub fn write_mapped(&self, buffer: &Buffer, words: &[u32]) -> Result<Mapped, Failure> {
        let (size, from) = (size_of_val(words), words.as_ptr().cast());
        // SAFETY: the mapping is the driver's own memory, has `size` bytes and may be written.
        self.mapped(buffer, memory::CL_MAP_WRITE, size, |to| unsafe {
            ptr::copy_nonoverlapping::<u8>(from, to, size);
        })
    }

    pub fn read_mapped(&self, buffer: &Buffer, words: &mut [u32]) -> Result<Mapped, Failure> {
        let (size, to) = (size_of_val(words), words.as_mut_ptr().cast());
        // SAFETY: the mapping is the driver's own memory, and has `size` bytes.
        self.mapped(buffer, memory::CL_MAP_READ, size, |from| unsafe {
            ptr::copy_nonoverlapping::<u8>(from, to, size);
        })
    }

    /// Launches the kernel `repeats` times, back to back. Without `group`, the driver chooses.
    pub fn run(
        &self,
        kernel: &Kernel,
        items: usize,
        group: Option<usize>,
        repeats: u64,
    ) -> Result<f64, Failure> {
        self.time("run kernel", |_| {
            (0..repeats).try_for_each(|_| self.launch(kernel, items, group))
        })
    }

    /// Launches one work item `repeats` times, waiting for each.
    pub fn run_in_turn(&self, kernel: &Kernel, repeats: u64) -> Result<f64, Failure> {
        self.time("run kernel", |queue| {
            (0..repeats).try_for_each(|_| {
                self.launch(kernel, 1, Some(1)).and_then(|()| command_queue::finish(queue))
            })
        })
    }

    #[rustfmt::skip]
    fn launch(&self, kernel: &Kernel, items: usize, group: Option<usize>) -> Result<(), i32> {
        let (queue, kernel) = (self.owned.handle, kernel.owned.handle);
        let group = group.as_ref().map_or(null(), ptr::from_ref);
        status(self.api.clEnqueueNDRangeKernel(queue, kernel, 1, null(), &items, group, 0, null(), null_mut()))
    }

    #[rustfmt::skip]
    fn mapped(&self, buffer: &Buffer, flags: u64, size: usize, copy: impl FnOnce(*mut u8)) -> Result<Mapped, Failure> {
        let (buffer, mut at) = (buffer.owned.handle, null_mut::<c_void>());
        let map = self.time("map buffer", |queue| {
            let mut code = 0;
            let mapped = self.api.clEnqueueMapBuffer(queue, buffer, CL_BLOCKING, flags, 0, size, 0, null(), null_mut(), &raw mut code);
            status(mapped.map(|_| code))?;
            at = mapped.filter(|at| !at.is_null()).ok_or(CL_MAP_FAILURE)?;
            Ok(())
        })?;
        let copy = self.time("copy through a mapping", |_| {
            copy(at.cast());
            Ok(())
        })?;
        let unmap = self.time("unmap buffer", |queue| {
            status(self.api.clEnqueueUnmapMemObject(queue, buffer, at, 0, null(), null_mut()))
        })?;
        Ok(Mapped { map, copy, unmap })
    }

    fn time(
        &self,
        action: &str,
        enqueue: impl FnOnce(Handle) -> Result<(), i32>,
    ) -> Result<f64, Failure> {
        let queue = self.owned.handle;
        self.owned.attempt(action, || {
            let start = Instant::now();
            // Even after an error, nothing may be left that still uses the host's memory.
            enqueue(queue).and(command_queue::finish(queue))?;
            Ok(start.elapsed().as_secs_f64().max(1e-9))
        })
    }
}
