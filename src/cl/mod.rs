//! Safe, typed OpenCL on opencl3. Only this folder calls the loader.
//!
//! Each function makes one or a few OpenCL calls, and gives a value or the `Failure` of a step. Start
//! with `step.rs`, which announces each call before it is made. `info.rs` asks for parameters without
//! trusting the reply, `owned.rs` releases objects, and each other file wraps one kind of object.
//! docs/contributing/architecture.md says where and why this goes below opencl3.

mod buffer;
mod command_buffer;
mod context;
mod event;
mod extension;
mod image;
mod info;
mod loader;
mod owned;
mod platform;
mod program;
mod queue;
mod sampler;
mod semaphore;
mod step;
mod svm;

pub use command_buffer::CommandBuffer;
pub use context::Context;
pub use event::Event;
pub use image::{Image, ImageLayout};
pub use loader::{Library, Loader};
pub use platform::{Device, Platform};
pub use program::{Kernel, Program};
pub use queue::{Argument, Blocking, Buffer, Queue, WorkSize};
pub use sampler::Sampler;
pub use semaphore::Semaphore;
pub use step::{announce, on_announcement};
pub use svm::SharedMemory;
