//! Whether a driver works and, if not, the experiments that must come before it is blamed.

use std::{env, io};

use super::experiments::{build_failure, devices, names_only, whole_report};
use super::libraries::{LinkerLog, named_as_missing};
use crate::catalog::codes::*;
use crate::catalog::*;
use crate::probe::{Experiment, Library, NO_KERNEL_CACHES, Supervisor, Timeouts, Variable};
use crate::protocol::RunTestKernel;
use crate::snapshot::{Culprit, DeviceId, Failure, Icd, Snapshot, Subject};

/// The variables that put other code into every program, alone and together.
const ADDITIONS: [&[&str]; 3] =
    [&["OPENCL_LAYERS"], &["LD_PRELOAD"], &["OPENCL_LAYERS", "LD_PRELOAD"]];

#[derive(Default)]
pub struct Checkup {
    pub symptom: Option<Symptom>,
    /// Whether it came again with nothing else running, and without layers and preloads.
    pub is_proven: bool,
    /// A crash, hang or wrong result that did not come again.
    pub unrepeated: Option<Failure>,
    /// The variables without which it works.
    pub cure: &'static [&'static str],
    /// The libraries that its output says are missing.
    pub lacks: Vec<String>,
    /// Others that the dynamic linker did not find for it. Drivers look for optional ones too.
    pub sought: Vec<String>,
}

impl Checkup {
    /// Of a driver that the loader cannot be given alone, after all together have failed to start.
    pub fn of_start(icd: &Icd, timeouts: Timeouts) -> io::Result<Checkup> {
        let failure = Library::fault_at_start(icd, timeouts)?.filter(|f| !f.is_deadline());
        let symptom = failure
            .map(|failure| Symptom::of_fault(Stage::Start, &failure, &Experiment::default()));
        Ok(Checkup { is_proven: symptom.is_some(), symptom, ..Checkup::default() })
    }

    pub fn has_fault(&self) -> bool {
        self.symptom.as_ref().is_some_and(|symptom| symptom.failure.is_fault())
    }

    pub fn fails_to_start(&self) -> bool {
        self.symptom.as_ref().is_some_and(|symptom| symptom.stage == Stage::Start)
    }
}

/// The gravest thing that went wrong.
pub struct Symptom {
    pub stage: Stage,
    pub failure: Failure,
    pub evidence: Vec<String>,
    pub output: Vec<String>,
    pub is_stuck: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Start,
    Query,
    Exit,
    List,
    Build,
    Run,
}

/// Some drivers, and the variables to try them with.
pub struct Setup<'a> {
    pub icds: Option<&'a [Icd]>,
    pub variables: Vec<Variable>,
    pub runs_kernel: bool,
    pub timeouts: Timeouts,
}

/// The whole report's calls, and what is wrong.
pub type Outcome = (Experiment, Checkup);

impl Setup<'_> {
    pub fn run(&self, more: &[Variable]) -> io::Result<Outcome> {
        let variables = [&self.variables, more].concat();
        let report = Experiment::run(self.icds, variables.clone(), &whole_report(), self.timeouts)?;
        let mut symptom = Symptom::in_report(&report);
        if self.runs_kernel && symptom.as_ref().is_none_or(|symptom| is_busy(&symptom.failure)) {
            symptom = self.run_kernel(&report, variables)?.or(symptom);
        }
        Ok((report, Checkup { symptom, ..Checkup::default() }))
    }

    /// In a process of its own, because the kernel caches are off.
    fn run_kernel(
        &self,
        report: &Experiment,
        mut variables: Vec<Variable>,
    ) -> io::Result<Option<Symptom>> {
        let ids =
            Vec::from_iter(devices(report).filter(|(_, d)| should_compute(*d)).map(|(id, _)| id));
        if ids.is_empty() || self.timeouts.is_expired() {
            return Ok(None);
        }
        let unset = NO_KERNEL_CACHES.into_iter().filter(|(name, _)| env::var_os(name).is_none());
        variables.extend(unset.map(|(name, value)| (name, Some(value.into()))));
        let mut failures = Vec::new();
        let run = |supervisor: &mut Supervisor, snapshot: &Snapshot| {
            for device in ids.into_iter().filter(|&id| snapshot.device(id).is_some()) {
                if let Err(failure) =
                    supervisor.ask(RunTestKernel { device, double: false, half: false })
                {
                    failures.push((device, failure));
                }
            }
        };
        let experiment =
            Experiment::run_and(self.icds, variables, &names_only(), self.timeouts, run)?;
        Ok(Symptom::on_devices(Stage::Run, failures, &experiment))
    }

    /// Tries a driver that failed or was empty again. Nothing else may be running.
    pub fn confirm(&self, first: Outcome) -> io::Result<Outcome> {
        let is_stuck = first.1.symptom.as_ref().is_some_and(|symptom| symptom.is_stuck);
        if gravity(&first) == 0 || is_stuck || self.timeouts.is_expired() {
            return Ok(first);
        }
        let log = LinkerLog::new()?;
        let mut again = self.run(&log.variables())?;
        if self.timeouts.is_expired() {
            return Ok(first);
        } else if gravity(&again) == 0 {
            let failure = first.1.symptom.map(|symptom| symptom.failure);
            again.1.unrepeated = failure.filter(|failure| failure.is_fault() || failure.is_wrong());
            return Ok(again);
        }

        let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
        for names in ADDITIONS.into_iter().filter(|names| names.iter().all(is_set)) {
            let without = self.run(&Vec::from_iter(names.iter().map(|&name| (name, None))))?;
            // A preload may be what supplies the failing device.
            let keeps_devices = devices(&without.0).count() >= devices(&again.0).count();
            let is_cured = keeps_devices && gravity(&without) < gravity(&again).min(2);
            if is_cured && !self.timeouts.is_expired() {
                again.1.cure = names;
                break;
            }
        }
        let (report, checkup) = &mut again;
        checkup.is_proven = checkup.cure.is_empty() && !self.timeouts.is_expired();
        let output = checkup.symptom.as_ref().map_or(&report.observed.output, |s| &s.output);
        checkup.lacks = named_as_missing(output);
        checkup.sought = log.not_found();
        checkup.sought.retain(|name| !checkup.lacks.contains(name));
        Ok(again)
    }
}

/// From 0 for a driver that works to 3 for one that crashes or hangs.
fn gravity((report, checkup): &Outcome) -> u8 {
    match &checkup.symptom {
        Some(symptom) if symptom.failure.is_fault() => 3,
        _ if devices(report).next().is_none() => 2,
        symptom => symptom.is_some().into(),
    }
}

fn should_compute(device: Subject) -> bool {
    let is_custom = device
        .number(CL_DEVICE_TYPE)
        .is_some_and(|bits| bits & !names::TYPE_DEFAULT == names::TYPE_CUSTOM);
    [CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE].iter().all(|p| device.number(p) == Some(1))
        && !is_custom
        && build_failure(device).is_none()
}

/// Whether the error means that the device is taken or full. A card in NVIDIA's exclusive mode
/// refuses a second context as an invalid device.
pub fn is_busy(failure: &Failure) -> bool {
    match failure.code() {
        Some(CL_DEVICE_NOT_AVAILABLE | CL_MEM_OBJECT_ALLOCATION_FAILURE) => true,
        Some(CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY) => true,
        Some(CL_INVALID_DEVICE) => failure.step.creates_context(),
        _ => false,
    }
}

impl Symptom {
    fn new(
        stage: Stage,
        failure: &Failure,
        evidence: Vec<String>,
        experiment: &Experiment,
    ) -> Symptom {
        let (output, is_stuck) = (experiment.observed.output.clone(), experiment.observed.is_stuck);
        Symptom { stage, failure: failure.clone(), evidence, output, is_stuck }
    }

    fn of_fault(stage: Stage, failure: &Failure, experiment: &Experiment) -> Symptom {
        Symptom::new(stage, failure, vec![format!("it {}", failure.told())], experiment)
    }

    /// What the deadline cut short is no symptom.
    fn in_report(report: &Experiment) -> Option<Symptom> {
        let first = report.snapshot.faults.first().map(|fault| match fault.culprit {
            Culprit::Loader => (Stage::Start, &fault.failure),
            _ => (Stage::Query, &fault.failure),
        });
        let at_exit = report.observed.exit_failure.as_ref().map(|failure| (Stage::Exit, failure));
        if let Some((stage, failure)) = first.or(at_exit) {
            return (!failure.is_deadline()).then(|| Symptom::of_fault(stage, failure, report));
        }
        let refusals = report.snapshot.platforms.iter().filter_map(|p| p.online.as_ref().err());
        let refusals = Vec::from_iter(refusals.filter(|failure| failure.code().is_some()));
        if let Some(first) = refusals.first() {
            let evidence = refusals.iter().map(ToString::to_string).collect();
            return Some(Symptom::new(Stage::List, first, evidence, report));
        }
        let failures = devices(report).filter_map(|(id, d)| Some((id, build_failure(d)?.clone())));
        Symptom::on_devices(Stage::Build, failures.collect(), report)
    }

    fn on_devices(
        stage: Stage,
        mut failures: Vec<(DeviceId, Failure)>,
        experiment: &Experiment,
    ) -> Option<Symptom> {
        failures.retain(|(_, failure)| !failure.is_skipped() && !failure.is_deadline());
        let line = |(id, failure): &(DeviceId, Failure)| {
            let device = experiment.snapshot.device(*id)?;
            let address = device.address().map(|address| format!(" at {address}"));
            Some(format!(
                "{}{}: {failure}",
                device.name(CL_DEVICE_NAME).trim(),
                address.unwrap_or_default()
            ))
        };
        let (_, gravest) = failures.iter().min_by_key(|(_, f)| (!f.is_fault(), is_busy(f)))?;
        Some(Symptom::new(stage, gravest, failures.iter().filter_map(line).collect(), experiment))
    }
}
