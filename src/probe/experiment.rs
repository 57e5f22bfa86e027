//! Experiments: some drivers in a quiet worker of their own, perhaps with other variables.

use std::io;

use super::drivers::Probe;
use super::options::Timeouts;
use super::supervisor::Supervisor;
use super::worker_env::{Observed, Recorder, Variable, WorkerEnv};
use crate::snapshot::{Culprit, Fault, Icd, Plan, Snapshot};

#[derive(Default)]
pub struct Experiment {
    pub snapshot: Snapshot,
    pub observed: Observed,
}

impl Experiment {
    /// Without `icds`, the loader finds the drivers itself. The first fault ends the experiment.
    pub fn run(
        icds: Option<&[Icd]>,
        variables: Vec<Variable>,
        plan: &Plan,
        timeouts: Timeouts,
    ) -> io::Result<Experiment> {
        Ok(Experiment::run_and(icds, variables, plan, timeouts, |_| ())?.0)
    }

    /// The same, with further calls before the worker ends.
    pub fn run_and<T>(
        icds: Option<&[Icd]>,
        variables: Vec<Variable>,
        plan: &Plan,
        timeouts: Timeouts,
        follow_up: impl FnOnce(&mut Probe) -> T,
    ) -> io::Result<(Experiment, T)> {
        let (mut probe, recorder) = (Probe::default(), Recorder::default());
        let mut env = WorkerEnv::new(icds, variables)?;
        env.recorder = Some(recorder.clone());
        if let Err(failure) = probe.add(Supervisor::isolated(env, timeouts)?) {
            probe.snapshot.faults.push(Fault { culprit: Culprit::Loader, failure });
        }
        let mut probe = probe.list_devices(plan).ask_plan(plan);
        let (result, snapshot) = (follow_up(&mut probe), probe.finish());
        Ok((Experiment { snapshot, observed: recorder.observed().clone() }, result))
    }
}
