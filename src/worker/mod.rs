//! The child process, in which the drivers run.
//!
//! Calls come in on stdin, and are made one at a time. Each step and each result goes out on stdout
//! at once, so that the parent knows what was running if this process dies. Start with
//! `session.rs`, which carries out a call. `decode.rs` turns a driver's bytes into a value, and the
//! other files are the tests and measurements that run on a device.

mod ask;
mod build;
mod compile;
mod decode;
mod features;
mod memory;
mod peak;
mod replies;
mod serve;
mod session;
mod test_kernel;

pub use serve::{ARGUMENT, CHILDRENS_PRELOAD, prepare_loader, serve};
pub use session::Session;
