//! Asks one group of drivers all that is in the plan: plain queries first, then those that need a
//! context.

use std::slice;

use super::batch::Mode;
use super::lanes::{self, Sheet};
use super::supervisor::{Stall, Supervisor};
use crate::catalog::codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use crate::catalog::images::IMAGE_FORMATS_2D_READ;
use crate::catalog::{self, Gate, Object, platform_ext};
use crate::protocol::{GetInfo, ListDevices, ListImageFormats, LoaderVersion, PlatformId, Target};
use crate::snapshot::{Answer, Answers, DeviceId, Devices, Failure, Loader, Plan, Platform, Query};

const HAS_OFFLINE_DEVICES: Gate = platform_ext("cl_amd_offline_devices");

pub fn list_devices(supervisor: &mut Supervisor, platform: PlatformId, offline: bool) -> Devices {
    Ok(vec![Answers::new(); supervisor.list(ListDevices { platform, offline })?.len()])
}

pub fn ask_loader(supervisor: &mut Supervisor, plan: &Plan) -> Option<Loader> {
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

/// Asks the platforms, and then their selected online devices.
pub fn ask_online(supervisor: &mut Supervisor, platforms: &mut [Platform], plan: &Plan) {
    let sheets = platforms.iter_mut().map(|platform| Sheet {
        target: Target::Platform(PlatformId::of(platform)),
        platform: None,
        answers: &mut platform.answers,
    });
    let queries = Queries::new(plan, Object::Platform, false);
    lanes::run(
        supervisor,
        sheets.collect(),
        &|s, sheets, stops| queries.ask(s, sheets, stops),
        true,
    );

    let sheets = platforms.iter_mut().flat_map(|p| device_sheets(p, plan, false)).collect();
    let queries = Queries::new(plan, Object::Device, false);
    lanes::run(
        supervisor,
        sheets,
        &|s, sheets, stops| queries.ask(s, sheets, stops),
        plan.has_follow_up,
    );
}

/// The context that lists a platform's offline devices stays open on its online ones too. So they
/// come last, one platform at a time, in one worker.
pub fn ask_offline(supervisor: &mut Supervisor, platforms: &mut [Platform], plan: &Plan) {
    let offers = |p: &&mut Platform| p.subject().meets(&HAS_OFFLINE_DEVICES) == Some(true);
    for platform in platforms.iter_mut().filter(|_| plan.offline_queries.is_some()).filter(offers) {
        platform.offline = Some(list_devices(supervisor, PlatformId::of(platform), true));
        let mut sheets = device_sheets(platform, plan, true);
        Queries::new(plan, Object::Device, true).ask(supervisor, &mut sheets, false);
    }
}

fn device_sheets<'a>(platform: &'a mut Platform, plan: &Plan, offline: bool) -> Vec<Sheet<'a>> {
    let list = if offline { platform.offline.as_mut() } else { Some(&mut platform.online) };
    let ids = (0..).map(|index| DeviceId { platform: platform.number, offline, index });
    let selected = ids
        .zip(list.into_iter().flatten().flatten())
        .filter(|(id, _)| plan.selection.has_device(*id));
    let platform = Some(&platform.answers);
    selected.map(|(id, answers)| Sheet { target: Target::Device(id), platform, answers }).collect()
}

/// What to ask of each platform, or of each device.
struct Queries {
    /// Each round asks what the answers of the earlier ones allow, of all sheets at once.
    rounds: Vec<Vec<Query>>,
    /// For a snapshot, all the other plain queries, whether or not they apply.
    rest: Vec<Query>,
    kernel: Vec<Query>,
    kernel_mode: Mode,
    image_formats: Vec<Query>,
}

impl Queries {
    fn new(plan: &Plan, object: Object, offline: bool) -> Queries {
        let wanted = plan.all_queries(offline);
        let all = catalog::all().filter(|_| plan.exhaustive);
        let all = Vec::from_iter(all.map(|param| Query { param, gate: Gate::Always }));
        let of = |object, queries: &[Query]| {
            Vec::from_iter(queries.iter().copied().filter(|query| query.param.object == object))
        };
        let plain = of(object, &wanted);
        let rounds = plain.chunk_by(|a, b| a.round() == b.round()).map(Vec::from).collect();
        let mut image_formats = of(Object::Context, &wanted);
        image_formats.retain(|_| object == Object::Device && !offline);
        let mut kernel = of(Object::Kernel, &[wanted, all.clone()].concat());
        kernel.retain(|_| object == Object::Device);
        let kernel_mode = if offline { Mode::Sequential } else { Mode::Concurrent };
        Queries { rounds, rest: of(object, &all), kernel, kernel_mode, image_formats }
    }

    fn ask(&self, supervisor: &mut Supervisor, sheets: &mut [Sheet], stops: bool) -> Option<Stall> {
        let mut ask_plain = |supervisor: &mut Supervisor, queries: &[Query]| {
            let (indices, calls) = calls(sheets, queries);
            let (answers, stall) = match stops {
                true => supervisor.ask_until_stall(&calls),
                false => {
                    (supervisor.ask(&calls, Mode::Sequential).into_iter().map(Some).collect(), None)
                }
            };
            store(sheets, &indices, &calls, answers);
            stall
        };
        if let Some(stall) = self.rounds.iter().find_map(|round| ask_plain(supervisor, round)) {
            return Some(stall);
        }
        // Faults in queries that do not apply must not cost a device the kernel query that does.
        let records = supervisor.faults.records.clone();
        let stall = ask_plain(supervisor, &self.rest);
        supervisor.faults.records = records;
        if stall.is_none() {
            let (indices, calls) = calls(sheets, &self.kernel);
            let answers = supervisor.ask(&calls, self.kernel_mode);
            store(sheets, &indices, &calls, answers.into_iter().map(Some).collect());
            self.ask_image_formats(supervisor, sheets);
        }
        stall
    }

    /// One call gives all of a device's lists. Its failure stands for the first.
    fn ask_image_formats(&self, supervisor: &mut Supervisor, sheets: &mut [Sheet]) {
        let call = |(index, sheet): (usize, &Sheet)| {
            let Target::Device(device) = sheet.target else { return None };
            let (_, lists) = calls(slice::from_ref(sheet), &self.image_formats);
            let mut ids = Vec::from_iter(lists.iter().map(|list| list.id));
            ids.sort_by_cached_key(|&id| id != IMAGE_FORMATS_2D_READ.id);
            (!ids.is_empty()).then_some((index, ListImageFormats { device, ids }))
        };
        let (indices, calls): (Vec<_>, Vec<_>) = sheets.iter().enumerate().filter_map(call).unzip();
        let answers = supervisor.ask(&calls, Mode::Concurrent);
        for ((index, call), answer) in indices.into_iter().zip(calls).zip(answers) {
            let lists = match answer {
                Ok(lists) => lists.into_iter().map(Ok).collect(),
                Err(failure) => vec![Err(failure)],
            };
            sheets[index].answers.extend(call.ids.into_iter().zip(lists));
        }
    }
}

/// The calls for the queries that are unanswered and may apply, and the index of each one's sheet.
fn calls(sheets: &[Sheet], queries: &[Query]) -> (Vec<usize>, Vec<GetInfo>) {
    let (mut indices, mut calls) = (Vec::new(), Vec::new());
    for (index, sheet) in sheets.iter().enumerate() {
        let (subject, first) = (sheet.subject(), calls.len());
        for Query { param, gate } in queries {
            let call = GetInfo::new(sheet.target, param);
            let is_open = subject.answer(param).is_none() && subject.meets(gate) != Some(false);
            if is_open && !calls[first..].contains(&call) {
                indices.push(index);
                calls.push(call);
            }
        }
    }
    (indices, calls)
}

fn store(sheets: &mut [Sheet], indices: &[usize], calls: &[GetInfo], answers: Vec<Option<Answer>>) {
    for ((&index, call), answer) in indices.iter().zip(calls).zip(answers) {
        sheets[index].answers.extend(answer.map(|answer| (call.id, answer)));
    }
}
