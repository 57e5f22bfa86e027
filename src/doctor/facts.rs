//! Everything that the rules judge, and gathering what the loader and the drivers tell of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, io, slice};

use super::clash::{self, Clash};
use super::driver::Driver;
use super::experiments::{devices, platforms, whole_report};
use super::libraries::system_loader_path;
use super::system::{Gpu, System};
use super::vendor::{NVIDIA_LIBRARY, Vendor};
use crate::catalog::{names::TYPE_GPU, *};
use crate::fields::Field;
use crate::parallel::{in_parallel, join, within};
use crate::probe::{Experiment, Library, LoaderInfo, Registry, Timeouts, Variable};
use crate::snapshot::{Icd, Subject};

/// Those that decide which loader, drivers and devices a program gets.
const VARIABLES: [&str; 18] = [
    "OCL_ICD_VENDORS",
    "OCL_ICD_FILENAMES",
    "OPENCL_VENDOR_PATH",
    "OPENCL_DYLIB_PATH",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "CONDA_PREFIX",
    "SNAP",
    "POCL_DEVICES",
    "POCL_CACHE_DIR",
    "POCL_EXTRA_BUILD_FLAGS",
    "RUSTICL_ENABLE",
    "CUDA_VISIBLE_DEVICES",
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
    pub registry: Registry,
    pub system_registry: Registry,
    pub drivers: Vec<Driver>,
    /// All the drivers in one process, as an application gets them.
    pub together: Experiment,
    pub clashes: Vec<Clash>,
    /// NVIDIA's library, if it loads although nothing registers it.
    pub unregistered_nvidia: Option<PathBuf>,
    pub system: System,
    /// Whether the deadline passed while these were gathered. What is absent then proves nothing.
    pub is_incomplete: bool,
}

impl Facts {
    pub fn gather(timeouts: Timeouts) -> io::Result<Facts> {
        let loader = LoaderInfo::gather(Vec::new(), timeouts)?;
        let own_path = loader.as_ref().ok().and_then(|loader| loader.path.as_ref());
        let is_another =
            |path: &PathBuf| loader.is_err() || own_path.is_some_and(|own| own != path);
        let examine = |path: PathBuf| {
            LoaderInfo::gather(vec![("OPENCL_DYLIB_PATH", Some(path.into()))], timeouts)
        };
        let system_loader = system_loader_path().filter(is_another).map(examine).transpose()?;
        let [registry, system_registry] = match Registry::IS_IN_FILES {
            true => [Registry::of(loader.as_ref().ok()), Registry::system()],
            false => Default::default(),
        };
        let mut facts = Facts {
            loader,
            system_loader: system_loader.and_then(Result::ok),
            variables: VARIABLES.iter().filter_map(|&n| Some((n, env::var_os(n)?))).collect(),
            registry,
            system_registry,
            drivers: Vec::new(),
            together: Experiment::default(),
            clashes: Vec::new(),
            unregistered_nvidia: None,
            system: System::default(),
            is_incomplete: false,
        };
        facts.try_drivers(timeouts)?;
        if Registry::IS_IN_FILES
            && facts.driver_of(Vendor::Nvidia).is_none()
            && let Library::Driver(path) = Library::open(&[NVIDIA_LIBRARY], &[], timeouts)?
        {
            facts.unregistered_nvidia = Some(path);
        }
        // Last, because NVIDIA's driver makes its nodes when it is first used.
        let has_hung = facts.experiments().any(|experiment| experiment.observed.is_stuck);
        let may_open = !has_hung && !timeouts.is_expired();
        let system = within(timeouts.grace(timeouts.slow), move || System::gather(may_open));
        facts.system = system.unwrap_or_else(|| System::gather(false));
        facts.is_incomplete = timeouts.is_expired();
        Ok(facts)
    }

    /// All at once, so that a hang costs one wait.
    fn try_drivers(&mut self, timeouts: Timeouts) -> io::Result<()> {
        let icds = Vec::from_iter(self.registry.icds());
        let environment = self.environment_for_one();
        let run = |icds: Option<&[Icd]>, variables| {
            Experiment::run(icds, variables, &whole_report(), timeouts)
        };
        let open = |icd: &&Icd| Library::open(&[&icd.library()], &[], timeouts);
        let alone = |icd: &&Icd| Some(run(Some(slice::from_ref(*icd)), environment.clone()?));
        let each = || join(|| in_parallel(&icds, open), || in_parallel(&icds, alone));
        let ((libraries, experiments), together) = join(each, || run(None, Vec::new()));
        self.together = together?;
        let mut unmatched = platforms(&self.together);
        for ((icd, library), alone) in icds.into_iter().zip(libraries).zip(experiments) {
            let (library, alone) = (library?, alone.transpose()?);
            self.drivers.push(Driver::new(icd.clone(), library, alone, &mut unmatched, timeouts)?);
        }
        if self.better_loader().is_none() && !self.lacks_slash() && !timeouts.is_expired() {
            self.clashes = clash::find(&self.drivers, &self.together, timeouts)?;
        }
        Ok(())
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
        let (Registry { variable, location, .. }, together) =
            (&self.registry, &self.together.snapshot);
        let alone = self.drivers.iter().filter(|driver| driver.icd.file.is_some());
        let mut working = alone
            .filter(|d| d.alone.as_ref().is_some_and(|a| a.snapshot.platform_count > 0))
            .peekable();
        *variable == Some("OCL_ICD_VENDORS")
            && !location.as_os_str().as_encoded_bytes().ends_with(b"/")
            && !self.has_ocl_icd()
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

    /// The vendor's GPUs on the bus that no driver lists, even alone.
    pub fn missing_gpus(&self, vendor: Vendor) -> Vec<&Gpu> {
        let pci = Field::named("pci");
        let is_own = |device: &Subject| {
            is_gpu(*device) && device.number(CL_DEVICE_VENDOR_ID) == Some(vendor as u64)
        };
        let platforms = self.experiments().flat_map(|experiment| &experiment.snapshot.platforms);
        let found = platforms.map(|p| Vec::from_iter(p.listed(false).filter(|(_, d)| is_own(d))));
        let found: Vec<_> = found.collect();
        let addresses = found.iter().flatten().filter_map(|&(id, d)| Some(pci.read(id, d)?.bare()));
        let addresses: Vec<_> = addresses.collect();
        let on_bus = || self.system.gpus.iter().filter(|gpu| gpu.expected_of() == Some(vendor));
        // A driver may give no address, or not the bus's, so only as many are missing as it lacks.
        let lacking =
            on_bus().count().saturating_sub(found.iter().map(Vec::len).max().unwrap_or(0));
        on_bus().filter(|gpu| !addresses.contains(&gpu.address)).take(lacking).collect()
    }

    /// `None` if it is not looked for.
    pub fn has_found(&self, gpu: &Gpu) -> Option<bool> {
        let vendor = gpu.expected_of().filter(|_| !self.is_incomplete);
        vendor.map(|vendor| !self.missing_gpus(vendor).contains(&gpu))
    }

    pub fn lacks_gpu_of(&self, vendor: Vendor) -> bool {
        !self.missing_gpus(vendor).is_empty()
    }

    pub fn has_gpu_device(&self) -> bool {
        self.experiments().flat_map(devices).any(|(_, device)| is_gpu(device))
    }

    pub fn not_examined(&self) -> Vec<&'static str> {
        let is_unselective =
            self.loader.is_ok() && self.environment_for_one().is_none() && !self.is_incomplete;
        let loads_all = !Registry::IS_IN_FILES || is_unselective;
        let gaps = [
            (self.is_incomplete, "whatever the deadline left no time for"),
            (!Registry::IS_IN_FILES, "how drivers are registered on this system"),
            (loads_all, "each driver alone, since this loader always loads them all"),
            (!self.system.has_bus, "the GPUs on the PCI bus, for want of /sys"),
            (!cfg!(target_os = "linux"), "device nodes and permissions"),
        ];
        gaps.into_iter().filter_map(|(is_gap, what)| is_gap.then_some(what)).collect()
    }
}

/// Whether it is only a GPU. Simulators report every type at once.
fn is_gpu(device: Subject) -> bool {
    device.number(CL_DEVICE_TYPE).is_some_and(|bits| bits & !names::TYPE_DEFAULT == TYPE_GPU)
}
