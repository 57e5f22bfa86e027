//! Everything that the rules judge, and gathering what the loader and the drivers tell of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io, slice};

use serde::Serialize;

use super::clash::{self, Clash};
use super::system::{Gpu, System};
use super::vendor::{NVIDIA_LIBRARY, Vendor};
use crate::catalog::{names::TYPE_GPU, *};
use crate::fields::Field;
use crate::parallel::in_parallel;
use crate::probe::{Experiment, Library, LoaderInfo, Registry, Timeouts, Variable};
use crate::report::View;
use crate::snapshot::{DeviceId, Icd, Plan, Selection, Subject};
use crate::sys::LOADER_NAME;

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
    /// What an application gets.
    pub together: Experiment,
    pub clashes: Vec<Clash>,
    /// NVIDIA's library, if it loads although nothing registers it.
    pub unregistered_nvidia: Option<PathBuf>,
    pub system: System,
}

pub struct Driver {
    pub icd: Icd,
    pub library: Library,
    /// Absent where the loader cannot be given one driver.
    pub alone: Option<Experiment>,
    /// Its platforms among those of all the drivers.
    pub together: Vec<Listed>,
    /// A file of the library's name in a usual place, if the library did not load.
    pub copy: Option<PathBuf>,
    /// Whether a library that did not load does so without `LD_LIBRARY_PATH`.
    pub is_misled: bool,
    /// The year and week of Intel's GPU runtime, if it gives no platform.
    pub release: Option<(u32, u32)>,
}

/// A platform, and the names of its devices.
#[derive(Clone, PartialEq, Serialize)]
pub struct Listed {
    pub name: String,
    pub version: String,
    pub devices: Vec<String>,
}

impl Facts {
    pub fn gather(timeouts: Timeouts) -> io::Result<Facts> {
        let loader = LoaderInfo::gather(Vec::new(), timeouts)?;
        let own_path = loader.as_ref().ok().and_then(|loader| loader.path.as_ref());
        let is_another =
            |path: &PathBuf| loader.is_err() || own_path.is_some_and(|own| own != path);
        let system_loader = match system_loader_path().filter(is_another) {
            Some(path) => {
                LoaderInfo::gather(vec![("OPENCL_DYLIB_PATH", Some(path.into()))], timeouts)?.ok()
            }
            None => None,
        };
        let [registry, system_registry] = match Registry::IS_IN_FILES {
            true => [Registry::of(loader.as_ref().ok()), Registry::system()],
            false => Default::default(),
        };
        let variables =
            VARIABLES.into_iter().filter_map(|name| Some((name, env::var_os(name)?))).collect();
        let (drivers, together, clashes, unregistered_nvidia, system) = Default::default();
        let mut facts = Facts {
            loader,
            system_loader,
            variables,
            registry,
            system_registry,
            drivers,
            together,
            clashes,
            unregistered_nvidia,
            system,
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
        facts.system = System::gather(!has_hung);
        Ok(facts)
    }

    /// All at once, so that a hang costs one wait.
    fn try_drivers(&mut self, timeouts: Timeouts) -> io::Result<()> {
        let (icds, environment) =
            (Vec::from_iter(self.registry.icds()), self.environment_for_one());
        let jobs = Vec::from_iter(icds.iter().map(Some).chain([None]));
        let open = || in_parallel(&icds, |icd| Library::open(&[&icd.library()], &[], timeouts));
        let run = |job: &Option<&&Icd>| match job {
            Some(icd) => environment
                .clone()
                .map(|variables| {
                    Experiment::run(
                        Some(slice::from_ref(*icd)),
                        variables,
                        &whole_report(),
                        timeouts,
                    )
                })
                .transpose(),
            None => Experiment::run(None, Vec::new(), &whole_report(), timeouts).map(Some),
        };
        let (libraries, experiments) = std::thread::scope(|scope| {
            let libraries = std::thread::Builder::new().spawn_scoped(scope, open)?;
            let experiments = in_parallel(&jobs, run);
            io::Result::Ok((libraries.join().unwrap_or_default(), experiments))
        })?;
        let mut experiments = experiments.into_iter().collect::<io::Result<Vec<_>>>()?;
        self.together = experiments.pop().flatten().unwrap_or_default();
        let mut unclaimed = platforms(&self.together);
        for ((icd, library), alone) in icds.into_iter().zip(libraries).zip(experiments) {
            self.drivers.push(Driver::new(icd.clone(), library?, alone, &mut unclaimed, timeouts)?);
        }
        if self.better_loader().is_none() {
            self.clashes = clash::find(&self.drivers, &self.together, timeouts)?;
        }
        Ok(())
    }

    /// The variables under which one driver is tried, if it can be.
    pub fn environment_for_one(&self) -> Option<Vec<Variable>> {
        // pocl is otherwise silent on why it has no device.
        let mut variables = vec![("POCL_DEBUG", Some("err".into()))];
        let loader = self.better_loader().or(self.loader.as_ref().ok())?;
        variables.extend(
            self.better_loader()
                .map(|loader| ("OPENCL_DYLIB_PATH", loader.path.clone().map(Into::into))),
        );
        loader.is_selective.then_some(variables)
    }

    /// The system's loader, if the one in use is older.
    pub fn better_loader(&self) -> Option<&LoaderInfo> {
        let own = self.loader.as_ref().ok()?;
        self.system_loader.as_ref().filter(|system| system.opencl > own.opencl)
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
        let found = platforms
            .map(|platform| Vec::from_iter(platform.listed(false).filter(|(_, d)| is_own(d))));
        let found: Vec<_> = found.collect();
        let addresses = Vec::from_iter(
            found.iter().flatten().filter_map(|&(id, d)| Some(pci.read(id, d)?.bare())),
        );
        let on_bus = || self.system.gpus.iter().filter(|gpu| gpu.expected_of() == Some(vendor));
        // Drivers that give no address, or another one than the bus has, are believed by count.
        let lacking =
            on_bus().count().saturating_sub(found.iter().map(Vec::len).max().unwrap_or(0));
        on_bus().filter(|gpu| !addresses.contains(&gpu.address)).take(lacking).collect()
    }

    /// `None` if it is not looked for.
    pub fn has_found(&self, gpu: &Gpu) -> Option<bool> {
        gpu.expected_of().map(|vendor| !self.missing_gpus(vendor).contains(&gpu))
    }

    pub fn lacks_gpu_of(&self, vendor: Vendor) -> bool {
        !self.missing_gpus(vendor).is_empty()
    }

    pub fn has_gpu_device(&self) -> bool {
        self.experiments().flat_map(devices).any(|(_, device)| is_gpu(device))
    }

    pub fn not_examined(&self) -> Vec<&'static str> {
        let is_unselective = self.loader.is_ok() && self.environment_for_one().is_none();
        let gaps = [
            (!Registry::IS_IN_FILES, "how drivers are registered on this system"),
            (
                !Registry::IS_IN_FILES || is_unselective,
                "each driver alone, since this loader always loads them all",
            ),
            (!self.system.has_bus, "the GPUs on the PCI bus, for want of /sys"),
            (!cfg!(target_os = "linux"), "device nodes and permissions"),
        ];
        gaps.into_iter().filter_map(|(is_gap, what)| is_gap.then_some(what)).collect()
    }
}

impl Driver {
    fn new(
        icd: Icd,
        library: Library,
        alone: Option<Experiment>,
        unclaimed: &mut Vec<Listed>,
        timeouts: Timeouts,
    ) -> io::Result<Driver> {
        let own = alone.as_ref().map(platforms).unwrap_or_default();
        let together = own.iter().filter_map(|platform| claim(unclaimed, platform)).collect();
        let mut driver =
            Driver { icd, library, alone, together, copy: None, is_misled: false, release: None };
        match &driver.library {
            Library::Unloadable(_) => {
                let name = driver.icd.library();
                let plain = Library::open(&[&name], &[("LD_LIBRARY_PATH", None)], timeouts)?;
                driver.is_misled = matches!(plain, Library::Driver(_));
                driver.copy = find_copy(&name);
            }
            Library::Driver(path) if driver.vendor() == Some(Vendor::Intel) && own.is_empty() => {
                driver.release = intel_release(&fs::read(path).unwrap_or_default());
            }
            _ => {}
        }
        Ok(driver)
    }

    pub fn vendor(&self) -> Option<Vendor> {
        Vendor::of_library(&self.icd.library())
    }

    /// Absent unless it loads and is a driver.
    pub fn path(&self) -> Option<&Path> {
        if let Library::Driver(path) = &self.library { Some(path) } else { None }
    }

    pub fn load_error(&self) -> Option<String> {
        match &self.library {
            Library::Unloadable(message) => Some(message.clone()),
            Library::Faulty(failure) => {
                Some(format!("{}: {}", failure.cause.name(), failure.cause.detail()))
            }
            Library::Driver(_) | Library::NotDriver => None,
        }
    }

    /// Whether it starts alone without a fault, and lists no device.
    pub fn is_empty(&self) -> bool {
        let is_empty = |experiment: &Experiment| {
            experiment.snapshot.faults.is_empty() && devices(experiment).next().is_none()
        };
        self.path().is_some() && self.alone.as_ref().is_some_and(is_empty)
    }

    /// Whether its library, or the name or version of a platform, has this in it.
    pub fn mentions(&self, word: &str) -> bool {
        let platforms =
            self.alone.iter().flat_map(platforms).map(|platform| platform.name + &platform.version);
        let file =
            self.path().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
        platforms.chain(file).any(|text| text.to_lowercase().contains(word))
    }

    /// Its ICD file, or else its library.
    pub fn title(&self) -> String {
        self.icd.file.as_ref().map_or(self.icd.library(), |file| file.display().to_string())
    }
}

/// What C clinfo would ask, so that a driver which it crashes on is found.
pub fn whole_report() -> Plan {
    View::default().plan()
}

/// Enough to tell platforms and devices apart.
pub fn names_only() -> Plan {
    Plan {
        queries: [CL_PLATFORM_NAME, CL_PLATFORM_VERSION, CL_DEVICE_NAME].map(Into::into).into(),
        loader: true,
        ..Plan::default()
    }
}

pub fn devices(experiment: &Experiment) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
    static ALL: Selection = Selection(Vec::new());
    experiment.snapshot.devices(&ALL)
}

pub fn platforms(experiment: &Experiment) -> Vec<Listed> {
    let listed = experiment.snapshot.platforms.iter().map(|platform| Listed {
        name: platform.subject().name(CL_PLATFORM_NAME),
        version: platform.subject().name(CL_PLATFORM_VERSION),
        devices: platform
            .listed(false)
            .map(|(_, device)| device.name(CL_DEVICE_NAME).trim().into())
            .collect(),
    });
    listed.collect()
}

/// Each device on which a trivial kernel cannot be built, with the error.
pub fn unbuildable(experiment: &Experiment) -> Vec<String> {
    let failed = devices(experiment).filter_map(|(_, device)| {
        let failure =
            device.answer(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?.as_ref().err()?;
        (failure.code().is_some() && !failure.action.starts_with("get "))
            .then(|| format!("{}: {failure}", device.name(CL_DEVICE_NAME)))
    });
    failed.collect()
}

/// Takes the platform that is this one out of the list, even if it has lost devices.
pub fn claim(platforms: &mut Vec<Listed>, own: &Listed) -> Option<Listed> {
    let is_own = |other: &Listed| (&other.name, &other.version) == (&own.name, &own.version);
    let place = platforms
        .iter()
        .position(|other| other == own)
        .or_else(|| platforms.iter().position(is_own))?;
    Some(platforms.remove(place))
}

/// Simulators claim every type at once.
fn is_gpu(device: Subject) -> bool {
    device.number(CL_DEVICE_TYPE).is_some_and(|bits| bits & !names::TYPE_DEFAULT == TYPE_GPU)
}

/// Where distributions keep libraries: Debian's folder, then Fedora's, then Arch's.
fn system_folders() -> [PathBuf; 3] {
    let triplet = match env::consts::ARCH {
        "x86" => "i386-linux-gnu".into(),
        "arm" => "arm-linux-gnueabihf".into(),
        "powerpc64" => "powerpc64le-linux-gnu".into(),
        arch => format!("{arch}-linux-gnu"),
    };
    [Path::new("/usr/lib").join(triplet), "/usr/lib64".into(), "/usr/lib".into()]
}

fn system_loader_path() -> Option<PathBuf> {
    system_folders().iter().find_map(|folder| folder.join(LOADER_NAME).canonicalize().ok())
}

fn find_copy(library: &str) -> Option<PathBuf> {
    let name = Path::new(library.trim()).file_name()?;
    let kits = fs::read_dir("/opt").into_iter().flatten().flatten().map(|entry| entry.path());
    let kits = kits.filter(|kit| kit.to_string_lossy().starts_with("/opt/rocm"));
    let folders = kits
        .flat_map(|kit| ["lib", "opencl/lib"].map(|folder| kit.join(folder)))
        .chain(["/usr/local/lib", "/usr/local/lib64"].map(PathBuf::from))
        .chain(system_folders());
    folders.map(|folder| folder.join(name)).find(|copy| copy.is_file())
}

/// The runtime has its version among its strings, as in `24.35.30872`.
fn intel_release(library: &[u8]) -> Option<(u32, u32)> {
    let strings =
        library.split(|&byte| byte == 0).filter(|string| (11..20).contains(&string.len()));
    strings.filter_map(|string| str::from_utf8(string).ok()).find_map(|string| {
        let numbers: Vec<u32> =
            string.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        if let [year @ 18..=99, week @ 1..=53, 10_000..=99_999, ..] = numbers[..] {
            Some((year, week))
        } else {
            None
        }
    })
}
