//! Reading a worker's answers as an outcome.

use super::outcome::{Device, Key, Phase, Platform, Stage, Symptom};
use crate::catalog::*;
use crate::doctor::knowledge::vendors::Vendor;
use crate::probe::Observed;
use crate::snapshot::{Culprit, DeviceId, DeviceList, Failure, Resource, Snapshot, Step, Subject};

/// What came of the test kernel on a device.
pub type KernelResult = (DeviceId, Result<(), Failure>);

/// The listing says which devices there are, since a fault may have cut the longer `report` short.
pub fn platforms(listing: &Snapshot, report: &Snapshot, kernels: &[KernelResult]) -> Vec<Platform> {
    let mut platforms = Vec::new();
    for platform in &listing.platforms {
        let mut devices = Vec::new();
        for (id, subject) in platform.listed(DeviceList::Online) {
            let (stage, failure) = match kernels.iter().find(|(own, _)| *own == id) {
                Some((_, Ok(()))) => (Stage::Computed, None),
                Some((_, Err(failure))) => progress(failure),
                None => progress_in_report(report.device(id)),
            };
            devices.push(device(subject, stage, failure));
        }
        platforms.push(Platform {
            name: platform.subject().name(CL_PLATFORM_NAME),
            version: platform.subject().name(CL_PLATFORM_VERSION),
            devices,
        });
    }
    platforms
}

fn progress_in_report(device: Option<Subject>) -> (Stage, Option<Failure>) {
    match device.and_then(|device| device.answer(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)) {
        None => (Stage::Listed, None),
        Some(Err(failure)) if failure.step.queried().is_none() || failure.is_skipped() => {
            progress(failure)
        }
        // Even if the question about it has no answer, the report's kernel was built.
        Some(_) => (Stage::Built, None),
    }
}

fn device(subject: Subject, stage: Stage, failure: Option<Failure>) -> Device {
    Device {
        name: subject.name(CL_DEVICE_NAME).trim().into(),
        key: key(subject),
        driver_version: subject.text(CL_DRIVER_VERSION).map(|version| version.trim().into()),
        is_available: subject.number(CL_DEVICE_AVAILABLE) != Some(0),
        is_discrete: subject.number(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(0),
        stage,
        failure,
    }
}

/// The stage before the step that failed. What was skipped, or cut short by the deadline, is no failure.
fn progress(failure: &Failure) -> (Stage, Option<Failure>) {
    if failure.is_skipped() || failure.is_deadline() {
        return (Stage::Listed, None);
    }
    let stage = match failure.step {
        Step::Create(Resource::Context) => Stage::Listed,
        Step::Create(Resource::Program | Resource::Kernel) | Step::BuildProgram => {
            Stage::HasContext
        }
        _ => Stage::Built,
    };
    (stage, Some(failure.clone()))
}

pub fn key(device: Subject) -> Key {
    let platform = device.name(CL_PLATFORM_NAME);
    // Simulators report every type at once.
    if !has_only_type(device, names::TYPE_GPU) {
        return Key { platform, ..Key::default() };
    }
    Key {
        platform,
        is_gpu: true,
        vendor: device.number(CL_DEVICE_VENDOR_ID).and_then(Vendor::of_id),
        address: device.stated_address(),
        uuid: device.uuid(),
    }
}

fn has_only_type(device: Subject, wanted: u64) -> bool {
    device.number(CL_DEVICE_TYPE).is_some_and(|bits| bits & !names::TYPE_DEFAULT == wanted)
}

pub fn should_compute(device: Subject) -> bool {
    device.number(CL_DEVICE_AVAILABLE) == Some(1)
        && device.number(CL_DEVICE_COMPILER_AVAILABLE) == Some(1)
        && !has_only_type(device, names::TYPE_CUSTOM)
}

/// A crash or hang comes first, and then an error that costs all of a platform's devices.
pub fn symptom(
    snapshot: &Snapshot,
    platforms: &[Platform],
    observed: &Observed,
) -> Option<Symptom> {
    let on_devices = on_devices(platforms);
    if on_devices.as_ref().is_some_and(|symptom| symptom.failure.is_fault()) {
        return on_devices;
    }
    let refusals: Vec<&Failure> =
        snapshot.platforms.iter().filter_map(|platform| platform.online.as_ref().err()).collect();
    if let Some(fault) = observed.faults.iter().find(|fault| fault.failure.is_certain_fault()) {
        let phase = match fault.culprit {
            Culprit::Loader => Phase::Start,
            _ if refusals.contains(&&fault.failure) => Phase::List,
            _ => Phase::Query,
        };
        return Some(of_fault(phase, &fault.failure));
    }
    if let Some(failure) = observed.exit_failure.as_ref().filter(|f| f.is_certain_fault()) {
        return Some(of_fault(Phase::Exit, failure));
    }
    let errors: Vec<&Failure> = refusals.into_iter().filter(|f| f.code().is_some()).collect();
    match errors.first() {
        Some(&first) => {
            let evidence = errors.iter().map(ToString::to_string).collect();
            Some(Symptom { phase: Phase::List, failure: first.clone(), evidence })
        }
        None => on_devices,
    }
}

pub fn of_fault(phase: Phase, failure: &Failure) -> Symptom {
    Symptom { phase, failure: failure.clone(), evidence: vec![format!("it {}", failure.told())] }
}

/// The gravest of the devices' failures, with all of them as evidence.
fn on_devices(platforms: &[Platform]) -> Option<Symptom> {
    let mut symptoms = Vec::new();
    let mut evidence = Vec::new();
    for device in platforms.iter().flat_map(|platform| &platform.devices) {
        let Some(failure) = &device.failure else { continue };
        let place = device.key.address.map(|address| format!(" at {}", address.with_domain()));
        evidence.push(format!("{}{}: {failure}", device.name, place.unwrap_or_default()));
        let phase = Phase::After(device.stage);
        symptoms.push(Symptom { phase, failure: failure.clone(), evidence: Vec::new() });
    }
    let gravest = symptoms.into_iter().min_by_key(|s| (!s.failure.is_fault(), s.is_busy()))?;
    Some(Symptom { evidence, ..gravest })
}
