//! A diagnosis for scripts.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::doctor::diagnosis::Diagnosis;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::{Gpu, Node};
use crate::doctor::rules::Finding;
use crate::doctor::trials::program::ProgramCase;
use crate::doctor::trials::{Outcome, Platform};
use crate::probe::LoaderInfo;
use crate::snapshot::Fault;
use crate::sys::HAS_ICD_FILES;

/// What `doctor` found, and the facts that it went by.
#[derive(Serialize, JsonSchema)]
pub struct DiagnosisJson<'a> {
    /// Whether no finding is an error.
    healthy: bool,
    /// The errors, then the warnings, then the notes.
    findings: &'a [Finding],
    /// The ICD loader, or null if it does not open.
    loader: Option<LoaderJson<'a>>,
    /// The folder of ICD files that the loader reads, or whatever else a variable names in its place.
    /// It is null on a system without such files.
    folder: Option<String>,
    /// Those variables that steer OpenCL and are set, with their values.
    variables: BTreeMap<&'static str, String>,
    /// Each driver that is registered with the loader.
    drivers: Vec<DriverJson<'a>>,
    /// What a program sees, with all the drivers loaded.
    together: OutcomeJson<'a>,
    /// How many devices a program sees.
    device_count: usize,
    /// The GPUs that the kernel shows.
    gpus: Vec<GpuJson<'a>>,
    /// The GPUs' files in /dev.
    nodes: &'a [Node],
    /// What could not be looked at, in words.
    not_examined: Vec<String>,
    /// The system's name from os-release, or null.
    distribution: Option<&'a str>,
    /// The program of `--program`, or null without it.
    program: Option<ProgramJson<'a>>,
    /// The folder of CLINFO_TEST_ROOT, or null if the real machine was read.
    test_root: Option<String>,
}

/// What the loader does not tell is null.
#[derive(Serialize, JsonSchema)]
struct LoaderJson<'a> {
    /// Its name.
    name: Option<&'a str>,
    /// Its own version.
    version: Option<&'a str>,
    /// The newest version of OpenCL that it has, such as 3.0.
    opencl: Option<String>,
    /// The file that was opened.
    path: Option<String>,
}

/// A registered driver.
#[derive(Serialize, JsonSchema)]
struct DriverJson<'a> {
    /// Its ICD file, or null if a variable or Windows' registry names it.
    file: Option<String>,
    /// Its registry key on Windows. Otherwise null.
    key: Option<&'a str>,
    /// Its library, as the registration names it.
    library: String,
    /// Whether that library opens, or null if the deadline passed first.
    loads: Option<bool>,
    /// The file that was opened, or null.
    path: Option<String>,
    /// Why it does not open, or null.
    message: Option<String>,
    /// What it gives by itself, or null if it was not tried alone.
    alone: Option<OutcomeJson<'a>>,
    /// Its platforms when all the drivers are loaded.
    together: Vec<PlatformJson<'a>>,
    /// Its version, or null if it tells none.
    release: Option<String>,
}

/// What came of starting some drivers.
#[derive(Serialize, JsonSchema)]
struct OutcomeJson<'a> {
    /// The platforms that were listed.
    platforms: Vec<PlatformJson<'a>>,
    /// The drivers' crashes and hangs.
    faults: &'a [Fault],
}

#[derive(Serialize, JsonSchema)]
struct PlatformJson<'a> {
    /// The platform's name.
    name: &'a str,
    /// Its CL_PLATFORM_VERSION.
    version: &'a str,
    /// The names of its devices.
    devices: Vec<&'a str>,
}

/// A GPU that the kernel shows.
#[derive(Serialize, JsonSchema)]
struct GpuJson<'a> {
    #[serde(flatten)]
    gpu: &'a Gpu,
    /// Whether it is among the devices, or null if it was not looked for.
    found: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct ProgramJson<'a> {
    /// The program's file.
    path: String,
    /// What all the drivers give with its libraries loaded, or null if that could not be tried.
    together: Option<OutcomeJson<'a>>,
    /// How many devices that is, or null likewise.
    device_count: Option<usize>,
}

pub fn json(diagnosis: &Diagnosis) -> DiagnosisJson<'_> {
    let facts = &diagnosis.facts;
    let variables = facts.environment.shown();
    DiagnosisJson {
        healthy: diagnosis.is_healthy(),
        findings: &diagnosis.findings,
        loader: facts.loader.as_ref().ok().map(loader),
        folder: HAS_ICD_FILES.then(|| path(&facts.registrations.location)),
        variables: variables.map(|(name, value)| (name, value.to_string_lossy().into())).collect(),
        drivers: facts.drivers.iter().map(|own| driver(facts, own)).collect(),
        together: outcome(&facts.together),
        device_count: facts.together.devices().count(),
        gpus: facts.gpus().map(|(gpu, s)| GpuJson { gpu, found: facts.is_found(s) }).collect(),
        nodes: &facts.system.nodes,
        not_examined: facts.not_examined(),
        distribution: facts.system.distribution.name.as_deref(),
        program: facts.program.as_ref().map(program),
        test_root: facts.system.made_up_root.as_deref().map(path),
    }
}

fn path(path: &Path) -> String {
    path.to_string_lossy().into()
}

fn loader(loader: &LoaderInfo) -> LoaderJson<'_> {
    LoaderJson {
        name: loader.name.as_deref(),
        version: loader.version.as_deref(),
        opencl: loader.supported().map(|version| version.to_string()),
        path: loader.path.as_deref().map(path),
    }
}

fn driver<'a>(facts: &'a Facts, driver: &'a Driver) -> DriverJson<'a> {
    DriverJson {
        file: driver.icd.file.as_deref().map(path),
        key: facts.registrations.dll(&driver.icd).map(|dll| dll.key.as_str()),
        library: driver.icd.library(),
        loads: if driver.is_unopened() { None } else { Some(driver.load_error().is_none()) },
        path: driver.path().map(path),
        message: driver.load_error(),
        alone: if facts.can_choose_drivers() { driver.alone().map(outcome) } else { None },
        together: platforms(&driver.together),
        release: driver.release(),
    }
}

fn outcome(outcome: &Outcome) -> OutcomeJson<'_> {
    OutcomeJson { platforms: platforms(&outcome.platforms), faults: &outcome.faults }
}

fn platforms(platforms: &[Platform]) -> Vec<PlatformJson<'_>> {
    let mut json = Vec::new();
    for platform @ Platform { name, version, .. } in platforms {
        json.push(PlatformJson { name, version, devices: platform.device_names() });
    }
    json
}

fn program(program: &ProgramCase) -> ProgramJson<'_> {
    let seen = program.outcome.as_ref().ok();
    ProgramJson {
        path: path(&program.path),
        together: seen.map(outcome),
        device_count: seen.map(|outcome| outcome.devices().count()),
    }
}
