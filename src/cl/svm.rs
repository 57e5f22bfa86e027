//! Shared virtual memory.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};
use std::slice;

use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER};
use opencl3::types::CL_BLOCKING;

use super::context::Context;
use super::loader::Loader;
use super::queue::{Argument, Queue, SharedPointer};
use super::step::{Result, call, create};

/// That of OpenCL's widest type.
const ALIGNMENT: usize = 128;

pub struct SharedMemory<'a> {
    start: *mut c_void,
    words: usize,
    /// The context that has allocated it with these flags, unless the system has.
    owner: Option<(&'a Context, u64)>,
}

impl<'a> SharedMemory<'a> {
    pub fn new(context: &'a Context, flags: u64, words: usize) -> Result<SharedMemory<'a>> {
        let api = Loader::get()?.api;
        let start = create("clSVMAlloc", |_| api.clSVMAlloc(context.0.get(), flags, 4 * words, 0))?;
        Ok(SharedMemory { start, words, owner: Some((context, flags)) })
    }

    /// Plain memory of the host, which some devices can share as it is.
    pub fn of_system(words: usize) -> SharedMemory<'a> {
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc::alloc_zeroed(layout(words)) };
        if start.is_null() {
            alloc::handle_alloc_error(layout(words));
        }
        SharedMemory { start: start.cast(), words, owner: None }
    }

    pub fn argument(&self) -> Argument<'_> {
        Argument::Shared(SharedPointer(self.start, PhantomData))
    }

    /// Lends it to the host. Coarse-grained memory is mapped meanwhile.
    pub fn lend(&mut self, queue: &Queue, work: impl FnOnce(&mut [u32])) -> Result<()> {
        let (api, start, size) = (Loader::get()?.api, self.start, 4 * self.words);
        let is_coarse =
            self.owner.is_some_and(|(_, flags)| flags & CL_MEM_SVM_FINE_GRAIN_BUFFER == 0);
        if is_coarse {
            let (queue, flags) = (queue.0.get(), CL_MAP_READ | CL_MAP_WRITE);
            call("clEnqueueSVMMap", || {
                api.clEnqueueSVMMap(queue, CL_BLOCKING, flags, start, size, 0, null(), null_mut())
            })?;
        }
        // SAFETY: it has this many words, which C code has allocated or we have zeroed. No kernel
        // uses it, since a launch borrows it and is waited for.
        work(unsafe { slice::from_raw_parts_mut(start.cast(), self.words) });
        if is_coarse {
            call("clEnqueueSVMUnmap", || {
                api.clEnqueueSVMUnmap(queue.0.get(), start, 0, null(), null_mut())
            })?;
            queue.finish()?;
        }
        Ok(())
    }
}

fn layout(words: usize) -> Layout {
    Layout::from_size_align(4 * words.max(1), ALIGNMENT).expect("it is small")
}

impl Drop for SharedMemory<'_> {
    fn drop(&mut self) {
        match self.owner {
            Some((context, _)) => {
                let free = || Loader::get().ok()?.api.clSVMFree(context.0.get(), self.start);
                _ = call("clSVMFree", || free().map(|()| 0));
            }
            // SAFETY: it was allocated with this layout.
            None => unsafe { alloc::dealloc(self.start.cast(), layout(self.words)) },
        }
    }
}
