//! Command queues, and the buffers that commands work on. Each command is waited for, and gives
//! the seconds that it took. None makes an event, which would add to that time.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{self, null, null_mut};
use std::slice;
use std::time::Instant;

use cl3::OpenClRuntime;
use cl3::command_queue::create_command_queue;
use opencl3::command_queue::CommandQueue;
use opencl3::error_codes::CL_MAP_FAILURE;
use opencl3::memory::{
    self, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, ClMem,
};
use opencl3::types::CL_BLOCKING;

use super::context::Context;
use super::loader::Loader;
use super::owned::Owned;
use super::platform::Device;
use super::program::Kernel;
use super::sampler::Sampler;
use super::step::{Result, attempt, call, create, status};
use crate::snapshot::Step;

pub type Buffer = Owned<memory::Buffer<u32>>;
pub type Queue = Owned<CommandQueue>;

/// Arguments are given with each launch, so that no buffer can be released before it.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Buffer(&'a Buffer),
    Word(u32),
    Sampler(&'a Sampler),
    /// The start of shared virtual memory.
    Shared(SharedPointer<'a>),
}

#[derive(Clone, Copy)]
pub struct SharedPointer<'a>(pub(super) *const c_void, pub(super) PhantomData<&'a ()>);

/// Whether the driver is asked to finish a copy before it returns. We wait for it either way.
#[derive(Clone, Copy)]
pub enum Blocking {
    No = 0,
    Yes = 1,
}

/// The work items of a launch.
#[derive(Clone, Copy)]
pub struct WorkSize {
    pub items: usize,
    /// How many make a work group. Without it, the driver chooses.
    pub group: Option<usize>,
}

/// The seconds of each stage of a copy through a mapping.
pub struct Mapped {
    pub map: f64,
    pub copy: f64,
    pub unmap: f64,
}

impl Buffer {
    pub fn new(context: &Context, words: usize) -> Result<Buffer> {
        Buffer::with_flags(context, CL_MEM_READ_WRITE, words)
    }

    fn with_flags(context: &Context, flags: u64, words: usize) -> Result<Buffer> {
        // SAFETY: no host memory is named.
        Owned::create(|| unsafe { memory::Buffer::create(&context.0, flags, words, null_mut()) })
    }
}

impl Queue {
    pub fn new(context: &Context, device: Device) -> Result<Queue> {
        Queue::with_flags(context, device, 0)
    }

    pub fn with_flags(context: &Context, device: Device, flags: u64) -> Result<Queue> {
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        // SAFETY: both handles are alive, and the driver refuses a device of another context.
        let create = || unsafe { create_command_queue(context.0.get(), device.inner.id(), flags) };
        Owned::create(|| Ok(CommandQueue::new(create()?, 1)))
    }

    /// With one property, through OpenCL 2.0's function.
    pub fn with_property(
        context: &Context,
        device: Device,
        name: u64,
        value: u64,
    ) -> Result<Queue> {
        let (api, list) = (Loader::get()?.api, [name, value, 0]);
        let queue = create("clCreateCommandQueueWithProperties", |code| {
            let (context, device) = (context.0.get(), device.inner.id());
            api.clCreateCommandQueueWithProperties(context, device, list.as_ptr(), code)
        })?;
        Ok(Owned::adopt(CommandQueue::new(queue, 1)))
    }

    pub fn finish(&self) -> Result<()> {
        let api = Loader::get()?.api;
        call("clFinish", || api.clFinish(self.0.get()))
    }

    /// Writes from the word at `start` on.
    pub fn write_at(
        &self,
        buffer: &Buffer,
        start: usize,
        words: &[u32],
        blocking: Blocking,
    ) -> Result<f64> {
        self.time(Step::WriteBuffer, |api| {
            status(api.clEnqueueWriteBuffer(
                self.0.get(),
                buffer.0.get(),
                blocking as u32,
                4 * start,
                size_of_val(words),
                words.as_ptr().cast(),
                0,
                null(),
                null_mut(),
            ))
        })
    }

    pub fn write(&self, buffer: &Buffer, words: &[u32]) -> Result<f64> {
        self.write_at(buffer, 0, words, Blocking::Yes)
    }

    /// Reads from the word at `start` on.
    pub fn read_at(
        &self,
        buffer: &Buffer,
        start: usize,
        words: &mut [u32],
        blocking: Blocking,
    ) -> Result<f64> {
        self.time(Step::ReadBuffer, |api| {
            status(api.clEnqueueReadBuffer(
                self.0.get(),
                buffer.0.get(),
                blocking as u32,
                4 * start,
                size_of_val(words),
                words.as_mut_ptr().cast(),
                0,
                null(),
                null_mut(),
            ))
        })
    }

    pub fn read(&self, buffer: &Buffer, words: &mut [u32]) -> Result<f64> {
        self.read_at(buffer, 0, words, Blocking::Yes)
    }

    pub fn write_mapped(&self, buffer: &Buffer, words: &[u32]) -> Result<Mapped> {
        let (size, from) = (size_of_val(words), words.as_ptr().cast());
        // SAFETY: the mapping is the driver's own memory, has `size` bytes and may be written.
        let copy = |to| unsafe { ptr::copy_nonoverlapping(from, to, size) };
        self.mapped(buffer, CL_MAP_WRITE, size, copy)
    }

    pub fn read_mapped(&self, buffer: &Buffer, words: &mut [u32]) -> Result<Mapped> {
        let (size, to) = (size_of_val(words), words.as_mut_ptr().cast());
        // SAFETY: the mapping is the driver's own memory, and has `size` bytes.
        let copy = |from: *mut u8| unsafe { ptr::copy_nonoverlapping(from, to, size) };
        self.mapped(buffer, CL_MAP_READ, size, copy)
    }

    /// Lends host memory that the driver has pinned, so that copies need no staging.
    pub fn with_pinned<T>(
        &self,
        context: &Context,
        words: usize,
        work: impl FnOnce(&mut [u32]) -> T,
    ) -> Result<T> {
        let buffer = Buffer::with_flags(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, words)?;
        let (at, _) = self.map(&buffer, CL_MAP_READ | CL_MAP_WRITE, 4 * words)?;
        // SAFETY: the mapping has this many words, is aligned for any type, and is ours until the
        // unmap. It is initialized before it is lent.
        let result = work(unsafe {
            at.write_bytes(0, 4 * words);
            slice::from_raw_parts_mut(at.cast(), words)
        });
        self.unmap(&buffer, at).map(|_| result)
    }

    /// Launches the kernel `repeats` times, back to back.
    pub fn run(
        &self,
        kernel: &Kernel,
        arguments: &[Argument],
        size: WorkSize,
        repeats: u64,
    ) -> Result<f64> {
        set_arguments(kernel, arguments)?;
        self.time(Step::RunKernel, |api| {
            for _ in 0..repeats {
                self.launch(api, kernel, size)?;
            }
            Ok(())
        })
    }

    /// Launches one work item `repeats` times, waiting for each.
    pub fn run_singly(&self, kernel: &Kernel, arguments: &[Argument], repeats: u64) -> Result<f64> {
        set_arguments(kernel, arguments)?;
        self.time(Step::RunKernel, |api| {
            for _ in 0..repeats {
                self.launch(api, kernel, WorkSize { items: 1, group: Some(1) })?;
                self.0.finish()?;
            }
            Ok(())
        })
    }

    fn launch(&self, api: &OpenClRuntime, kernel: &Kernel, size: WorkSize) -> opencl3::Result<()> {
        let group = size.group.as_ref().map_or(null(), ptr::from_ref);
        status(api.clEnqueueNDRangeKernel(
            self.0.get(),
            kernel.0.get(),
            1,
            null(),
            &size.items,
            group,
            0,
            null(),
            null_mut(),
        ))
    }

    fn mapped(
        &self,
        buffer: &Buffer,
        flags: u64,
        size: usize,
        copy: impl FnOnce(*mut u8),
    ) -> Result<Mapped> {
        let (at, map) = self.map(buffer, flags, size)?;
        let copy = self.time(Step::CopyThroughMapping, |_| {
            copy(at);
            Ok(())
        })?;
        Ok(Mapped { map, copy, unmap: self.unmap(buffer, at)? })
    }

    fn map(&self, buffer: &Buffer, flags: u64, size: usize) -> Result<(*mut u8, f64)> {
        let (queue, buffer, mut at) = (self.0.get(), buffer.0.get(), null_mut());
        let seconds = self.time(Step::MapBuffer, |api| {
            let mut code = 0;
            let mapped = api.clEnqueueMapBuffer(
                queue,
                buffer,
                CL_BLOCKING,
                flags,
                0,
                size,
                0,
                null(),
                null_mut(),
                &raw mut code,
            );
            status(mapped.map(|_| code))?;
            at = mapped.filter(|at| !at.is_null()).ok_or(CL_MAP_FAILURE)?;
            Ok(())
        })?;
        Ok((at.cast(), seconds))
    }

    fn unmap(&self, buffer: &Buffer, at: *mut u8) -> Result<f64> {
        self.time(Step::UnmapBuffer, |api| {
            status(api.clEnqueueUnmapMemObject(
                self.0.get(),
                buffer.0.get(),
                at.cast(),
                0,
                null(),
                null_mut(),
            ))
        })
    }

    fn time(
        &self,
        step: Step,
        enqueue: impl FnOnce(&OpenClRuntime) -> opencl3::Result<()>,
    ) -> Result<f64> {
        let api = Loader::get()?.api;
        attempt(step, || {
            let start = Instant::now();
            // It is finished after an error too, so that nothing goes on using the host's memory.
            enqueue(api).and(self.0.finish())?;
            Ok(start.elapsed().as_secs_f64().max(1e-9))
        })
    }
}

pub(super) fn set_arguments(kernel: &Kernel, arguments: &[Argument]) -> Result<()> {
    for (index, argument) in (0..).zip(arguments) {
        // SAFETY: the driver copies the value, and an object is borrowed until the launch has ended.
        attempt(Step::SetKernelArgument, || unsafe {
            match argument {
                Argument::Buffer(buffer) => kernel.0.set_arg(index, &buffer.0.get()),
                Argument::Word(word) => kernel.0.set_arg(index, word),
                Argument::Sampler(sampler) => kernel.0.set_arg(index, &sampler.0),
                Argument::Shared(pointer) => kernel.0.set_arg_svm_pointer(index, pointer.0),
            }
        })?;
    }
    Ok(())
}
