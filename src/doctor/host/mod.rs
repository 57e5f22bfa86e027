//! Reading the host: its GPUs, nodes, distribution, environment and files. No driver runs here.
//!
//! Start with `system.rs`, which gathers what the kernel and `/etc` show. It reads them through
//! `sys/root.rs`, so that tests can supply a made-up machine.

mod commands;
mod confinement;
mod distribution;
mod environment;
mod files;
mod gpu;
pub mod libraries;
mod limits;
mod node;
mod program;
mod system;

#[cfg(test)]
pub use distribution::Distribution;
pub use environment::{Change, Environment, Setting};
pub use files::Files;
pub use gpu::Gpu;
pub use limits::Limit;
pub use node::{Denial, Node};
pub use program::Program;
pub use system::System;
