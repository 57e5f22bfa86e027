//! Everything that the rules judge. It is plain data, and `gather.rs` fills it.

use std::path::PathBuf;

use super::driver::Driver;
use super::host::libraries::Stray;
use super::host::{Environment, Files, Gpu, System};
use super::knowledge::vendors::Vendor;
use super::share::{Evidence, Shares, Standing};
use super::trials::clash::Clash;
use super::trials::program::ProgramCase;
use super::trials::{Case, Outcome};
use crate::probe::{Library, LoaderInfo, Registrations};
use crate::sys::HAS_ICD_FILES;

pub struct Facts {
    /// Or the dynamic linker's reason that there is none.
    pub loader: Result<LoaderInfo, String>,
    /// The distribution's loader, unless it is the one in use.
    pub system_loader: Option<LoaderInfo>,
    pub environment: Environment,
    pub registrations: Registrations,
    pub system_registrations: Registrations,
    pub drivers: Vec<Driver>,
    /// All the drivers in one process, as a program gets them.
    pub together: Outcome,
    /// What is wrong with them together, where that is no one driver's and no clash.
    pub shared: Option<Case>,
    pub clashes: Vec<Clash>,
    /// NVIDIA's library, if it is there although nothing registers it.
    pub unregistered_nvidia: Option<Stray>,
    pub program: Option<ProgramCase>,
    /// Whether a program was named, but a hang or the deadline kept it from being examined.
    pub has_skipped_program: bool,
    pub system: System,
    pub files: Files,
    pub shares: Shares,
    /// Whether the deadline passed while these were gathered. What is absent then proves nothing.
    pub is_incomplete: bool,
}

impl Facts {
    /// With nothing known but the loader.
    pub fn new(loader: Result<LoaderInfo, String>, environment: Environment) -> Facts {
        Facts {
            loader,
            system_loader: None,
            environment,
            registrations: Registrations::default(),
            system_registrations: Registrations::default(),
            drivers: Vec::new(),
            together: Outcome::default(),
            shared: None,
            clashes: Vec::new(),
            unregistered_nvidia: None,
            program: None,
            has_skipped_program: false,
            system: System::default(),
            files: Files::default(),
            shares: Shares::default(),
            is_incomplete: false,
        }
    }

    /// Decides from the other facts which GPUs are missing.
    pub fn decide_shares(&mut self) {
        let evidence = Evidence {
            system: &self.system,
            platforms: self.outcomes().flat_map(|outcome| &outcome.platforms).collect(),
            environment: &self.environment,
            registered: self.drivers.iter().filter_map(Driver::vendor).collect(),
        };
        self.shares = evidence.shares();
    }

    /// Whether the loader can be given a choice of drivers, so that each can be tried alone.
    pub fn can_choose_drivers(&self) -> bool {
        self.better_loader().or(self.loader.as_ref().ok()).is_some_and(|loader| loader.is_selective)
    }

    /// The system's loader, if the one in use is older.
    pub fn better_loader(&self) -> Option<&LoaderInfo> {
        let own = self.loader.as_ref().ok()?;
        self.system_loader.as_ref().filter(|system| system.opencl > own.opencl)
    }

    pub fn has_ocl_icd(&self) -> bool {
        self.loader.as_ref().is_ok_and(LoaderInfo::is_ocl_icd)
    }

    /// Whether `OCL_ICD_VENDORS` names a folder without the final slash that this loader needs, as
    /// the CUDA toolkit's does. Each driver alone is tried in a folder that has one.
    pub fn lacks_slash(&self) -> bool {
        let Registrations { variable, location, .. } = &self.registrations;
        let mut working: Vec<&Driver> = self.drivers.iter().collect();
        working.retain(|driver| driver.icd.file.is_some() && !driver.platforms().is_empty());
        *variable == Some("OCL_ICD_VENDORS")
            && !location.as_os_str().as_encoded_bytes().ends_with(b"/")
            && !self.has_ocl_icd()
            && self.better_loader().is_none()
            && self.together.faults.is_empty()
            && !working.is_empty()
            && working.iter().all(|driver| driver.together.is_empty())
    }

    /// Whether `OCL_ICD_VENDORS` names nothing. ocl-icd takes such a value for a library's name.
    pub fn names_no_library(&self) -> bool {
        let location = &self.registrations.location;
        let mut named =
            self.drivers.iter().filter(|d| d.icd.file.is_none() && d.icd.names(location));
        !self.files.exists(location) && named.any(|d| matches!(d.library, Library::Unloadable(_)))
    }

    /// Each driver's, and then that of all together.
    pub fn cases(&self) -> impl Iterator<Item = (Option<&Driver>, &Case)> {
        let drivers = self.drivers.iter().filter(|driver| !driver.is_twin);
        let each = drivers.filter_map(|driver| Some((Some(driver), driver.case.as_ref()?)));
        each.chain(self.shared.iter().map(|case| (None, case)))
    }

    /// Those in the user's own environment.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.drivers.iter().filter_map(Driver::alone).chain([&self.together])
    }

    /// Whether any driver has one, if only alone.
    pub fn knows_device(&self) -> bool {
        self.outcomes().any(Outcome::has_device)
    }

    pub fn knows_gpu_device(&self) -> bool {
        self.outcomes().any(|outcome| outcome.gpus().next().is_some())
    }

    /// The vendor's own driver, preferring one that loads.
    pub fn driver_of(&self, vendor: Vendor) -> Option<&Driver> {
        let own = self.drivers.iter().filter(|driver| driver.vendor() == Some(vendor));
        own.min_by_key(|driver| driver.path().is_none())
    }

    pub fn loaded_driver_of(&self, vendor: Vendor) -> Option<&Driver> {
        self.driver_of(vendor).filter(|driver| driver.path().is_some())
    }

    /// The first driver that leads to the same file as the one at this index, unless that is it.
    pub fn earlier_with_library(&self, index: usize) -> Option<&Driver> {
        let path = self.drivers[index].path()?;
        self.drivers[..index].iter().find(|other| other.path() == Some(path))
    }

    pub fn rusticl(&self) -> Option<&Driver> {
        self.drivers.iter().find(|driver| driver.is_rusticl())
    }

    /// The registered driver that should list the GPU: its vendor's, one that lists its like, or Mesa's.
    pub fn driver_for(&self, gpu: &Gpu) -> Option<&Driver> {
        if gpu.own_driver().is_some()
            && let Some(own) = self.driver_of(gpu.vendor?)
        {
            return Some(own);
        }
        for driver in &self.drivers {
            if driver.alone().is_some_and(|a| a.gpus().any(|d| d.key.vendor == gpu.vendor)) {
                return Some(driver);
            }
        }
        if gpu.mesa_drivers().is_empty() { None } else { self.rusticl() }
    }

    /// The missing GPUs that this driver should list.
    pub fn owed_by(&self, driver: &Driver) -> Vec<&Gpu> {
        let mut gpus: Vec<&Gpu> = self.missing().collect();
        gpus.retain(|gpu| match driver.vendor() {
            // A vendor may have two, as Intel has its legacy runtime.
            Some(vendor) => gpu.is_of(vendor) && gpu.own_driver().is_some(),
            None => self.driver_for(gpu).is_some_and(|own| own.icd == driver.icd),
        });
        gpus
    }

    pub fn gpus(&self) -> impl Iterator<Item = (&Gpu, Standing)> {
        self.system.gpus.iter().zip(self.shares.standings.iter().copied())
    }

    /// The GPUs that this process was meant to have, and that no driver lists, even alone.
    pub fn missing(&self) -> impl Iterator<Item = &Gpu> {
        self.gpus().filter(|(_, standing)| *standing == Standing::Missing).map(|(gpu, _)| gpu)
    }

    pub fn missing_of(&self, vendor: Vendor) -> Vec<&Gpu> {
        self.missing().filter(|gpu| gpu.is_of(vendor)).collect()
    }

    pub fn lacks_gpu_of(&self, vendor: Vendor) -> bool {
        !self.missing_of(vendor).is_empty()
    }

    /// `None` if it is not looked for.
    pub fn is_found(&self, standing: Standing) -> Option<bool> {
        if self.is_incomplete {
            return None;
        }
        match standing {
            Standing::Found => Some(true),
            Standing::Missing | Standing::Outdated | Standing::Spare => Some(false),
            Standing::Withheld(_) | Standing::Filtered(_) | Standing::Ignored => None,
        }
    }

    pub fn loader_path(&self) -> Option<&PathBuf> {
        self.loader.as_ref().ok()?.path.as_ref()
    }

    pub fn not_examined(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        if self.is_incomplete {
            gaps.push("whatever the deadline left no time for");
        }
        if cfg!(target_os = "macos") {
            gaps.push("how drivers are registered on this system");
        }
        if !HAS_ICD_FILES {
            gaps.push("each driver alone, since this loader always loads them all");
        } else if self.loader.is_ok() && !self.can_choose_drivers() && !self.is_incomplete {
            gaps.push("each driver alone, since this library ignores OCL_ICD_VENDORS and may read no ICD file");
        }
        if cfg!(windows) {
            gaps.push("drivers that the registry does not name, such as OpenCLOn12");
            gaps.push("whether each display adapter has a device");
        } else if !self.system.has_bus {
            gaps.push("the GPUs on the PCI bus, for want of /sys");
        }
        if cfg!(unix) && !cfg!(target_os = "linux") {
            gaps.push("device nodes and permissions");
        }
        if self.has_skipped_program {
            gaps.push("the program");
        }
        let mut gaps: Vec<String> = gaps.into_iter().map(String::from).collect();
        if let Some(program) = &self.program {
            gaps.push(
                "the program's own code, and the variables and libraries that it adds as it runs"
                    .into(),
            );
            for library in &program.left_out {
                gaps.push(format!("{}, which loads only inside the program", library.display()));
            }
        }
        gaps
    }
}
