//! Safe, typed OpenCL on opencl3. docs/architecture.md says where and why it goes below that crate.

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
