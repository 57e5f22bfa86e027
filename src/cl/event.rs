//! Events, and launches that wait for one.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use opencl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END,
    CL_PROFILING_COMMAND_START,
};

use super::context::Context;
use super::loader::Loader;
use super::program::Kernel;
use super::queue::{Argument, Queue, set_arguments};
use super::step::{Result, call, create};

pub struct Event(*mut c_void);

impl Event {
    /// One that the host completes.
    pub fn user(context: &Context) -> Result<Event> {
        let api = Loader::get()?.api;
        create("clCreateUserEvent", |code| api.clCreateUserEvent(context.0.get(), code)).map(Event)
    }

    pub fn complete(&self) -> Result<()> {
        let api = Loader::get()?.api;
        call("clSetUserEventStatus", || api.clSetUserEventStatus(self.0, CL_COMPLETE))
    }

    pub fn is_complete(&self) -> Result<bool> {
        let (api, mut status) = (Loader::get()?.api, -1);
        let to = (&raw mut status).cast();
        call("clGetEventInfo", || {
            api.clGetEventInfo(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, to, null_mut())
        })?;
        Ok(status == CL_COMPLETE)
    }

    pub fn wait(&self) -> Result<()> {
        let api = Loader::get()?.api;
        call("clWaitForEvents", || api.clWaitForEvents(1, &self.0))
    }

    /// When its command started and ended, in the device's nanoseconds.
    pub fn times(&self) -> Result<[u64; 2]> {
        let (api, mut times) = (Loader::get()?.api, [u64::MAX, 0]);
        for (id, time) in
            [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END].iter().zip(&mut times)
        {
            let to = std::ptr::from_mut(time).cast();
            call("clGetEventProfilingInfo", || {
                api.clGetEventProfilingInfo(self.0, *id, 8, to, null_mut())
            })?;
        }
        Ok(times)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        _ = call("clReleaseEvent", || Loader::get().ok()?.api.clReleaseEvent(self.0));
    }
}

impl Queue {
    /// Enqueues a launch, and does not wait for it. OpenCL keeps its buffers alive until it ends.
    pub fn start(
        &self,
        kernel: &Kernel,
        arguments: &[Argument],
        items: usize,
        after: Option<&Event>,
    ) -> Result<Event> {
        set_arguments(kernel, arguments)?;
        let (api, queue, kernel) = (Loader::get()?.api, self.0.get(), kernel.0.get());
        let (count, list) = after.map_or((0, null()), |event| (1, &raw const event.0));
        let mut event = null_mut();
        call("clEnqueueNDRangeKernel", || {
            let event = &raw mut event;
            api.clEnqueueNDRangeKernel(queue, kernel, 1, null(), &items, null(), count, list, event)
        })?;
        Ok(Event(event))
    }
}
