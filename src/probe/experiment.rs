//! Experiments: some drivers in a quiet worker of their own, perhaps with other variables.

use std::io;
use std::sync::Arc;

use super::group::Group;
use super::options::Timeouts;
use super::supervisor::{Mode, Supervisor};
use super::survey::Probe;
use super::worker_env::{Observed, Output, Recorder, Variable, WorkerEnv};
use crate::snapshot::{Culprit, Fault, Icd, Origin, Plan, Snapshot};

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
        Experiment::run_and(icds, variables, plan, timeouts, |_, _| {})
    }

    /// The same, with further calls in the same worker if the drivers start.
    pub fn run_and(
        icds: Option<&[Icd]>,
        variables: Vec<Variable>,
        plan: &Plan,
        timeouts: Timeouts,
        further_calls: impl FnOnce(&mut Supervisor, &Snapshot),
    ) -> io::Result<Experiment> {
        let recorder = Recorder::default();
        let env = WorkerEnv::new(icds, variables, Output::Recorded(recorder.clone()))?;
        let supervisor = Supervisor::new(Arc::new(env), Mode::Experiment, timeouts)?;
        let snapshot = match Group::start(supervisor, 0, plan) {
            Ok(group) => {
                let mut probe = Probe::new(vec![group], plan, timeouts);
                probe.complete();
                probe.alone(0, |supervisor, snapshot| further_calls(supervisor, snapshot));
                probe.close()
            }
            Err(failure) => {
                let faults = vec![Fault { culprit: Culprit::Loader, failure }];
                Snapshot { faults, origin: Origin::live(), ..Snapshot::default() }
            }
        };
        Ok(Experiment { snapshot, observed: recorder.observed().clone() })
    }
}
