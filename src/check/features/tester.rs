//! Putting tests to a device through one worker, or through several side by side.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use indicatif::ProgressBar;
use itertools::Itertools;

use super::problem::Problem;
use super::work::{Assignment, cases_of};
use crate::features::{Case, Operands, Program};
use crate::probe::Supervisor;
use crate::protocol::feature::Built;
use crate::protocol::{Call, Limits, RunCases};
use crate::snapshot::{DeviceId, Failure};
use crate::sys::threads::{in_parallel, lock};

/// Each has a compiler in its memory.
const MAX_WORKERS: usize = 4;
/// To start a compiler takes as long as a batch does.
const MIN_BATCHES_A_WORKER: usize = 4;

/// What is wrong with each case's results, unless the kernel as a whole has failed.
pub type Launched = Result<Vec<Option<String>>, Problem>;

pub struct Tester<'a> {
    supervisor: &'a mut Supervisor,
    pub device: DeviceId,
    pub limits: Limits,
    /// Of the operands. It is new in each run.
    seed: u64,
}

impl Tester<'_> {
    pub fn new(supervisor: &mut Supervisor, device: DeviceId, limits: Limits) -> Tester<'_> {
        Tester { supervisor, device, limits, seed: fastrand::u64(..) }
    }

    /// Nearly all the time goes into compiling, on one core. So a CPU, which has no memory or context
    /// to run short of, gets a worker for each of its cores.
    pub fn helpers(&self, batches: usize) -> Vec<Supervisor> {
        let cores = if self.limits.is_cpu {
            thread::available_parallelism().map_or(1, NonZero::get)
        } else {
            1
        };
        let workers = cores.min(MAX_WORKERS).min(batches / MIN_BATCHES_A_WORKER);
        (1..workers).filter_map(|_| self.supervisor.helper()).collect()
    }

    pub fn ask<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        // Each fault has its own row, so their number is no reason to give up on the device.
        self.supervisor.reset_fault_count(self.device);
        let answer = self.supervisor.ask(call);
        // An error in a launch can leave a context useless.
        if answer.is_err() {
            self.supervisor.end_worker();
        }
        answer
    }

    pub fn launch(&mut self, cases: &[&Case], options: &str) -> Launched {
        let (Program { source, objects }, operands) =
            (Program::of(cases), Operands::draw(cases, self.seed));
        let call = RunCases {
            device: self.device,
            limits: self.limits,
            source,
            options: options.into(),
            launch: cases[0].launch,
            objects,
            memory: operands.memory(),
        };
        match self.ask(call) {
            Ok(Built { result: Ok(ran), .. }) => Ok(operands.complaints(&ran)),
            Ok(Built { result: Err(failure), log }) => Err(Problem::of_case(&failure, &log)),
            Err(failure) => Err(Problem::of_case(&failure, "")),
        }
    }

    /// Launches the batches in order, until one fails as a whole. Gives what came of each so far.
    pub(super) fn launch_all(
        &mut self,
        helpers: &mut [Supervisor],
        batches: &[Vec<&Assignment>],
        bar: &ProgressBar,
    ) -> Vec<Launched> {
        let Tester { device, limits, seed, .. } = *self;
        let left = Mutex::new(0..batches.len());
        let supervisors = [&mut *self.supervisor].into_iter().chain(helpers);
        let shares = in_parallel(supervisors, |supervisor| {
            let mut tester = Tester { supervisor, device, limits, seed };
            let mut done = Vec::new();
            loop {
                let Some(index) = lock(&left).next() else { return done };
                let batch = &batches[index];
                let launched = tester.launch(&cases_of(batch), &batch[0].options);
                if launched.is_err() {
                    *lock(&left) = 0..0;
                }
                done.push((index, launched));
                bar.inc(1);
            }
        });
        let in_order = shares.into_iter().flatten().sorted_by_key(|(index, _)| *index);
        in_order.map(|(_, launched)| launched).collect()
    }
}
