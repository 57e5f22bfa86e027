//! Asks one group of drivers all that is in the plan: plain queries first, slow calls together last.

use std::ops::Range;

use super::null_platform::NullProbe;
use super::process::{Mode, typed};
use super::supervisor::Supervisor;
use crate::catalog::{self, Gate, Object, platform_ext};
use crate::cl::codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use crate::protocol::{GetInfo, ListDevices, LoaderVersion, PlatformId, Target};
use crate::snapshot::{
    Answer, Answers, Devices, Failure, Loader, Plan, Platform, Query, Snapshot, Subject,
};

const HAS_OFFLINE_DEVICES: Gate = platform_ext("cl_amd_offline_devices");

/// Adds the platforms with these numbers to the snapshot. The `primary` group of drivers also
/// answers for the loader and the NULL platform.
pub fn ask_plan(
    supervisor: &mut Supervisor,
    numbers: Range<u32>,
    plan: &Plan,
    primary: bool,
    snapshot: &mut Snapshot,
) {
    let null =
        (primary && !numbers.is_empty()).then_some(PlatformId::Null(snapshot.platform_count));
    let ids = numbers.map(PlatformId::Listed).chain(null.filter(|_| plan.null_platform));
    let mut platforms = Vec::new();
    for id in ids.filter(|id| plan.selection.has_platform(id.number())) {
        let platform = Platform::new(id.number(), list_devices(supervisor, id, false));
        platforms.push(Platform { is_null: Some(id) == null, ..platform });
    }

    let queries = Queries::new(plan);
    queries.ask_in_rounds(Object::Platform, supervisor, &mut platforms);
    for platform in &mut platforms {
        if plan.offline_queries.is_some()
            && platform.subject().meets(&HAS_OFFLINE_DEVICES) == Some(true)
        {
            platform.offline = Some(list_devices(supervisor, PlatformId::of(platform), true));
        }
    }
    queries.ask_in_rounds(Object::Device, supervisor, &mut platforms);
    if primary && plan.loader {
        snapshot.loader = ask_loader(supervisor, plan);
    }

    let kernel_calls = queries.calls(&platforms, |query| query.param.object == Object::Kernel);
    let null = null.filter(|_| plan.null_behavior);
    let null_probe = null.map(|null| NullProbe::begin(supervisor, null, &platforms));
    let null_calls = null_probe.iter().flat_map(NullProbe::slow_calls);
    let calls = Vec::from_iter(kernel_calls.iter().cloned().map(Into::into).chain(null_calls));
    let mut answers = supervisor.ask_any(&calls, Mode::Concurrent).into_iter();
    store(&mut platforms, &kernel_calls, answers.by_ref().map(typed::<GetInfo>));
    if plan.exhaustive {
        // Queries that do not apply to a device come last: if they crash its driver until the
        // device is given up, those that do apply have been answered.
        let calls = Queries::everything(plan).calls(&platforms, |_| true);
        store(&mut platforms, &calls, supervisor.ask(&calls, Mode::Sequential));
    }
    snapshot.platforms.extend(platforms);
    if let Some(probe) = null_probe {
        snapshot.null_behavior = probe.finish(answers, snapshot);
    }
}

fn list_devices(supervisor: &mut Supervisor, platform: PlatformId, offline: bool) -> Devices {
    let count = supervisor.list(ListDevices { platform, offline })?;
    Ok(vec![Answers::new(); count as usize])
}

fn ask_loader(supervisor: &mut Supervisor, plan: &Plan) -> Option<Loader> {
    let detected_version = Some(supervisor.ask_one(LoaderVersion {}).ok()?);
    let mut params: Vec<_> = plan.queries.iter().map(|query| query.param).collect();
    params.retain(|param| param.object == Object::Loader);
    let calls: Vec<_> = params.iter().map(|param| GetInfo::new(Target::Loader, param)).collect();
    let ids = params.iter().map(|param| param.id);
    let mut answers: Answers = ids.zip(supervisor.ask(&calls, Mode::Sequential)).collect();
    let is_missing = |failure: &Failure| failure.code() == Some(DLOPEN_FUNCTION_NOT_AVAILABLE);
    answers.retain(|_, answer| !answer.as_ref().is_err_and(is_missing));
    Some(Loader { detected_version, answers })
}

/// The plan's queries, and those that their gates depend on.
struct Queries<'a> {
    plan: &'a Plan,
    online: Vec<Query>,
    offline: Vec<Query>,
}

impl Queries<'_> {
    fn new(plan: &Plan) -> Queries<'_> {
        Queries { plan, online: plan.all_queries(false), offline: plan.all_queries(true) }
    }

    fn everything(plan: &Plan) -> Queries<'_> {
        let params = catalog::all().filter(|param| param.object != Object::Loader);
        let all: Vec<_> = params.map(|param| Query { param, gate: Gate::Always }).collect();
        Queries { plan, online: all.clone(), offline: all }
    }

    /// Each round asks what the answers of the earlier ones allow, of all subjects at once.
    fn ask_in_rounds(&self, of: Object, supervisor: &mut Supervisor, platforms: &mut [Platform]) {
        let last = self.online.iter().chain(&self.offline).map(Query::round).max();
        for now in 0..=last.unwrap_or_default() {
            let chosen = |query: &Query| query.param.object == of && query.round() == now;
            let calls = self.calls(platforms, chosen);
            store(platforms, &calls, supervisor.ask(&calls, Mode::Sequential));
        }
    }

    /// The calls for the `chosen` queries that are unanswered and may apply, on the selected subjects.
    fn calls(&self, platforms: &[Platform], chosen: impl Fn(&Query) -> bool) -> Vec<GetInfo> {
        let [online, offline] = [&self.online, &self.offline]
            .map(|queries| queries.iter().filter(|query| chosen(query)).collect::<Vec<_>>());
        let mut calls = Vec::new();
        let mut add = |queries: &[&Query], target: Target, subject: Subject| {
            let first = calls.len();
            for Query { param, gate } in queries {
                let call = GetInfo::new(target, param);
                let fits_target =
                    (param.object == Object::Platform) == matches!(target, Target::Platform(_));
                if fits_target
                    && subject.answer(param).is_none()
                    && subject.meets(gate) != Some(false)
                    && !calls[first..].contains(&call)
                {
                    calls.push(call);
                }
            }
        };
        for platform in platforms {
            add(&online, Target::Platform(PlatformId::of(platform)), platform.subject());
            for (id, device) in platform.listed(false).chain(platform.listed(true)) {
                if self.plan.selection.has_device(id) {
                    add(if id.offline { &offline } else { &online }, Target::Device(id), device);
                }
            }
        }
        calls
    }
}

fn store(platforms: &mut [Platform], calls: &[GetInfo], answers: impl IntoIterator<Item = Answer>) {
    for (call, answer) in calls.iter().zip(answers) {
        if let Some(answers) = answers_of(platforms, call.target) {
            answers.insert(call.id, answer);
        }
    }
}

fn answers_of(platforms: &mut [Platform], target: Target) -> Option<&mut Answers> {
    let mut platforms = platforms.iter_mut();
    match target {
        Target::Loader => None,
        Target::Platform(id) => Some(&mut platforms.find(|p| p.number == id.number())?.answers),
        Target::Device(id) => {
            let platform = platforms.find(|platform| platform.number == id.platform)?;
            let devices =
                if id.offline { platform.offline.as_mut()? } else { &mut platform.online };
            devices.as_mut().ok()?.get_mut(id.index as usize)
        }
    }
}
