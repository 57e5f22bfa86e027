//! What is known of one registered driver.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::experiments::{PlatformSummary, devices, platforms, take_matching};
use super::libraries::{find_copy, intel_release};
use super::vendor::Vendor;
use crate::probe::{Experiment, Library, Timeouts};
use crate::snapshot::Icd;

pub struct Driver {
    pub icd: Icd,
    pub library: Library,
    /// Absent where the loader cannot be given one driver.
    pub alone: Option<Experiment>,
    /// Its platforms among those of all the drivers.
    pub together: Vec<PlatformSummary>,
    /// A file of the library's name in a usual place, if the library did not load.
    pub copy: Option<PathBuf>,
    /// Whether a library that did not load does load without `LD_LIBRARY_PATH`.
    pub is_shadowed: bool,
    /// The year and week of Intel's GPU runtime, if it gives no platform.
    pub release: Option<(u32, u32)>,
}

impl Driver {
    /// Takes its own platforms out of `unmatched`, which are those of all the drivers together.
    pub fn new(
        icd: Icd,
        library: Library,
        alone: Option<Experiment>,
        unmatched: &mut Vec<PlatformSummary>,
        timeouts: Timeouts,
    ) -> io::Result<Driver> {
        let own = alone.as_ref().map(platforms).unwrap_or_default();
        let together =
            own.iter().filter_map(|platform| take_matching(unmatched, platform)).collect();
        let mut driver =
            Driver { icd, library, alone, together, copy: None, is_shadowed: false, release: None };
        match &driver.library {
            Library::Unloadable(_) => {
                let name = driver.icd.library();
                let plain = Library::open(&[&name], &[("LD_LIBRARY_PATH", None)], timeouts)?;
                driver.is_shadowed = matches!(plain, Library::Driver(_));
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
