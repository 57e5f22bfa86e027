//! The parent's side: asks the drivers what is in a plan, and outlives them.
//!
//! A command passes a `Plan` to [`gather`] and gets a `Snapshot`. If it also runs kernels, it calls
//! [`run`], which hands it each device as soon as that has answered.
//!
//! There is one way to recover, which docs/contributing/methods.md states. A worker makes one call at a
//! time, and a call that fails is not tried again. So a crash or hang is the fault of the call that was
//! running, and a new worker goes on with the next. A slow call keeps all its time, and what waits
//! behind it goes on in other workers. Read the files in this order:
//!
//! - `supervisor.rs` makes calls in one worker, and replaces it when it is lost. `fault_log.rs`
//!   remembers whose faults those were, and says when to give up on a device.
//! - `pool.rs` lets jobs take turns in a worker, and starts more workers when one job is slow.
//!   `queue.rs` says which jobs may run at once.
//! - `survey.rs` makes the jobs: those of each platform and each device. `queries.rs` says what
//!   they ask.
//! - `command.rs` applies the same rule to starting the drivers: all together, or else each alone.
//!   `starts.rs` keeps track of those starts, and `alone.rs` makes one.
//!
//! These see the world only through the traits of `worker.rs` and `host.rs`, so `tests/` drives them
//! without a process. `process.rs` is the real worker. `experiment.rs` and `library.rs` serve `doctor`.

mod alone;
mod command;
mod experiment;
mod fault_log;
mod group;
mod host;
mod library;
mod limits;
mod null_platform;
mod options;
mod pool;
mod process;
mod queries;
mod queue;
mod registrations;
mod replies;
mod starts;
mod supervisor;
mod survey;
#[cfg(test)]
mod tests;
mod worker;
mod worker_env;

pub use command::{gather, run};
pub use experiment::Experiment;
pub use library::{Library, LoaderInfo};
pub use limits::{LIMIT_PARAMS, limits};
pub use options::{Options, Timeouts};
pub use registrations::{Entry, Registrations, SYSTEM_FOLDER};
pub use supervisor::Supervisor;
pub use survey::Probe;
pub use worker_env::{NO_KERNEL_CACHES, Observed, Variable};
