//! What a plan asks of the loader, of one platform and of one device.

use super::supervisor::Supervisor;
use crate::catalog::codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use crate::catalog::images::IMAGE_FORMATS_2D_READ;
use crate::catalog::{self, CL_PLATFORM_NAME, Gate, Object};
use crate::protocol::{
    AnyCall, GetInfo, ListDevices, ListImageFormats, LoaderVersion, PlatformId, Target, typed,
};
use crate::snapshot::{Answers, DeviceId, DeviceList, Devices, Loader, Plan, Query, Subject};

pub fn list_devices(
    supervisor: &mut Supervisor,
    platform: PlatformId,
    list: DeviceList,
) -> Devices {
    let ids = supervisor.list(ListDevices { platform, list })?;
    Ok(vec![Answers::new(); ids.len()])
}

/// A plan's queries, sorted by whom they are put to and when.
pub struct Queries {
    loader: Vec<Query>,
    /// A platform's name, and what the gates of its devices depend on.
    platform_basics: Vec<Query>,
    platform: PlainQueries,
    pub online: DeviceQueries,
    pub offline: DeviceQueries,
}

pub struct DeviceQueries {
    plain: PlainQueries,
    kernel: Vec<Query>,
    image_formats: Vec<Query>,
}

/// Those that need no context.
struct PlainQueries {
    /// Each round asks what the answers of the earlier ones allow.
    rounds: Vec<Vec<Query>>,
    /// For a snapshot, all the others, whether or not they apply.
    rest: Vec<Query>,
}

/// A platform or a device, with its answers so far.
pub struct Sheet<'a> {
    pub target: Target,
    /// A device's platform's answers.
    pub platform: Option<&'a Answers>,
    pub answers: &'a mut Answers,
}

impl Queries {
    pub fn new(plan: &Plan) -> Queries {
        let online = plan.all_queries(DeviceList::Online);
        let mut rest = Vec::new();
        if plan.exhaustive {
            rest.extend(catalog::all().map(|param| Query { param, gate: Gate::Always }));
        }
        let mut needed = vec![CL_PLATFORM_NAME];
        for query in online.iter().filter(|query| query.param.object != Object::Platform) {
            needed.extend(query.gate.inputs());
        }
        let mut platform_basics = of(Object::Platform, &online);
        platform_basics.retain(|query| needed.contains(&query.param));
        let offline = DeviceQueries::new(&plan.all_queries(DeviceList::Offline), &rest);
        Queries {
            loader: of(Object::Loader, &plan.queries),
            platform_basics,
            platform: PlainQueries::new(Object::Platform, &online, &rest),
            online: DeviceQueries::new(&online, &rest),
            offline: DeviceQueries { image_formats: Vec::new(), ..offline },
        }
    }

    pub fn ask_loader(&self, supervisor: &mut Supervisor) -> Option<Loader> {
        let detected_version = Some(supervisor.ask(LoaderVersion {}).ok()?);
        let mut answers = Answers::new();
        for query in &self.loader {
            match supervisor.ask(GetInfo::new(Target::Loader, query.param)) {
                Err(failure) if failure.code() == Some(DLOPEN_FUNCTION_NOT_AVAILABLE) => {}
                answer => _ = answers.insert(query.param.id, answer),
            }
        }
        Some(Loader { detected_version, answers })
    }

    pub fn ask_platform_basics(&self, supervisor: &mut Supervisor, sheet: &mut Sheet) {
        sheet.ask(supervisor, &self.platform_basics);
    }

    pub fn ask_platform(&self, supervisor: &mut Supervisor, sheet: &mut Sheet) {
        self.platform.ask(supervisor, sheet);
    }
}

impl DeviceQueries {
    fn new(wanted: &[Query], rest: &[Query]) -> DeviceQueries {
        DeviceQueries {
            plain: PlainQueries::new(Object::Device, wanted, rest),
            kernel: of(Object::Kernel, &[wanted, rest].concat()),
            image_formats: of(Object::Context, wanted),
        }
    }

    pub fn ask_plain(&self, supervisor: &mut Supervisor, sheet: &mut Sheet) {
        self.plain.ask(supervisor, sheet);
    }

    pub fn need_context(&self) -> bool {
        !self.kernel.is_empty() || !self.image_formats.is_empty()
    }

    pub fn ask_with_context(&self, supervisor: &mut Supervisor, sheet: &mut Sheet) {
        sheet.ask(supervisor, &self.kernel);
        if let Target::Device(device) = sheet.target {
            self.ask_image_formats(supervisor, device, sheet);
        }
    }

    /// One call gives all of a device's lists. Its failure stands for the first.
    fn ask_image_formats(&self, supervisor: &mut Supervisor, device: DeviceId, sheet: &mut Sheet) {
        let mut ids = sheet.open_ids(&self.image_formats);
        if ids.is_empty() {
            return;
        }
        ids.sort_by_key(|&id| id != IMAGE_FORMATS_2D_READ.id);
        match supervisor.ask(ListImageFormats { device, ids: ids.clone() }) {
            Ok(lists) => sheet.answers.extend(ids.into_iter().zip(lists.into_iter().map(Ok))),
            Err(failure) => _ = sheet.answers.insert(ids[0], Err(failure)),
        }
    }
}

impl PlainQueries {
    fn new(object: Object, wanted: &[Query], rest: &[Query]) -> PlainQueries {
        let wanted = of(object, wanted);
        let rounds = wanted.chunk_by(|a, b| a.round() == b.round());
        PlainQueries { rounds: rounds.map(Vec::from).collect(), rest: of(object, rest) }
    }

    fn ask(&self, supervisor: &mut Supervisor, sheet: &mut Sheet) {
        for round in &self.rounds {
            sheet.ask(supervisor, round);
        }
        // Faults in queries that do not apply must not cost a device the kernel query that does.
        let record = supervisor.log().record(sheet.target);
        sheet.ask(supervisor, &self.rest);
        supervisor.log().set_record(sheet.target, record);
    }
}

impl Sheet<'_> {
    fn subject(&self) -> Subject<'_> {
        match self.platform {
            Some(platform) => Subject::new(platform).with_device(self.answers),
            None => Subject::new(self.answers),
        }
    }

    /// The parameters among these that are unanswered and may apply, each once.
    fn open_ids(&self, queries: &[Query]) -> Vec<u32> {
        let subject = self.subject();
        let mut ids = Vec::new();
        for Query { param, gate } in queries {
            let is_open = subject.answer(param).is_none() && !ids.contains(&param.id);
            if is_open && subject.meets(gate) != Some(false) {
                ids.push(param.id);
            }
        }
        ids
    }

    fn ask(&mut self, supervisor: &mut Supervisor, queries: &[Query]) {
        let ids = self.open_ids(queries);
        let calls: Vec<AnyCall> =
            ids.iter().map(|&id| GetInfo { target: self.target, id }.into()).collect();
        for (id, result) in ids.into_iter().zip(supervisor.ask_all(&calls)) {
            self.answers.insert(id, typed::<GetInfo>(result));
        }
    }
}

fn of(object: Object, queries: &[Query]) -> Vec<Query> {
    queries.iter().copied().filter(|query| query.param.object == object).collect()
}
