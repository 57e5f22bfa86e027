//! Running a trial.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::linker_log;
use super::outcome::{Depth, Key, Outcome, Phase};
use super::reading::{self, KernelResult};
use crate::catalog::*;
use crate::doctor::host::{Change, Environment, Limit, Setting};
use crate::fields::Field;
use crate::probe::{Experiment, Library, NO_KERNEL_CACHES, Observed, Timeouts, Variable};
use crate::protocol::{OpenLibraries, Opened, RunTestKernel};
use crate::report::View;
use crate::snapshot::{Cause, DeviceId, Icd, Plan, Selection, Snapshot};
use crate::sys::temp::TempFolder;
use crate::worker::CHILDRENS_PRELOAD;

#[derive(Clone, Default)]
pub struct Trial {
    /// In the order that they load. Without them, the loader finds the drivers as it does for programs.
    pub drivers: Option<Vec<Icd>>,
    /// To the user's environment.
    pub changes: Vec<Change>,
    /// Libraries that are loaded before any driver, as a program's are.
    pub first: Vec<PathBuf>,
}

impl Trial {
    pub fn alone(driver: &Icd) -> Trial {
        Trial { drivers: Some(vec![driver.clone()]), ..Trial::default() }
    }

    pub fn with(&self, changes: &[Change]) -> Trial {
        Trial { changes: [&self.changes, changes].concat(), ..self.clone() }
    }

    pub fn after(&self, libraries: &[PathBuf]) -> Trial {
        Trial { first: libraries.into(), ..self.clone() }
    }
}

#[derive(Clone)]
pub struct Lab {
    pub environment: Environment,
    /// The loader for trials that name their drivers, where the user's is too old to serve them.
    pub loader: Option<PathBuf>,
    /// Where others may be somebody else's, the only GPUs on which a context may be made.
    pub own_gpus: Option<Vec<Key>>,
    pub timeouts: Timeouts,
}

/// A trial that has listed its devices.
pub struct Running<'a> {
    lab: &'a Lab,
    trial: &'a Trial,
    experiment: Experiment,
    listing: Snapshot,
    start: Instant,
    scratch: TempFolder,
}

impl Lab {
    /// A worker that does not start, as some changes may cause, gives an outcome with nothing in it.
    pub fn run(&self, trial: &Trial, depth: Depth) -> Outcome {
        match self.begin(trial, depth) {
            Ok(running) => running.finish(depth),
            Err(error) => Outcome { depth, output: vec![error.to_string()], ..Outcome::default() },
        }
    }

    /// For trials that may hang again, once it is known how long a sound one takes.
    pub fn impatient(&self, sound: Duration) -> Lab {
        let limit = Duration::from_millis(300 + 3 * sound.as_millis() as u64);
        Lab { timeouts: self.timeouts.at_most(limit), ..self.clone() }
    }

    /// Whether a worker gets as far as it could call a driver.
    pub fn can_start(&self, trial: &Trial) -> bool {
        self.start(trial, Depth::Listing).is_ok()
    }

    pub fn begin<'a>(&'a self, trial: &'a Trial, depth: Depth) -> io::Result<Running<'a>> {
        let start = Instant::now();
        let (mut experiment, scratch) = self.start(trial, depth)?;
        let listing = experiment.survey(&listing());
        Ok(Running { lab: self, trial, experiment, listing, start, scratch })
    }

    fn start(&self, trial: &Trial, depth: Depth) -> io::Result<(Experiment, TempFolder)> {
        let scratch = TempFolder::new("clinfo-trial-", |_| Ok(()))?;
        let variables = self.variables(trial, depth, scratch.path())?;
        Ok((Experiment::start(trial.drivers.as_deref(), variables, self.timeouts)?, scratch))
    }

    fn variables(&self, trial: &Trial, depth: Depth, scratch: &Path) -> io::Result<Vec<Variable>> {
        let mut variables: Vec<Variable> = Vec::new();
        for (name, setting) in self.environment.settings(&trial.changes) {
            let value = match setting {
                Setting::Unset => None,
                Setting::Value(value) => Some(value),
                Setting::NewFolder => {
                    let folder = scratch.join(&name);
                    fs::create_dir(&folder)?;
                    Some(folder.into())
                }
            };
            variables.push((name, value));
        }
        if depth == Depth::Kernel {
            for (name, value) in NO_KERNEL_CACHES {
                if self.value(name, &variables).is_none() {
                    variables.push((name.into(), Some(value.into())));
                }
            }
        }
        if !trial.first.is_empty() {
            let users = self.value("LD_PRELOAD", &variables).unwrap_or_default();
            let mut list = users.clone();
            for (number, library) in trial.first.iter().enumerate() {
                list.push(":");
                list.push(without_separators(library, &scratch.join(number.to_string()))?);
            }
            variables.push(("LD_PRELOAD".into(), Some(list)));
            variables.push((CHILDRENS_PRELOAD.into(), Some(users)));
            // Programs know nothing of it.
            variables.push(("OPENCL_DYLIB_PATH".into(), None));
        } else if let (Some(_), Some(loader)) = (&trial.drivers, &self.loader) {
            variables.push(("OPENCL_DYLIB_PATH".into(), Some(loader.into())));
        }
        if trial.drivers.is_some() {
            // pocl is otherwise silent on why it has no device.
            variables.push(("POCL_DEBUG".into(), Some("err".into())));
            // A log that outgrew the limit would kill the worker.
            if !Limit::tight().iter().any(Limit::is_on_file_size) {
                variables.extend(linker_log::variables(scratch));
            }
        }
        Ok(variables)
    }

    /// The value that the worker gets.
    fn value(&self, name: &str, variables: &[Variable]) -> Option<OsString> {
        match variables.iter().rfind(|(own, _)| own == name) {
            Some((_, value)) => value.clone(),
            None => self.environment.get(name).cloned(),
        }
    }

    /// The devices on which a context may be made. Where more have one key than this process owns,
    /// there is no telling which are its own.
    fn usable(&self, listing: &Snapshot) -> Vec<DeviceId> {
        let all = Selection::default();
        let devices: Vec<(DeviceId, Key)> =
            listing.devices(&all).map(|(id, device)| (id, reading::key(device))).collect();
        let mut usable = Vec::new();
        for (id, key) in &devices {
            let listed = devices.iter().filter(|(_, other)| other == key).count();
            let owned = self.own_gpus.as_ref().map(|own| own.iter().filter(|k| *k == key).count());
            if !key.is_gpu || owned.is_none_or(|owned| listed <= owned) {
                usable.push(*id);
            }
        }
        usable
    }
}

impl Running<'_> {
    /// Goes on to this depth, which may be less than it began for.
    pub fn finish(mut self, depth: Depth) -> Outcome {
        let usable = self.lab.usable(&self.listing);
        let mut snapshot = self.listing.clone();
        if depth > Depth::Listing && snapshot.faults.is_empty() && !self.lab.timeouts.is_expired() {
            let is_all_usable = usable.len() == snapshot.devices(&Selection::default()).count();
            let plan = if depth == Depth::Report && is_all_usable {
                whole_report()
            } else {
                plain_report()
            };
            snapshot = self.experiment.survey(&plan);
        }
        let mut kernels = Vec::new();
        if depth == Depth::Kernel {
            kernels = run_kernels(&mut self.experiment, &self.listing, &usable);
        }
        let platforms = reading::platforms(&self.listing, &snapshot, &kernels);
        let loads = self.loads();
        let mut observed = end(self.experiment, self.lab, self.trial, depth);
        let sought = linker_log::not_found(self.scratch.path(), &observed.output);
        observed.output.retain(|line| !linker_log::is_ignored_preload(line));
        let symptom = reading::symptom(&snapshot, &platforms, &observed);
        // A sound GPU driver, too, waits in the kernel for a while as it exits.
        let is_stuck = observed.is_stuck && symptom.as_ref().is_some_and(|s| s.failure.is_hang());
        Outcome {
            depth,
            loads,
            symptom,
            platforms,
            faults: observed.faults,
            exit_failure: observed.exit_failure,
            output: observed.output,
            libraries: observed.libraries,
            sought,
            is_stuck,
            loader_version: self.listing.loader.and_then(|loader| loader.detected_version),
            time: self.start.elapsed(),
            snapshot,
        }
    }

    fn loads(&mut self) -> bool {
        if self.listing.platform_count > 0 || !self.listing.faults.is_empty() {
            return true;
        }
        if let Some([driver]) = self.trial.drivers.as_deref() {
            let opened = self.experiment.ask(OpenLibraries::new(&[&driver.library()]));
            return !matches!(opened, Ok(Opened::Unloadable { .. }));
        }
        let failure = self.listing.start_failure.as_ref();
        !failure.is_some_and(|failure| matches!(failure.cause, Cause::NoLoader(_)))
    }
}

/// Of a driver that the loader cannot be given alone. `None` if it starts.
pub fn start_without_loader(driver: &Icd, timeouts: Timeouts) -> Option<Outcome> {
    let failure = Library::fault_at_start(driver, timeouts).ok()??;
    if !failure.is_certain_fault() {
        return None;
    }
    let symptom = Some(reading::of_fault(Phase::Start, &failure));
    Some(Outcome { loads: true, symptom, ..Outcome::default() })
}

/// Has the worker exit, and keeps only a failure of that which a driver can be blamed for.
fn end(experiment: Experiment, lab: &Lab, trial: &Trial, depth: Depth) -> Observed {
    // A listing does not ask how a program ends. It exits only for the output that is still buffered.
    let is_listing = depth == Depth::Listing;
    let timeouts = if is_listing { lab.impatient(Duration::ZERO).timeouts } else { lab.timeouts };
    let mut observed = experiment.end(timeouts);
    if is_listing {
        observed.exit_failure.take_if(|failure| failure.is_hang());
    }
    // A sanitizer among a program's libraries reports leaks by the exit status.
    if !trial.first.is_empty() {
        observed.exit_failure.take_if(|failure| failure.cause.detail().starts_with("exit("));
    }
    observed
}

fn run_kernels(
    experiment: &mut Experiment,
    snapshot: &Snapshot,
    devices: &[DeviceId],
) -> Vec<KernelResult> {
    let mut results = Vec::new();
    for &device in devices {
        if snapshot.device(device).is_some_and(reading::should_compute) {
            let result = experiment.ask(RunTestKernel { device, double: false, half: false });
            results.push((device, result.map(drop)));
        }
    }
    results
}

/// `LD_PRELOAD` has no quoting, so a folder with a space or colon in its name is reached by a link.
fn without_separators(library: &Path, link: &Path) -> io::Result<PathBuf> {
    let (Some(folder), Some(name)) = (library.parent(), library.file_name()) else {
        return Ok(library.into());
    };
    if !folder.to_string_lossy().contains([' ', ':']) {
        return Ok(library.into());
    }
    crate::sys::link_folder(&std::path::absolute(folder)?, link)?;
    Ok(link.join(name))
}

/// Enough to tell platforms and devices apart.
fn listing() -> Plan {
    let params = [
        CL_PLATFORM_NAME,
        CL_PLATFORM_VERSION,
        CL_DEVICE_NAME,
        CL_DEVICE_TYPE,
        CL_DEVICE_VENDOR_ID,
        CL_DEVICE_AVAILABLE,
        CL_DEVICE_COMPILER_AVAILABLE,
        CL_DEVICE_HOST_UNIFIED_MEMORY,
        CL_DRIVER_VERSION,
    ];
    let mut plan = Plan { queries: params.map(Into::into).into(), loader: true, ..Plan::default() };
    plan.queries.extend(Field::named("pci").queries());
    plan.queries.extend(Field::named("uuid").queries());
    plan
}

/// All that the report asks, so that any driver which would crash C clinfo is found.
pub fn whole_report() -> Plan {
    View::default().plan()
}

/// The same without the calls that make a context.
fn plain_report() -> Plan {
    let mut plan = Plan { null_behavior: false, ..whole_report() };
    plan.queries.retain(|query| !matches!(query.param.object, Object::Kernel | Object::Context));
    plan
}
