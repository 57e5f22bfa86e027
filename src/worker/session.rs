//! Carries out calls, and keeps what lasts from one to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::ask;
use super::build::build_file;
use super::compile::compile;
use super::decode::{Handles, decode};
use super::features::{self, Lab};
use super::memory::HeldMemory;
use super::peak::{self, Bench, Soak};
use super::test_kernel;
use crate::catalog::codes::*;
use crate::catalog::{CL_DEVICE_NAME, CL_DEVICE_PLATFORM, Object, Param, images};
use crate::cl::{Context, Device, Library, Loader, Platform};
use crate::protocol::*;
use crate::snapshot::{Answer, Cause, DeviceId, DeviceList, DeviceRef, Failure, Skip, Step, Value};

/// A kernel to put kernel queries to, plain enough to get the device's usual work-group multiple.
const PLAIN_KERNEL: &str = "kernel void probe(global float *x) { x[get_global_id(0)] *= 3.0f; }";

#[derive(Default)]
pub struct Session {
    /// What the numbers in calls stand for.
    platforms: BTreeMap<u32, Platform>,
    devices: BTreeMap<DeviceId, Device>,
    /// By a device's handle, the number that it was first listed under.
    first_ids: HashMap<usize, DeviceId>,
    /// It holds the online devices too, so no other context is made while it lives.
    offline_context: Option<Context>,
    /// What tests keep on a device until `Release`.
    bench: Option<Bench>,
    soak: Option<Soak>,
    memory: Option<HeldMemory>,
    lab: Option<Lab>,
}

impl Session {
    pub fn answer(&mut self, call: AnyCall) -> AnyResult {
        Ok(match call {
            AnyCall::ListPlatforms(call) => AnyAnswer::ListPlatforms(self.list_platforms(call)?),
            AnyCall::ListDevices(call) => AnyAnswer::ListDevices(self.list_devices(call)?),
            AnyCall::GetInfo(call) => AnyAnswer::GetInfo(self.info(call.target, call.param())?),
            AnyCall::ListImageFormats(call) => {
                AnyAnswer::ListImageFormats(self.image_formats(call)?)
            }
            AnyCall::LoaderVersion(_) => AnyAnswer::LoaderVersion(Loader::get()?.version()),
            AnyCall::LoaderPath(_) => AnyAnswer::LoaderPath(Loader::get()?.path()),
            AnyCall::OpenLibraries(call) => AnyAnswer::OpenLibraries(open_libraries(&call.names)),
            AnyCall::StartLibrary(call) => {
                if let Ok(library) = Library::open(&call.name) {
                    library.start();
                }
                AnyAnswer::StartLibrary(())
            }
            AnyCall::Exit(_) => std::process::exit(0),
            AnyCall::FirstDevice(call) => {
                let devices = self.platform(call.platform)?.devices(Step::COUNT_DEVICE_IDS)?;
                AnyAnswer::FirstDevice(devices.first().map(|&device| self.identify(device)))
            }
            AnyCall::ContextOnDevice(call) => {
                Context::without_platform(self.device(call.device)?)?;
                AnyAnswer::ContextOnDevice(())
            }
            AnyCall::ContextFromType(call) => {
                let context = Context::from_type(call.device_type)?;
                let devices = context.devices()?.into_iter();
                AnyAnswer::ContextFromType(devices.map(|device| self.identify(device)).collect())
            }
            AnyCall::RunTestKernel(call) => {
                AnyAnswer::RunTestKernel(test_kernel::run(self.device(call.device)?, &call)?)
            }
            AnyCall::Measure(call) => AnyAnswer::Measure(self.measure(&call)?),
            AnyCall::Load(call) => AnyAnswer::Load(self.load(&call)?),
            AnyCall::Hold(call) => {
                let held = HeldMemory::new(self.device(call.device)?, &call)?;
                AnyAnswer::Hold(held.map(|memory| self.memory.insert(memory).bytes()))
            }
            AnyCall::FindSpill(call) => {
                AnyAnswer::FindSpill(self.memory()?.find_spill(call.pattern)?)
            }
            AnyCall::Sweep(call) => AnyAnswer::Sweep(self.memory()?.sweep(call.old, call.new)?),
            AnyCall::RunCases(call) => {
                AnyAnswer::RunCases(features::run_cases(self.lab(call.device)?, call)?)
            }
            AnyCall::TestApi(call) => {
                AnyAnswer::TestApi(features::test_api(self.lab(call.device)?, call.api)?)
            }
            AnyCall::BuildFile(call) => {
                let lab = self.lab(call.device)?;
                AnyAnswer::BuildFile(build_file(&lab.context, lab.device, &call)?)
            }
            AnyCall::Release(_) => {
                (self.bench, self.soak, self.memory, self.lab) = (None, None, None, None);
                AnyAnswer::Release(())
            }
        })
    }

    fn list_platforms(&mut self, call: ListPlatforms) -> Result<u32, Failure> {
        let platforms = empty_if(CL_PLATFORM_NOT_FOUND_KHR, Platform::all())?;
        self.platforms.extend((call.first..).zip(platforms.iter().copied()));
        Ok(platforms.len() as u32)
    }

    fn list_devices(&mut self, call: ListDevices) -> Result<Vec<DeviceId>, Failure> {
        let platform = self.platform(call.platform)?;
        let devices = if call.list == DeviceList::Offline {
            self.list_offline_devices(platform)?
        } else {
            empty_if(CL_DEVICE_NOT_FOUND, platform.devices(Step::COUNT_DEVICES))?
        };
        let mut first_ids = Vec::new();
        for (index, device) in (0..).zip(devices) {
            let id = DeviceId { platform: call.platform.number(), list: call.list, index };
            self.devices.insert(id, device);
            first_ids.push(*self.first_ids.entry(device.handle()).or_insert(id));
        }
        Ok(first_ids)
    }

    fn list_offline_devices(&mut self, platform: Platform) -> Result<Vec<Device>, Failure> {
        // Those of the last list end with their context.
        self.devices.retain(|id, _| !id.is_offline());
        self.first_ids.retain(|_, id| !id.is_offline());
        self.offline_context = None;

        let context = Context::with_offline_devices(platform)?;
        let devices = context.devices()?;
        self.offline_context = Some(context);
        Ok(devices.into_iter().map(|device| device.of(platform)).collect())
    }

    fn info(&self, target: Target, param: &Param) -> Answer {
        let bytes = match target {
            Target::Loader => Loader::get()?.info(param)?,
            Target::Platform(id) => self.platform(id)?.info(param)?,
            Target::Device(id) if param.object == Object::Kernel => self.kernel_info(id, param)?,
            Target::Device(id) => self.device(id)?.info(param)?,
        };
        let kind = param.kind_of_reply(bytes.len(), size_of::<usize>());
        decode(kind, &bytes, self).map_err(|why| Failure::malformed(Step::get(param), why))
    }

    fn kernel_info(&self, id: DeviceId, param: &Param) -> Result<Vec<u8>, Failure> {
        let device = self.device(id)?;
        let context = match &self.offline_context {
            Some(context) if id.is_offline() => context,
            _ => &Context::on_device(device)?,
        };
        let program = compile(context, device, PLAIN_KERNEL)?;
        program.kernel("probe")?.info(device, param)
    }

    fn image_formats(&self, call: ListImageFormats) -> Result<Vec<Value>, Failure> {
        let context = match &self.lab {
            Some(lab) => &lab.context,
            None => &Context::on_device(self.device(call.device)?)?,
        };
        call.ids.iter().map(|&id| image_format_list(context, id)).collect()
    }

    fn measure(&mut self, call: &Measure) -> Result<Vec<Timing>, Failure> {
        // It is kept from one subtest to the next, to compile once a test.
        self.bench.take_if(|bench| bench.id != call.device || bench.test != call.test);
        let device = self.device(call.device)?;
        let bench = match &mut self.bench {
            Some(bench) => bench,
            none => none.insert(peak::bench_for(device, call)?),
        };
        peak::measure(bench, call.subtest)
    }

    fn load(&mut self, call: &Load) -> Result<Slice, Failure> {
        let device = self.device(call.device)?;
        let soak = match &mut self.soak {
            Some(soak) => soak,
            none => none.insert(Soak::start(device, call)?),
        };
        soak.load(call.time)
    }

    fn memory(&mut self) -> Result<&mut HeldMemory, Failure> {
        self.memory.as_mut().ok_or(Failure::skipped(Step::RunKernel, Skip::NoMemoryHeld))
    }

    /// A worker tests only one device, so any lab that it has is that device's.
    fn lab(&mut self, id: DeviceId) -> Result<&Lab, Failure> {
        let device = self.device(id)?;
        Ok(match &mut self.lab {
            Some(lab) => lab,
            none => none.insert(Lab::new(device)?),
        })
    }

    /// Finds the device among those listed, or else asks it for its platform and name.
    fn identify(&self, device: Device) -> DeviceRef {
        if let Some(id) = self.device_at(device.handle()) {
            return DeviceRef::Listed(id);
        }
        let ask = |param| ask::with_handles(device, param, self).ok();
        DeviceRef::Unlisted {
            platform: ask(CL_DEVICE_PLATFORM).and_then(|value| value.number()?.try_into().ok()),
            name: ask(CL_DEVICE_NAME).and_then(|value| Some(value.text()?.into())),
        }
    }

    fn platform(&self, id: PlatformId) -> Result<Platform, Failure> {
        let PlatformId::Listed(number) = id else { return Ok(Platform::null()) };
        let platform = self.platforms.get(&number).copied();
        platform.ok_or_else(|| unlisted(format!("platform {number}"), CL_INVALID_PLATFORM))
    }

    fn device(&self, id: DeviceId) -> Result<Device, Failure> {
        let device = self.devices.get(&id).copied();
        device.ok_or_else(|| unlisted(format!("device {id}"), CL_INVALID_DEVICE))
    }
}

impl Handles for Session {
    fn platform_at(&self, handle: usize) -> Option<u32> {
        let (number, _) =
            self.platforms.iter().find(|(_, platform)| platform.handle() == handle)?;
        Some(*number)
    }

    fn device_at(&self, handle: usize) -> Option<DeviceId> {
        self.first_ids.get(&handle).copied()
    }
}

fn unlisted(what: String, code: i32) -> Failure {
    Failure::new(Step::Find(what.into()), Cause::Error(code))
}

/// OpenCL says "there are none" with an error code.
fn empty_if<T>(code: i32, list: Result<Vec<T>, Failure>) -> Result<Vec<T>, Failure> {
    match list {
        Err(failure) if failure.code() == Some(code) => Ok(Vec::new()),
        list => list,
    }
}

/// Sorted, and each once. An invalid value is how a driver says that it lacks the image type.
fn image_format_list(context: &Context, id: u32) -> Answer {
    let mut formats = context.image_formats(images::arguments(id));
    if id != images::IMAGE_FORMATS_2D_READ.id {
        formats = empty_if(CL_INVALID_VALUE, formats);
    }
    let formats: BTreeSet<_> = formats?.into_iter().collect();
    Ok(Value::Texts(formats.iter().map(ToString::to_string).collect()))
}

fn open_libraries(names: &[String]) -> Opened {
    let mut last = Opened::NotDriver;
    for name in names {
        last = match Library::open(name) {
            Ok(library) => {
                library.driver_path().map_or(Opened::NotDriver, |path| Opened::Driver { path })
            }
            Err(linker_message) => return Opened::Unloadable { linker_message },
        };
    }
    last
}
