//! Carries out calls, and keeps the platforms and devices that their numbers stand for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};

use super::compile::compile;
use super::decode::{Handles, decode};
use super::{memory, peak, test_kernel};
use crate::catalog::codes::*;
use crate::catalog::{CL_DEVICE_NAME, CL_DEVICE_PLATFORM, Object, Param, images};
use crate::cl::{self, Context, Device, Library, Loader, Platform};
use crate::protocol::*;
use crate::snapshot::{Answer, ApiVersion, Cause, DeviceId, DeviceRef, Failure, Step, Value};
use crate::sys::threads::lock;

/// A kernel to put kernel queries to, plain enough to get the device's usual work-group multiple.
const PLAIN_KERNEL: &str = "kernel void probe(global float *x) { x[get_global_id(0)] *= 3.0f; }";

#[derive(Default)]
struct Listed {
    platforms: BTreeMap<u32, Platform>,
    devices: BTreeMap<DeviceId, (Platform, Device)>,
    /// By a device's handle, the number that it was first listed under.
    first_ids: HashMap<usize, DeviceId>,
    /// It holds the online devices too, so no other context is made while it lives.
    offline_context: Option<Arc<Context>>,
}

impl Listed {
    fn forget_offline_devices(&mut self) {
        self.devices.retain(|id, _| !id.offline);
        self.first_ids.retain(|_, id| !id.offline);
        self.offline_context = None;
    }
}

#[derive(Default)]
pub struct Session(Mutex<Listed>);

/// Lets the compiler check that `work` gives the type of answer that this call has.
fn handle<C: Call>(call: C, work: impl FnOnce(C) -> Result<C::Answer, Failure>) -> AnyResult {
    work(call).map(C::wrap)
}

impl Session {
    pub fn answer(&self, call: AnyCall) -> AnyResult {
        match call {
            AnyCall::ListPlatforms(call) => handle(call, |call| self.list_platforms(call)),
            AnyCall::ListDevices(call) => handle(call, |call| self.list_devices(call)),
            AnyCall::GetInfo(call) => handle(call, |call| self.info(call.target, call.param())),
            AnyCall::ListImageFormats(call) => handle(call, |call| {
                let (platform, device) = self.device(call.device)?;
                let context = Context::on_device(platform, device)?;
                call.ids.iter().map(|&id| image_formats(&context, id)).collect()
            }),
            AnyCall::LoaderVersion(call) => handle(call, |_| {
                let (major, minor) = Loader::get()?.version();
                Ok(ApiVersion(major, minor))
            }),
            AnyCall::LoaderPath(call) => handle(call, |_| Ok(Loader::get()?.path())),
            AnyCall::OpenLibraries(call) => handle(call, |call| Ok(open_libraries(&call.names))),
            AnyCall::StartLibrary(call) => handle(call, |call| {
                Library::open(&call.name).iter().for_each(Library::start);
                Ok(())
            }),
            AnyCall::Exit(_) => std::process::exit(0),
            AnyCall::FirstDevice(call) => handle(call, |call| {
                let devices = self.platform(call.platform)?.devices(Step::COUNT_DEVICE_IDS)?;
                Ok(devices.first().map(|&device| self.identify(device)))
            }),
            AnyCall::ContextOnDevice(call) => handle(call, |call| {
                Context::on_device(Platform::null(), self.device(call.device)?.1).map(drop)
            }),
            AnyCall::ContextFromType(call) => handle(call, |call| {
                let context = Context::from_type(call.device_type)?;
                Ok(context.devices()?.into_iter().map(|device| self.identify(device)).collect())
            }),
            AnyCall::RunTestKernel(call) => handle(call, |call| {
                let (platform, device) = self.device(call.device)?;
                test_kernel::run(&Context::on_device(platform, device)?, device, call)
            }),
            AnyCall::Measure(call) => {
                handle(call, |call| peak::measure(self.device(call.device)?, call))
            }
            AnyCall::Load(call) => {
                handle(call, |call| peak::soak::load(self.device(call.device)?, call))
            }
            AnyCall::Hold(call) => {
                handle(call, |call| memory::hold(self.device(call.device)?, call))
            }
            AnyCall::Sweep(call) => handle(call, memory::sweep),
            AnyCall::Release(call) => handle(call, |_| {
                peak::release();
                memory::release();
                Ok(())
            }),
        }
    }

    fn list_platforms(&self, call: ListPlatforms) -> Result<u32, Failure> {
        let platforms = empty_if(CL_PLATFORM_NOT_FOUND_KHR, Platform::all())?;
        self.listed().platforms.extend((call.first..).zip(platforms.iter().copied()));
        Ok(platforms.len() as u32)
    }

    fn list_devices(&self, call: ListDevices) -> Result<Vec<DeviceId>, Failure> {
        let (platform, offline) = (self.platform(call.platform)?, call.offline);
        let devices = if offline {
            self.listed().forget_offline_devices();
            let context = Arc::new(Context::with_offline_devices(platform)?);
            let devices = context.devices()?;
            self.listed().offline_context = Some(context);
            devices
        } else {
            empty_if(CL_DEVICE_NOT_FOUND, platform.devices(Step::COUNT_DEVICES))?
        };
        let mut listed = self.listed();
        let add = |(index, device): (u32, Device)| {
            let id = DeviceId { platform: call.platform.number(), offline, index };
            listed.devices.insert(id, (platform, device));
            *listed.first_ids.entry(device.handle()).or_insert(id)
        };
        Ok((0..).zip(devices).map(add).collect())
    }

    fn info(&self, target: Target, param: &Param) -> Answer {
        let bytes = match target {
            Target::Loader => Loader::get()?.info(param)?,
            Target::Platform(id) => self.platform(id)?.info(param)?,
            Target::Device(id) if param.object == Object::Kernel => {
                let (platform, device) = self.device(id)?;
                let kept = self.listed().offline_context.clone().filter(|_| id.offline);
                let context =
                    kept.map_or_else(|| Context::on_device(platform, device).map(Arc::new), Ok)?;
                compile(&context, device, PLAIN_KERNEL)?.kernel("probe")?.info(device, param)?
            }
            Target::Device(id) => self.device(id)?.1.info(param)?,
        };
        let malformed = |why| Failure::malformed(Step::get(param), why);
        decode(param.kind_of_reply(bytes.len(), size_of::<usize>()), &bytes, self)
            .map_err(malformed)
    }

    /// Finds the device among those listed, or else asks it for its platform and name.
    fn identify(&self, device: Device) -> DeviceRef {
        let ask = |param: &Param| {
            cl::announce(&Step::get(param));
            decode(param.kind, &device.info(param).ok()?, self).ok()
        };
        let unlisted = || DeviceRef::Unlisted {
            platform: ask(CL_DEVICE_PLATFORM).and_then(|value| value.number()?.try_into().ok()),
            name: ask(CL_DEVICE_NAME).and_then(|value| Some(value.text()?.into())),
        };
        self.device_at(device.handle()).map_or_else(unlisted, DeviceRef::Listed)
    }

    fn platform(&self, id: PlatformId) -> Result<Platform, Failure> {
        let PlatformId::Listed(number) = id else { return Ok(Platform::null()) };
        let unlisted = || {
            Failure::new(
                Step::Find(format!("platform {number}").into()),
                Cause::Error(CL_INVALID_PLATFORM),
            )
        };
        self.listed().platforms.get(&number).copied().ok_or_else(unlisted)
    }

    fn device(&self, id: DeviceId) -> Result<(Platform, Device), Failure> {
        let unlisted = || {
            Failure::new(Step::Find(format!("device {id}").into()), Cause::Error(CL_INVALID_DEVICE))
        };
        self.listed().devices.get(&id).copied().ok_or_else(unlisted)
    }

    fn listed(&self) -> MutexGuard<'_, Listed> {
        lock(&self.0)
    }
}

impl Handles for Session {
    fn platform_at(&self, handle: usize) -> Option<u32> {
        self.listed().platforms.iter().find(|(_, p)| p.handle() == handle).map(|(&id, _)| id)
    }

    fn device_at(&self, handle: usize) -> Option<DeviceId> {
        self.listed().first_ids.get(&handle).copied()
    }
}

/// OpenCL says "there are none" with an error code.
fn empty_if<T>(code: i32, list: Result<Vec<T>, Failure>) -> Result<Vec<T>, Failure> {
    list.or_else(|e| if e.code() == Some(code) { Ok(Vec::new()) } else { Err(e) })
}

/// Sorted, and each once. An invalid value is how a driver says that it lacks the image type.
fn image_formats(context: &Context, id: u32) -> Answer {
    let formats = match context.image_formats(images::arguments(id)) {
        formats if id == images::IMAGE_FORMATS_2D_READ.id => formats?,
        formats => empty_if(CL_INVALID_VALUE, formats)?,
    };
    Ok(Value::Texts(BTreeSet::from_iter(formats).iter().map(ToString::to_string).collect()))
}

fn open_libraries(names: &[String]) -> Opened {
    let last = names.iter().try_fold(None, |_, name| Ok(Library::open(name)?.driver_path()));
    match last {
        Ok(path) => path.map_or(Opened::NotDriver, |path| Opened::Driver { path }),
        Err(linker_message) => Opened::Unloadable { linker_message },
    }
}
