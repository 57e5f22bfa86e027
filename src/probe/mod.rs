//! The parent's side: turns a plan into calls, supervises the worker, and recovers from drivers.

mod batch;
mod contexts;
mod drivers;
mod experiment;
mod fault_log;
mod lanes;
mod launcher;
mod library;
mod limits;
mod null_platform;
mod options;
mod own_worker;
mod partition;
mod process;
mod queries;
mod registrations;
mod start;
mod supervisor;
mod worker_env;

pub use drivers::Probe;
pub use experiment::Experiment;
pub use library::{Library, LoaderInfo};
pub use limits::{LIMIT_PARAMS, limits};
pub use options::{Options, Timeouts};
pub use own_worker::OwnWorker;
pub use registrations::{Entry, Registrations, SYSTEM_FOLDER};
pub use start::gather;
pub use worker_env::{NO_KERNEL_CACHES, Variable};
