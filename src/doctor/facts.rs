//! Everything that the rules judge, and gathering what the loader and the drivers tell of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, io, slice};

use super::checkup::{Checkup, Setup};
use super::clash::{self, Clash};
use super::driver::Driver;
use super::experiments::{devices, is_gpu, platforms};
use super::gpu::Gpu;
use super::libraries::system_loader_path;
use super::share::{Evidence, Standing};
use super::system::System;
use super::vendor::{NVIDIA_LIBRARY, Vendor};
use crate::probe::{Experiment, Library, LoaderInfo, Registrations, Timeouts, Variable};
use crate::snapshot::Icd;
use crate::sys::HAS_ICD_FILES;
use crate::sys::threads::{alongside, in_parallel, within};
use crate::text::quoted;

/// Those that decide which loader, drivers and devices a program gets.
const VARIABLES: [&str; 21] = [
    "OCL_ICD_VENDORS",
    "OCL_ICD_FILENAMES",
    "OPENCL_VENDOR_PATH",
    "OPENCL_DYLIB_PATH",
    "OPENCL_LAYERS",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "CONDA_PREFIX",
    "SNAP",
    "POCL_DEVICES",
    "POCL_CACHE_DIR",
    "POCL_EXTRA_BUILD_FLAGS",
    "RUSTICL_ENABLE",
    "CUDA_VISIBLE_DEVICES",
    "NVIDIA_DRIVER_CAPABILITIES",
    "ZE_AFFINITY_MASK",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "ROC_ENABLE_PRE_VEGA",
    "NEOReadDebugKeys",
    "OverrideGpuAddressSpace",
];

pub struct Facts {
    /// Or the dynamic linker's reason that there is none.
    pub loader: Result<LoaderInfo, String>,
    /// The distribution's loader, unless it is the one in use.
    pub system_loader: Option<LoaderInfo>,
    pub variables: BTreeMap<&'static str, OsString>,
    pub registrations: Registrations,
    pub system_registrations: Registrations,
    pub drivers: Vec<Driver>,
    /// All the drivers in one process, as an application gets them.
    pub together: Experiment,
    /// Of them together, if none is to blame alone.
    pub checkup: Checkup,
    pub clashes: Vec<Clash>,
    /// NVIDIA's library, if it loads although nothing registers it.
    pub unregistered_nvidia: Option<PathBuf>,
    pub system: System,
    /// One for each of the system's GPUs.
    standings: Vec<Standing>,
    /// Whether the deadline passed while these were gathered. What is absent then proves nothing.
    pub is_incomplete: bool,
}

impl Facts {
    pub fn gather(timeouts: Timeouts) -> io::Result<Facts> {
        // A layer that crashes must not hide which loader this is.
        let loader = LoaderInfo::gather(vec![("OPENCL_LAYERS", None)], timeouts)?;
        let own_path = loader.as_ref().ok().and_then(|loader| loader.path.as_ref());
        let is_another =
            |path: &PathBuf| loader.is_err() || own_path.is_some_and(|own| own != path);
        let examine = |path: PathBuf| {
            LoaderInfo::gather(vec![("OPENCL_DYLIB_PATH", Some(path.into()))], timeouts)
        };
        let system_loader = system_loader_path().filter(is_another).map(examine).transpose()?;
        let mut facts = Facts {
            registrations: Registrations::of(loader.as_ref().ok()),
            system_registrations: Registrations::system(),
            loader,
            system_loader: system_loader.and_then(Result::ok),
            variables: VARIABLES.iter().filter_map(|&n| Some((n, env::var_os(n)?))).collect(),
            drivers: Vec::new(),
            together: Experiment::default(),
            checkup: Checkup::default(),
            standings: Vec::new(),
            clashes: Vec::new(),
            unregistered_nvidia: None,
            system: System::default(),
            is_incomplete: false,
        };
        facts.try_drivers(timeouts)?;
        if HAS_ICD_FILES
            && facts.driver_of(Vendor::Nvidia).is_none()
            && let Library::Driver(path) = Library::open(&[NVIDIA_LIBRARY], &[], timeouts)?
        {
            facts.unregistered_nvidia = Some(path);
        }
        // Last, because NVIDIA's driver makes its nodes when it is first used.
        let is_stuck = |checkup: &Checkup| checkup.symptom.as_ref().is_some_and(|s| s.is_stuck);
        let has_hung = facts.experiments().any(|experiment| experiment.observed.is_stuck)
            || facts.checkups().any(|(_, checkup)| is_stuck(checkup));
        let may_open = !has_hung && !timeouts.is_expired();
        let listed = facts.experiments().flat_map(devices).filter_map(|(_, d)| d.address());
        let listed = Vec::from_iter(listed.map(|address| address.to_string()));
        let system =
            within(timeouts.grace(timeouts.slow), move || System::gather(may_open, &listed));
        facts.system = system.unwrap_or_else(|| System::gather(false, &[]));
        facts.is_incomplete = timeouts.is_expired();
        let evidence = Evidence {
            system: &facts.system,
            platforms: facts.experiments().flat_map(|e| &e.snapshot.platforms).collect(),
            variables: &facts.variables,
            registered: facts.drivers.iter().filter_map(Driver::vendor).collect(),
        };
        facts.standings = evidence.standings();
        Ok(facts)
    }

    /// First all at once, so that hangs cost one wait. Then those that failed, one at a time.
    fn try_drivers(&mut self, timeouts: Timeouts) -> io::Result<()> {
        let (icds, environment) =
            (Vec::from_iter(self.registrations.icds()), self.environment_for_one());
        let alone = Vec::from_iter(icds.iter().map(|&icd| {
            let (icds, variables) = (Some(slice::from_ref(icd)), environment.clone()?);
            Some(Setup { icds, variables, runs_kernel: true, timeouts })
        }));
        let all = Setup {
            icds: None,
            variables: Vec::new(),
            runs_kernel: environment.is_none(),
            timeouts,
        };
        let open = |icd: &&Icd| Library::open(&[&icd.library()], &[], timeouts);
        let run = |setup: &Option<Setup>| setup.as_ref().map(|setup| setup.run(&[])).transpose();
        let each = || alongside(|| in_parallel(&icds, open), || in_parallel(&alone, run));
        let ((libraries, firsts), together) = alongside(each, || all.run(&[]));

        let confirm = |(setup, first): (&Option<Setup>, io::Result<Option<_>>)| {
            setup.as_ref().zip(first?).map(|(setup, first)| setup.confirm(first)).transpose()
        };
        let outcomes: Vec<_> = alone.iter().zip(firsts).map(confirm).collect::<Result<_, _>>()?;
        let (together, checkup) = together?;
        let is_unattributed = environment.is_none() && checkup.fails_to_start();
        let start = |icd: &&Icd| is_unattributed.then(|| Checkup::of_start(icd, timeouts));
        let starts: Vec<_> = in_parallel(&icds, start)
            .into_iter()
            .map(Option::transpose)
            .collect::<Result<_, _>>()?;
        let alone_checkups = outcomes.iter().flatten().map(|(_, checkup)| checkup);
        let is_new =
            checkup.symptom.is_some() && alone_checkups.clone().all(|c| c.symptom.is_none());
        let has_culprit = alone_checkups.chain(starts.iter().flatten()).any(Checkup::has_fault);
        let is_open = (all.runs_kernel || checkup.has_fault() || is_new) && !has_culprit;
        (self.together, self.checkup) = if is_open {
            all.confirm((together, checkup))?
        } else {
            (together, Checkup::default())
        };

        let mut unmatched = platforms(&self.together);
        for ((((icd, library), setup), outcome), start) in
            icds.iter().zip(libraries).zip(&alone).zip(outcomes).zip(starts)
        {
            let tried = setup.as_ref().zip(outcome);
            let mut driver =
                Driver::new((*icd).clone(), library?, tried, &mut unmatched, timeouts)?;
            driver.checkup = start.unwrap_or(driver.checkup);
            // Other loaders than ocl-icd load a library once, however many files name it.
            let twin =
                self.drivers.iter().find(|d| d.path().is_some() && d.path() == driver.path());
            if let Some(twin) = twin.filter(|_| driver.together.is_empty()) {
                driver.together = twin.together.clone();
            }
            self.drivers.push(driver);
        }
        let is_explained =
            self.better_loader().is_some() || self.lacks_slash() || !self.checkup.cure.is_empty();
        if !is_explained && !timeouts.is_expired() {
            self.clashes = clash::find(&self.drivers, &self.together, timeouts)?;
        }
        Ok(())
    }

    /// Each driver's, and that of all together unless a clash explains it.
    pub fn checkups(&self) -> impl Iterator<Item = (Option<&Driver>, &Checkup)> {
        let each = self.drivers.iter().map(|driver| (Some(driver), &driver.checkup));
        each.chain(self.clashes.is_empty().then_some((None, &self.checkup)))
    }

    /// The variables under which one driver is tried, if it can be.
    pub fn environment_for_one(&self) -> Option<Vec<Variable>> {
        // pocl is otherwise silent on why it has no device.
        let mut variables = vec![("POCL_DEBUG", Some("err".into()))];
        let loader = self.better_loader().or(self.loader.as_ref().ok())?;
        let choice =
            |loader: &LoaderInfo| ("OPENCL_DYLIB_PATH", loader.path.clone().map(Into::into));
        variables.extend(self.better_loader().map(choice));
        loader.is_selective.then_some(variables)
    }

    /// The system's loader, if the one in use is older.
    pub fn better_loader(&self) -> Option<&LoaderInfo> {
        let own = self.loader.as_ref().ok()?;
        self.system_loader.as_ref().filter(|system| system.opencl > own.opencl)
    }

    /// Whether `OCL_ICD_VENDORS` names a folder without the final slash that this loader needs, as
    /// the CUDA toolkit's does. Each driver alone is tried in a folder that has one.
    pub fn lacks_slash(&self) -> bool {
        let (Registrations { variable, location, .. }, together) =
            (&self.registrations, &self.together.snapshot);
        let alone = self.drivers.iter().filter(|driver| driver.icd.file.is_some());
        let mut working = alone
            .filter(|d| d.alone.as_ref().is_some_and(|a| a.snapshot.platform_count > 0))
            .peekable();
        *variable == Some("OCL_ICD_VENDORS")
            && !location.as_os_str().as_encoded_bytes().ends_with(b"/")
            && !self.has_ocl_icd()
            && self.better_loader().is_none()
            && together.faults.is_empty()
            && working.peek().is_some()
            && working.all(|driver| driver.together.is_empty())
    }

    pub fn has_ocl_icd(&self) -> bool {
        self.loader.as_ref().is_ok_and(LoaderInfo::is_ocl_icd)
    }

    pub fn experiments(&self) -> impl Iterator<Item = &Experiment> {
        self.drivers.iter().filter_map(|driver| driver.alone.as_ref()).chain([&self.together])
    }

    /// The vendor's own driver, preferring one that loads.
    pub fn driver_of(&self, vendor: Vendor) -> Option<&Driver> {
        let own = self.drivers.iter().filter(|driver| driver.vendor() == Some(vendor));
        own.min_by_key(|driver| driver.path().is_none())
    }

    pub fn loaded_driver_of(&self, vendor: Vendor) -> Option<&Driver> {
        self.driver_of(vendor).filter(|driver| driver.path().is_some())
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).map(|value| value.to_string_lossy().into())
    }

    /// `NAME=VALUE`, if the variable is set.
    pub fn assignment(&self, name: &str) -> Option<String> {
        self.variables.get(name).map(|value| format!("{name}={}", quoted(value)))
    }

    pub fn gpus(&self) -> impl Iterator<Item = (&Gpu, Standing)> {
        self.system.gpus.iter().zip(self.standings.iter().copied())
    }

    /// The GPUs that this process was meant to have, and that no driver lists, even alone.
    pub fn missing(&self) -> impl Iterator<Item = &Gpu> {
        self.gpus().filter(|(_, standing)| *standing == Standing::Missing).map(|(gpu, _)| gpu)
    }

    pub fn missing_gpus(&self, vendor: Vendor) -> Vec<&Gpu> {
        self.missing().filter(|gpu| gpu.vendor == Some(vendor)).collect()
    }

    /// `None` if it is not looked for.
    pub fn is_found(&self, standing: Standing) -> Option<bool> {
        match standing {
            _ if self.is_incomplete => None,
            Standing::Found => Some(true),
            Standing::Missing | Standing::Outdated | Standing::Spare => Some(false),
            Standing::Withheld(_) | Standing::Filtered(_) | Standing::Ignored => None,
        }
    }

    pub fn lacks_gpu_of(&self, vendor: Vendor) -> bool {
        !self.missing_gpus(vendor).is_empty()
    }

    /// Whether programs get any.
    pub fn has_device(&self) -> bool {
        devices(&self.together).next().is_some()
    }

    pub fn has_gpu_device(&self) -> bool {
        self.experiments().flat_map(devices).any(|(_, device)| is_gpu(device))
    }

    pub fn not_examined(&self) -> Vec<&'static str> {
        let is_unselective =
            self.loader.is_ok() && self.environment_for_one().is_none() && !self.is_incomplete;
        let gaps = [
            (self.is_incomplete, "whatever the deadline left no time for"),
            (cfg!(target_os = "macos"), "how drivers are registered on this system"),
            (!HAS_ICD_FILES, "each driver alone, since this loader always loads them all"),
            (
                HAS_ICD_FILES && is_unselective,
                "each driver alone, since this library ignores OCL_ICD_VENDORS and may read no ICD file",
            ),
            (cfg!(windows), "drivers that the registry does not name, such as OpenCLOn12"),
            (cfg!(windows), "whether each display adapter has a device"),
            (cfg!(unix) && !self.system.has_bus, "the GPUs on the PCI bus, for want of /sys"),
            (cfg!(unix) && !cfg!(target_os = "linux"), "device nodes and permissions"),
        ];
        gaps.into_iter().filter_map(|(is_gap, what)| is_gap.then_some(what)).collect()
    }
}
