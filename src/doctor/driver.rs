//! What is known of one registered driver.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::checkup::{Checkup, Outcome, Setup};
use super::experiments::{PlatformSummary, devices, names_only, platforms, take_matching};
use super::libraries::{find_copy, intel_release};
use super::vendor::Vendor;
use crate::probe::{Experiment, Library, Timeouts};
use crate::snapshot::Icd;

pub struct Driver {
    pub icd: Icd,
    pub library: Library,
    /// Absent where the loader cannot be given one driver.
    pub alone: Option<Experiment>,
    pub checkup: Checkup,
    /// Its platforms among those of all the drivers.
    pub together: Vec<PlatformSummary>,
    /// A file of the library's name in a usual place, if the library did not load.
    pub copy: Option<PathBuf>,
    /// Whether a library that did not load does load without `LD_LIBRARY_PATH`.
    pub is_shadowed: bool,
    /// The year and week of Intel's GPU runtime, if it gives no platform.
    pub release: Option<(u32, u32)>,
    /// Whether it is empty, but has devices without its vendor's filter variables.
    pub is_filtered: bool,
    /// Whether it has fewer devices without `RUSTICL_ENABLE`.
    pub needs_switch: bool,
}

impl Driver {
    /// Takes its own platforms out of `unmatched`, which are those of all the drivers together.
    pub fn new(
        icd: Icd,
        library: Library,
        tried: Option<(&Setup, Outcome)>,
        unmatched: &mut Vec<PlatformSummary>,
        timeouts: Timeouts,
    ) -> io::Result<Driver> {
        let (setup, outcome) = tried.unzip();
        let (alone, checkup) = outcome.unzip();
        let own = alone.as_ref().map(platforms).unwrap_or_default();
        let mut driver = Driver {
            icd,
            library,
            alone,
            checkup: checkup.unwrap_or_default(),
            together: own
                .iter()
                .filter_map(|platform| take_matching(unmatched, platform))
                .collect(),
            copy: None,
            is_shadowed: false,
            release: None,
            is_filtered: false,
            needs_switch: false,
        };
        if let Some(setup) = setup.filter(|_| driver.checkup.symptom.is_none()) {
            let count: usize = own.iter().map(|platform| platform.devices.len()).sum();
            if let Some(vendor) = driver.vendor().filter(|_| count == 0) {
                driver.is_filtered = count_without(vendor.filters(), setup)? > Some(0);
            } else if count > 0 && driver.mentions("rusticl") {
                let without = count_without(&["RUSTICL_ENABLE"], setup)?;
                driver.needs_switch = without.is_some_and(|without| without < count);
            }
        }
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
        self.path().is_some()
            && self.checkup.cure.is_empty()
            && self.alone.as_ref().is_some_and(is_empty)
    }

    /// What it printed as it failed, or else as it started.
    pub fn output(&self) -> &[String] {
        let at_start = self.alone.as_ref().map_or(&[][..], |alone| &alone.observed.output);
        self.checkup.symptom.as_ref().map_or(at_start, |symptom| &symptom.output)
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

/// How many devices the driver lists without these variables. `None` if none of them is set.
fn count_without(names: &[&'static str], setup: &Setup) -> io::Result<Option<usize>> {
    if names.iter().all(|name| env::var_os(name).is_none()) {
        return Ok(None);
    }
    let variables = setup.variables.iter().cloned().chain(names.iter().map(|&name| (name, None)));
    let experiment =
        Experiment::run(setup.icds, variables.collect(), &names_only(), setup.timeouts)?;
    Ok(Some(devices(&experiment).count()))
}
