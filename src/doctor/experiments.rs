//! What experiments ask, and reading their results.

use serde::Serialize;

use crate::catalog::*;
use crate::fields::Field;
use crate::probe::Experiment;
use crate::report::View;
use crate::snapshot::{DeviceId, DeviceList, Failure, Plan, Selection, Subject};

/// A platform, and the names of its devices.
#[derive(Clone, PartialEq, Serialize)]
pub struct PlatformSummary {
    pub name: String,
    pub version: String,
    pub devices: Vec<String>,
}

/// All that the report asks, so that any driver which would crash C clinfo is found.
pub fn whole_report() -> Plan {
    View::default().plan()
}

/// Enough to tell platforms and devices apart.
pub fn names_only() -> Plan {
    let queries = [CL_PLATFORM_NAME, CL_PLATFORM_VERSION, CL_DEVICE_NAME, CL_DEVICE_TYPE];
    let queries =
        queries.map(Into::into).into_iter().chain(Field::named("pci").queries()).collect();
    Plan { queries, loader: true, ..Plan::default() }
}

pub fn devices(experiment: &Experiment) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
    static ALL: Selection = Selection(Vec::new());
    experiment.snapshot.devices(&ALL)
}

pub fn platforms(experiment: &Experiment) -> Vec<PlatformSummary> {
    let name = |device: Subject| device.name(CL_DEVICE_NAME).trim().into();
    let listed = experiment.snapshot.platforms.iter().map(|platform| PlatformSummary {
        name: platform.subject().name(CL_PLATFORM_NAME),
        version: platform.subject().name(CL_PLATFORM_VERSION),
        devices: platform.listed(DeviceList::Online).map(|(_, device)| name(device)).collect(),
    });
    listed.collect()
}

/// The error that kept the report's trivial kernel from being built.
pub fn build_failure(device: Subject<'_>) -> Option<&Failure> {
    let failure = device.answer(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?.as_ref().err();
    failure.filter(|failure| failure.code().is_some() && failure.step.queried().is_none())
}

pub fn has_unbuildable(experiment: &Experiment) -> bool {
    devices(experiment).any(|(_, device)| build_failure(device).is_some())
}

/// Whether it is only a GPU. Simulators report every type at once.
pub fn is_gpu(device: Subject) -> bool {
    device.number(CL_DEVICE_TYPE).is_some_and(|bits| bits & !names::TYPE_DEFAULT == names::TYPE_GPU)
}

/// Removes and returns the same platform from the list, even if it has other devices there.
pub fn take_matching(
    platforms: &mut Vec<PlatformSummary>,
    own: &PlatformSummary,
) -> Option<PlatformSummary> {
    let is_own =
        |other: &PlatformSummary| (&other.name, &other.version) == (&own.name, &own.version);
    let equal = platforms.iter().position(|other| other == own);
    let index = equal.or_else(|| platforms.iter().position(is_own))?;
    Some(platforms.remove(index))
}

pub fn gpu_count(experiment: &Experiment) -> usize {
    devices(experiment).filter(|(_, device)| is_gpu(*device)).count()
}
