//! What is known of one registered driver.

use std::path::Path;

use super::host::Gpu;
use super::host::libraries::Stray;
use super::knowledge::chips::Release;
use super::knowledge::vendors::Vendor;
use super::trials::program::Harm;
use super::trials::{Case, Outcome, Platform};
use crate::probe::Library;
use crate::snapshot::Icd;

pub struct Driver {
    pub icd: Icd,
    pub library: Library,
    /// How it does alone. Where the loader cannot be given one driver, only a fault at start is known.
    pub case: Option<Case>,
    /// Whether an earlier file names the same library. All that is wrong is told of that one.
    pub is_twin: bool,
    /// Its platforms among those of all the drivers.
    pub together: Vec<Platform>,
    /// A file of the library's name in a usual place, if the library did not load.
    pub stray: Option<Stray>,
    /// Of Intel's GPU runtime.
    pub intel_release: Option<Release>,
    /// Whether it has fewer devices without `RUSTICL_ENABLE`.
    pub needs_switch: bool,
    /// What it loses in a program that has loaded the system's libstdc++.
    pub beside_cxx: Option<Harm>,
}

impl Driver {
    pub fn new(icd: Icd, library: Library, case: Option<Case>) -> Driver {
        Driver {
            icd,
            library,
            case,
            is_twin: false,
            together: Vec::new(),
            stray: None,
            intel_release: None,
            needs_switch: false,
            beside_cxx: None,
        }
    }

    pub fn alone(&self) -> Option<&Outcome> {
        Some(&self.case.as_ref()?.outcome)
    }

    /// Whether it crashes or hangs alone, or does not always do the same. It then spoils any trial
    /// of several drivers.
    pub fn is_erratic(&self) -> bool {
        self.case.as_ref().is_some_and(|c| c.outcome.has_fault() || c.inquiry.at_times.is_some())
    }

    pub fn is_cured(&self) -> bool {
        self.case.as_ref().is_some_and(|case| case.cure().is_some())
    }

    pub fn vendor(&self) -> Option<Vendor> {
        Vendor::of_library(&self.icd.library())
    }

    pub fn is_rusticl(&self) -> bool {
        self.mentions("rusticl")
    }

    /// Whether it is made for such a GPU. `None` for a driver that we do not know.
    pub fn is_for(&self, gpu: &Gpu) -> Option<bool> {
        match self.vendor() {
            Some(vendor) => Some(gpu.is_of(vendor)),
            None if self.is_rusticl() => Some(!gpu.mesa_drivers().is_empty()),
            None => None,
        }
    }

    /// Absent unless it loads and is a driver.
    pub fn path(&self) -> Option<&Path> {
        if let Library::Driver(path) = &self.library { Some(path) } else { None }
    }

    /// Whether the deadline passed before its library had been opened.
    pub fn is_unopened(&self) -> bool {
        matches!(&self.library, Library::Faulty(failure) if failure.is_deadline())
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
        self.path().is_some()
            && self.alone().is_some_and(|alone| alone.faults.is_empty() && !alone.has_device())
    }

    /// What it printed alone.
    pub fn output(&self) -> &[String] {
        self.alone().map_or(&[], |alone| &alone.output)
    }

    pub fn platforms(&self) -> &[Platform] {
        self.alone().map_or(&[], |alone| &alone.platforms)
    }

    /// Whether its library, or the name or version of a platform, has this in it.
    pub fn mentions(&self, word: &str) -> bool {
        let library = self.path().map_or(self.icd.library().into(), Path::to_owned);
        let mut text = library.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for platform in self.platforms() {
            text += &format!(" {} {}", platform.name, platform.version);
        }
        text.to_lowercase().contains(word)
    }

    /// As its devices give it, or else its library or platform.
    pub fn release(&self) -> Option<String> {
        let mut devices = self.platforms().iter().flat_map(|platform| &platform.devices);
        if let Some(version) = devices.find_map(|device| device.driver_version.clone()) {
            return Some(version);
        }
        if let Some(release) = self.intel_release {
            return Some(release.to_string());
        }
        if let Some(version) = self.nvidia_version() {
            return Some(version);
        }
        // It starts with the version of OpenCL.
        let rest = self.platforms().first()?.version.splitn(3, ' ').nth(2)?.trim();
        (!rest.is_empty()).then(|| rest.into())
    }

    /// NVIDIA's file is named after its version.
    pub fn nvidia_version(&self) -> Option<String> {
        let name = self.path()?.file_name()?.to_string_lossy();
        let (_, version) = name.rsplit_once(".so.")?;
        (self.vendor() == Some(Vendor::Nvidia) && version.contains('.')).then(|| version.into())
    }

    /// Its ICD file, or else its library.
    pub fn title(&self) -> String {
        title(&self.icd)
    }
}

pub fn title(icd: &Icd) -> String {
    icd.file.as_ref().map_or(icd.library(), |file| file.display().to_string())
}
