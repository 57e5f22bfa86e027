//! Safe, typed OpenCL on opencl3. Only this folder calls the loader.
//!
//! Each function makes one or a few OpenCL calls, and gives a value or the `Failure` of a step. Start
//! with `step.rs`, which announces each call before it is made. `info.rs` asks for parameters without
//! trusting the reply, `owned.rs` releases objects, and each other file wraps one kind of object.
//! docs/architecture.md says where and why this goes below opencl3.

mod context;
mod info;
mod loader;
mod owned;
mod platform;
mod program;
mod queue;
mod step;

pub use context::Context;
pub use loader::{Library, Loader};
pub use platform::{Device, Platform};
pub use program::{Kernel, Program};
pub use queue::{Argument, Blocking, Buffer, Queue, WorkSize};
pub use step::{announce, on_announcement};
