//! The tests that a check makes of one device, in one job.

use std::sync::Arc;

use super::build::Build;
use super::features::{Runner, Tester, Work};
use super::memory::MemoryTest;
use super::results::Results;
use super::user_file::UserFile;
use crate::probe::Supervisor;
use crate::protocol::{Limits, RunTestKernel};
use crate::snapshot::{DeviceId, Skip};

pub struct Tests {
    pub device: DeviceId,
    pub limits: Limits,
    pub kernel: Option<RunTestKernel>,
    pub files: Arc<[UserFile]>,
    pub has_spirv: bool,
    pub has_compiler: bool,
    pub features: Work,
    /// Whether those are all that it claims, and so start with the simplest kernel.
    pub has_all_features: bool,
    pub memory: Option<MemoryTest>,
}

impl Tests {
    pub fn run(self, supervisor: &mut Supervisor) -> Results {
        let Tests { device, limits, .. } = self;
        let run = self.kernel.map(|call| supervisor.ask(call));
        let run_failure = run.as_ref().and_then(|run| run.as_ref().err());

        let mut builds = Vec::new();
        for file in self.files.iter() {
            builds.push(Build::run(supervisor, device, file, self.has_spirv));
        }

        let mut runner = Runner::new(Tester::new(supervisor, device, limits), self.features);
        if !self.has_compiler {
            runner.stop("the device has no compiler");
        } else if run_failure.is_some_and(|failure| failure.is_deadline()) {
            runner.stop(&Skip::Deadline.to_string());
        } else if run_failure.is_some_and(|failure| failure.is_hang() || !self.has_all_features) {
            runner.stop("the test kernel fails");
        }
        let features = runner.run();
        // The device may take only one context, which the memory test or another driver needs next.
        if !builds.is_empty() || !features.is_empty() {
            supervisor.release(device);
        }

        // After a failed kernel, the memory test would only cost another wait.
        let memory = self.memory.filter(|_| run_failure.is_none());
        let memory = memory.map(|test| test.run(supervisor, device, limits));
        Results { run, builds, features, has_all_features: self.has_all_features, memory }
    }
}
