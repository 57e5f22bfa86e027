//! Other kinds of memory object, and commands from one buffer to another.

use std::ptr::{null, null_mut};

use opencl3::memory::{self, CL_BUFFER_CREATE_TYPE_REGION, ClMem};

use super::context::Context;
use super::loader::Loader;
use super::queue::{Buffer, Queue};
use super::step::{Result, call, create};

impl Buffer {
    /// The words from `start` on, which must be aligned as the device wants.
    pub fn part(&self, start: usize, words: usize) -> Result<Buffer> {
        let (api, region) = (Loader::get()?.api, [4 * start, 4 * words]);
        let part = create("clCreateSubBuffer", |code| {
            let kind = CL_BUFFER_CREATE_TYPE_REGION;
            api.clCreateSubBuffer(self.0.get(), 0, kind, region.as_ptr().cast(), code)
        })?;
        Ok(Buffer::adopt(memory::Buffer::new(part)))
    }

    /// A pipe with room for this many words. It can only be a kernel's argument.
    pub fn pipe(context: &Context, words: u32) -> Result<Buffer> {
        let api = Loader::get()?.api;
        let make = |code| api.clCreatePipe(context.0.get(), 0, 4, words, null(), code);
        Ok(Buffer::adopt(memory::Buffer::new(create("clCreatePipe", make)?)))
    }
}

impl Queue {
    pub fn copy(&self, from: &Buffer, to: &Buffer, words: usize) -> Result<()> {
        let (api, from, to) = (Loader::get()?.api, from.0.get(), to.0.get());
        call("clEnqueueCopyBuffer", || {
            api.clEnqueueCopyBuffer(self.0.get(), from, to, 0, 0, 4 * words, 0, null(), null_mut())
        })?;
        self.finish()
    }

    /// Copies the first `width` words of each row, where a row has `pitch` words.
    pub fn copy_rows(
        &self,
        from: &Buffer,
        to: &Buffer,
        [width, pitch, rows]: [usize; 3],
    ) -> Result<()> {
        let (api, origin, region) = (Loader::get()?.api, [0; 3], [4 * width, rows, 1]);
        call("clEnqueueCopyBufferRect", || {
            api.clEnqueueCopyBufferRect(
                self.0.get(),
                from.0.get(),
                to.0.get(),
                origin.as_ptr(),
                origin.as_ptr(),
                region.as_ptr(),
                4 * pitch,
                0,
                4 * pitch,
                0,
                0,
                null(),
                null_mut(),
            )
        })?;
        self.finish()
    }

    pub fn fill(&self, buffer: &Buffer, word: u32, words: usize) -> Result<()> {
        let (api, queue, buffer) = (Loader::get()?.api, self.0.get(), buffer.0.get());
        let pattern = (&raw const word).cast();
        call("clEnqueueFillBuffer", || {
            api.clEnqueueFillBuffer(queue, buffer, pattern, 4, 0, 4 * words, 0, null(), null_mut())
        })?;
        self.finish()
    }
}
