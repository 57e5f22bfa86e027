//! How a worker's environment differs from the user's, and what an experiment records of a worker.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::snapshot::{Failure, Fault, Icd};
use crate::streams::say;
use crate::sys::HAS_ICD_FILES;
use crate::sys::temp::TempFolder;
use crate::sys::threads::lock;
use crate::text::decode_utf8;

const MAX_LINES: usize = 200;

/// The variables that keep drivers from storing what they compile. The test kernel differs on every
/// run, so it would fill their caches.
pub const NO_KERNEL_CACHES: [(&str, &str); 4] = [
    ("CUDA_CACHE_DISABLE", "1"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("NEO_CACHE_PERSISTENT", "0"),
    ("POCL_KERNEL_CACHE", "0"),
];

/// A name, and its value unless it is unset.
pub type Variable = (OsString, Option<OsString>);

#[derive(Default)]
pub struct WorkerEnv {
    /// A private vendors folder.
    vendors: Option<TempFolder>,
    variables: Vec<Variable>,
    pub output: Output,
}

/// What becomes of the lines that drivers print.
#[derive(Clone, Default)]
pub enum Output {
    /// They go to stderr, and so do notices of long waits.
    #[default]
    Shown,
    Dropped,
    /// In an experiment.
    Recorded(Recorder),
}

impl Output {
    pub fn pass_on(&self, line: &[u8]) {
        let line = decode_utf8(line.trim_ascii_end()).replace('\t', "    ");
        match self {
            Output::Shown => say(line),
            Output::Dropped => {}
            Output::Recorded(recorder) => recorder.record_line(line),
        }
    }
}

impl WorkerEnv {
    /// With `icds`, only those drivers load, and in that order, which can decide whether they clash.
    /// Where there are no ICD files, all load.
    pub fn new(
        icds: Option<&[Icd]>,
        variables: Vec<Variable>,
        output: Output,
    ) -> io::Result<WorkerEnv> {
        let vendors = match icds {
            Some(icds) if HAS_ICD_FILES => {
                Some(TempFolder::new("clinfo-vendors-", |folder| register(icds, folder))?)
            }
            _ => None,
        };
        Ok(WorkerEnv { vendors, variables, output })
    }

    pub fn apply(&self, command: &mut Command) {
        if let Some(vendors) = &self.vendors {
            // The CUDA toolkit's loader needs the slash at the end.
            command.env("OCL_ICD_VENDORS", vendors.path().join("")).env_remove("OCL_ICD_FILENAMES");
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
}

fn register(icds: &[Icd], folder: &Path) -> io::Result<()> {
    for number in 0..icds.len() {
        File::create(folder.join(format!("{number}.icd")))?;
    }
    // Loaders go by the order of the directory, which names do not control.
    let entries: Vec<_> = fs::read_dir(folder)?.collect::<io::Result<_>>()?;
    for (entry, icd) in entries.iter().zip(icds) {
        fs::write(entry.path(), &icd.contents)?;
    }
    Ok(())
}

/// What was seen of an experiment from outside. The libraries and `is_stuck` need /proc.
#[derive(Clone, Default)]
pub struct Observed {
    pub faults: Vec<Fault>,
    pub output: Vec<String>,
    /// The files that were mapped at the end.
    pub libraries: BTreeSet<PathBuf>,
    /// Whether one that hung was waiting inside the kernel.
    pub is_stuck: bool,
    /// The crash or hang in the drivers' destructors, when the worker was told to exit normally.
    pub exit_failure: Option<Failure>,
}

#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Observed>>);

impl Recorder {
    pub fn observed(&self) -> MutexGuard<'_, Observed> {
        lock(&self.0)
    }

    fn record_line(&self, line: String) {
        let output = &mut self.observed().output;
        if output.len() < MAX_LINES && !line.trim().is_empty() {
            output.push(line);
        }
    }

    pub fn record_libraries(&self, process: u32) {
        let maps = fs::read_to_string(format!("/proc/{process}/maps")).unwrap_or_default();
        let files = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
        self.observed()
            .libraries
            .extend(files.filter(|file| file.contains(".so")).map(PathBuf::from));
    }

    pub fn record_state(&self, process: u32) {
        let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        let mut states =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
        self.observed().is_stuck |= states.any(|status| status.contains("\nState:\tD"));
    }
}
