//! A diagnosis for scripts.

use std::collections::BTreeMap;
use std::path::Path;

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

#[derive(Serialize)]
pub struct DiagnosisJson<'a> {
    healthy: bool,
    findings: &'a [Finding],
    loader: Option<LoaderJson<'a>>,
    folder: Option<String>,
    variables: BTreeMap<&'static str, String>,
    drivers: Vec<DriverJson<'a>>,
    together: OutcomeJson<'a>,
    device_count: usize,
    gpus: Vec<GpuJson<'a>>,
    nodes: &'a [Node],
    not_examined: Vec<String>,
    distribution: Option<&'a str>,
    program: Option<ProgramJson<'a>>,
    test_root: Option<String>,
}

#[derive(Serialize)]
struct LoaderJson<'a> {
    name: Option<&'a str>,
    version: Option<&'a str>,
    opencl: Option<String>,
    path: Option<String>,
}

#[derive(Serialize)]
struct DriverJson<'a> {
    file: Option<String>,
    key: Option<&'a str>,
    library: String,
    loads: Option<bool>,
    path: Option<String>,
    message: Option<String>,
    alone: Option<OutcomeJson<'a>>,
    together: Vec<PlatformJson<'a>>,
    release: Option<String>,
}

#[derive(Serialize)]
struct OutcomeJson<'a> {
    platforms: Vec<PlatformJson<'a>>,
    faults: &'a [Fault],
}

#[derive(Serialize)]
struct PlatformJson<'a> {
    name: &'a str,
    version: &'a str,
    devices: Vec<&'a str>,
}

#[derive(Serialize)]
struct GpuJson<'a> {
    #[serde(flatten)]
    gpu: &'a Gpu,
    found: Option<bool>,
}

#[derive(Serialize)]
struct ProgramJson<'a> {
    path: String,
    together: Option<OutcomeJson<'a>>,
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
