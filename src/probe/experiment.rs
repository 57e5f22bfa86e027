//! Some drivers in a quiet worker of their own, perhaps with other variables.

use std::sync::Arc;
use std::{io, mem};

use super::group::Group;
use super::options::Timeouts;
use super::supervisor::{Mode, Supervisor};
use super::survey::Probe;
use super::worker_env::{Observed, Output, Recorder, Variable, WorkerEnv};
use crate::protocol::Call;
use crate::snapshot::{DeviceId, Failure, Icd, Origin, Plan, Snapshot};

/// It has one process, as a program has. After its first fault, every call is skipped.
pub struct Experiment {
    supervisor: Supervisor,
    recorder: Recorder,
}

impl Experiment {
    /// Starts the worker, but no driver yet. Without `icds`, the loader finds the drivers itself.
    pub fn start(
        icds: Option<&[Icd]>,
        variables: Vec<Variable>,
        timeouts: Timeouts,
    ) -> io::Result<Experiment> {
        let recorder = Recorder::default();
        let env = WorkerEnv::new(icds, variables, Output::Recorded(recorder.clone()))?;
        let supervisor = Supervisor::new(Arc::new(env), Mode::Experiment, timeouts)?;
        Ok(Experiment { supervisor, recorder })
    }

    /// Lists the platforms and devices, and asks what is in the plan.
    pub fn survey(&mut self, plan: &Plan) -> Snapshot {
        let timeouts = self.supervisor.timeouts;
        let without_worker = self.supervisor.another();
        let supervisor = mem::replace(&mut self.supervisor, without_worker);
        let Ok(group) = Group::start(supervisor, 0, plan) else {
            let faults = self.supervisor.log().faults();
            return Snapshot { faults, origin: Origin::live(), ..Snapshot::default() };
        };
        let mut probe = Probe::new(vec![group], plan, timeouts);
        probe.complete();
        self.supervisor = probe.lend(DeviceId::online(0, 0));
        probe.close()
    }

    pub fn ask<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        self.supervisor.ask(call)
    }

    /// Has the worker exit as programs do.
    pub fn end(mut self, timeouts: Timeouts) -> Observed {
        self.supervisor.timeouts = timeouts;
        self.supervisor.quit();
        self.supervisor.end_worker();
        let faults = self.supervisor.log().faults();
        Observed { faults, ..self.recorder.observed().clone() }
    }
}
