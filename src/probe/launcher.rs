//! Starting further workers in which the same numbers mean the same platforms and devices.

use std::sync::Arc;

use super::options::Timeouts;
use super::process::WorkerProcess;
use super::worker_env::WorkerEnv;
use crate::protocol::{AnyAnswer, AnyCall};
use crate::snapshot::Failure;

#[derive(Clone)]
pub struct Launcher {
    pub env: Arc<WorkerEnv>,
    pub timeouts: Timeouts,
    /// The lists of platforms and devices so far, which a new worker must repeat exactly.
    pub listings: Vec<(AnyCall, AnyAnswer)>,
}

impl Launcher {
    pub fn spawn(&self, quiet: bool) -> Result<WorkerProcess, Failure> {
        let spawned = WorkerProcess::spawn(&self.env, self.timeouts, quiet);
        let mut worker = spawned.map_err(|error| Failure::no_worker(error.to_string()))?;
        for (listing, answer) in &self.listings {
            if worker.call_any(listing.clone())? != *answer {
                return Err(Failure::no_worker("the platforms or devices changed".into()));
            }
        }
        Ok(worker)
    }
}
