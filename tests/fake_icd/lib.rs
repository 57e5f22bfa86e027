//! A simulated OpenCL driver. It reads the profile at its own path plus `.profile`, so that
//! copies of it can be different drivers in one process.
//! See docs/contributing/simulated-driver.md.
//!
//! It shares no code with the product, or a wrong id would agree with itself.

#![allow(non_snake_case, clippy::missing_safety_doc, reason = "the entry points are OpenCL's")]

mod commands;
mod fault;
mod kernels;
mod memory;
mod model;
mod profile;
mod system;

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::sync::{LazyLock, Mutex};
use std::{ptr, slice};

use fault::{Place, fire};
use profile::{Platform, Reply, Subject};

const DEVICE_NOT_FOUND: i32 = -1;
const INVALID_VALUE: i32 = -30;
const INVALID_PLATFORM: i32 = -32;
const FREE_MEMORY_AMD: u32 = 0x4039;

type Handle = *const Object;
type Address = *const c_void;

/// Every handle: a platform, a device, or anything that was made for some devices.
#[repr(C)]
struct Object {
    dispatch: &'static [usize; 200],
    platform: usize,
    devices: Vec<usize>,
    /// A buffer's contents and flags.
    bytes: Mutex<Vec<u8>>,
    flags: u64,
    /// What a context holds of its `exclusive` devices.
    locks: Vec<File>,
    /// Of a program or a kernel.
    source: String,
    /// A kernel's name, and its arguments by index.
    name: String,
    arguments: Mutex<BTreeMap<usize, usize>>,
    pending: Mutex<commands::Pending>,
}

struct Driver {
    profile: profile::Profile,
    platforms: Vec<Object>,
    devices: Vec<Vec<Object>>,
}

static PROFILE_PATH: LazyLock<String> = LazyLock::new(|| system::own_path() + ".profile");

static DRIVER: LazyLock<Driver> = LazyLock::new(|| {
    let profile = profile::parse(&std::fs::read_to_string(&*PROFILE_PATH).expect("a profile"));
    let numbered = || profile.platforms.iter().enumerate();
    let devices = |(p, platform): (usize, &Platform)| {
        (0..platform.devices.len()).map(|d| object(p, vec![d])).collect()
    };
    let platforms = numbered().map(|(p, _)| object(p, Vec::new())).collect();
    let devices = numbered().map(devices).collect();
    Driver { profile, platforms, devices }
});

/// The slots of `cl_icd_dispatch`.
static DISPATCH: LazyLock<[usize; 200]> = LazyLock::new(|| {
    let mut table = [0; 200];
    for (slot, function) in [
        (1, platform_info as Address),
        (2, device_ids as Address),
        (3, device_info as Address),
        (4, create_context as Address),
        (5, create_context_from_type as Address),
        (7, release_context as Address),
        (8, context_info as Address),
        (9, commands::create_queue as Address),
        (11, release as Address),
        (14, commands::create_buffer as Address),
        (15, commands::create_image as Address),
        (18, commands::release_buffer as Address),
        (19, image_formats as Address),
        (26, create_program as Address),
        (29, release as Address),
        (30, build_program as Address),
        (33, build_info as Address),
        (34, create_kernel as Address),
        (35, no_kernels as Address),
        (37, release as Address),
        (38, commands::set_argument as Address),
        (40, work_group_info as Address),
        (47, commands::finish as Address),
        (48, commands::read as Address),
        (49, commands::write as Address),
        (52, commands::write_image as Address),
        (56, commands::map as Address),
        (58, commands::unmap as Address),
        (59, commands::launch as Address),
    ] {
        table[slot] = function as usize;
    }
    table
});

fn object(platform: usize, devices: Vec<usize>) -> Object {
    let (bytes, flags, locks, source, name, arguments, pending) = Default::default();
    let dispatch = &*DISPATCH;
    Object { dispatch, platform, devices, bytes, flags, locks, source, name, arguments, pending }
}

impl Object {
    fn platform(&self) -> &'static Platform {
        &DRIVER.profile.platforms[self.platform]
    }

    fn subjects(&self) -> impl Iterator<Item = &'static Subject> {
        self.devices.iter().map(|&device| &self.platform().devices[device])
    }

    fn handles(&self) -> impl Iterator<Item = Handle> {
        self.devices.iter().map(|&device| ptr::from_ref(&DRIVER.devices[self.platform][device]))
    }

    /// Fires each device's faults for this place, after the platform's, up to the first error.
    fn fire(&self, place: Place) -> Result<(), i32> {
        self.subjects().try_for_each(|device| {
            fire(&self.platform().own.faults, place).and_then(|()| fire(&device.faults, place))
        })
    }

    fn into_context(mut self) -> Result<Object, i32> {
        let is_exclusive = |device: &Subject| device.faults.iter().any(|f| f.kind == "exclusive");
        let exclusive = self.devices.iter().zip(self.subjects()).filter(|(_, d)| is_exclusive(d));
        self.locks = exclusive.map(|(&device, _)| fault::occupy(self.platform, device)).collect();
        self.fire(Place::Context).map(|()| self)
    }

    /// This platform's devices of a type, as one object.
    fn of_type(&self, wanted: u64, with_offline: bool) -> Result<Object, i32> {
        let devices = self.platform().devices.iter().enumerate();
        let usable = devices.filter(|(_, device)| with_offline || !device.offline);
        let usable = usable.filter(|(_, device)| fire(&device.faults, Place::Listed).is_ok());
        let found: Vec<usize> = match wanted {
            1 => usable.map(|(index, _)| index).take(1).collect(),
            0xFFFF_FFFF => usable.map(|(index, _)| index).collect(),
            _ => usable.filter(|(_, d)| d.device_type() & wanted != 0).map(|(i, _)| i).collect(),
        };
        if found.is_empty() { Err(DEVICE_NOT_FOUND) } else { Ok(object(self.platform, found)) }
    }
}

/// The out-parameters of a `clGet*Info` call.
struct Out<'a>(usize, *mut u8, Option<&'a mut usize>);

impl Out<'_> {
    fn give(self, bytes: &[u8], claimed: usize) -> i32 {
        let Out(room, buffer, size) = self;
        if !buffer.is_null() {
            if room < claimed {
                return INVALID_VALUE;
            }
            // SAFETY: the caller's buffer has `room` bytes, and no reply claims less than it has.
            unsafe { buffer.copy_from(bytes.as_ptr(), bytes.len()) };
        }
        if let Some(size) = size {
            *size = claimed;
        }
        0
    }

    fn answer(self, subject: &Subject, id: u32, owner: &Object) -> i32 {
        if let Err(code) = fire(&subject.faults, Place::Info(id)) {
            return code;
        }
        let mut bytes = match subject.replies.get(&id) {
            Some(Reply::Bytes(bytes)) => bytes.clone(),
            Some(Reply::Error(code)) => return *code,
            // As ROCm does, which cannot be asked for this list's size.
            Some(Reply::Peers) if self.1.is_null() => return INVALID_VALUE,
            Some(Reply::Peers) => {
                let all = DRIVER.devices[owner.platform].iter().map(ptr::from_ref);
                pack(all.filter(|&device| !ptr::eq(device, owner)))
            }
            None if id == 0x1031 => pack([ptr::from_ref(&DRIVER.platforms[owner.platform])]),
            None => return INVALID_VALUE,
        };
        let is_strict = |f: &fault::Fault| f.place == Place::Info(id) && f.kind == "aligned";
        assert!(self.1.addr().is_multiple_of(128) || !subject.faults.iter().any(is_strict));
        let claimed = fault::distort(&subject.faults, id, &mut bytes);
        self.give(&bytes, claimed)
    }
}

fn pack(handles: impl IntoIterator<Item = Handle>) -> Vec<u8> {
    handles.into_iter().flat_map(|handle| (handle as usize).to_ne_bytes()).collect()
}

fn list(handles: Vec<Handle>, room: u32, out: *mut Handle, count: Option<&mut u32>) -> i32 {
    if !out.is_null() {
        // SAFETY: the caller's array has `room` elements.
        unsafe { out.copy_from(handles.as_ptr(), handles.len().min(room as usize)) };
    }
    if let Some(count) = count {
        *count = handles.len() as u32;
    }
    0
}

fn created(result: Result<Object, i32>, status: Option<&mut i32>) -> Option<Box<Object>> {
    if let Some(status) = status {
        *status = result.as_ref().err().copied().unwrap_or(0);
    }
    result.ok().map(Box::new)
}

/// The value of one context property.
fn property(mut properties: *const usize, name: usize) -> Option<usize> {
    // SAFETY: properties are null, or pairs ended by 0.
    unsafe {
        while !properties.is_null() && *properties != 0 {
            if *properties == name {
                return Some(*properties.add(1));
            }
            properties = properties.add(2);
        }
    }
    None
}

extern "C" fn on_unload() {
    _ = fire(&DRIVER.profile.faults, Place::Unload);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> Address {
    static LOADED: LazyLock<bool> = LazyLock::new(|| {
        let loaded = fire(&DRIVER.profile.faults, Place::Load).is_ok();
        // SAFETY: the C library runs a library's exit handlers before it unloads that library.
        unsafe { libc::atexit(on_unload) };
        loaded
    });
    // SAFETY: the loader passes a C string.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" if *LOADED => platform_ids as Address,
        b"clGetPlatformInfo" if *LOADED => platform_info as Address,
        _ => ptr::null(),
    }
}

extern "C" fn platform_ids(room: u32, out: *mut Handle, count: Option<&mut u32>) -> i32 {
    match fire(&DRIVER.profile.faults, Place::PlatformIds) {
        Ok(()) => list(DRIVER.platforms.iter().map(ptr::from_ref).collect(), room, out, count),
        Err(code) => code,
    }
}

extern "C" fn platform_info(
    platform: &Object,
    id: u32,
    room: usize,
    buffer: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    Out(room, buffer, size).answer(&platform.platform().own, id, platform)
}

extern "C" fn device_ids(
    platform: &Object,
    wanted: u64,
    room: u32,
    out: *mut Handle,
    count: Option<&mut u32>,
) -> i32 {
    match fire(&platform.platform().own.faults, Place::DeviceIds)
        .and_then(|()| platform.of_type(wanted, false))
    {
        Ok(found) => list(found.handles().collect(), room, out, count),
        Err(code) => code,
    }
}

extern "C" fn device_info(
    device: &Object,
    id: u32,
    room: usize,
    buffer: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    let out = Out(room, buffer, size);
    if id == FREE_MEMORY_AMD
        && let Some(bytes) = memory::free_bytes(device)
    {
        let kibibytes = [(bytes >> 10).to_ne_bytes(); 2].concat();
        return out.give(&kibibytes, kibibytes.len());
    }
    out.answer(&device.platform().devices[device.devices[0]], id, device)
}

extern "C" fn create_context(
    _properties: Address,
    count: u32,
    devices: *const &Object,
    _notify: Address,
    _data: Address,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    // SAFETY: the caller passes `count` of this driver's devices.
    let devices = unsafe { slice::from_raw_parts(devices, count as usize) };
    let context = object(devices[0].platform, devices.iter().map(|d| d.devices[0]).collect());
    created(context.into_context(), status)
}

extern "C" fn create_context_from_type(
    properties: *const usize,
    wanted: u64,
    _notify: Address,
    _data: Address,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    let named = property(properties, 0x1084);
    let is_named = |platform: &&Object| named.is_none_or(|at| ptr::eq(*platform, at as Handle));
    let context =
        DRIVER.platforms.iter().find(is_named).ok_or(INVALID_PLATFORM).and_then(|platform| {
            let context = platform.of_type(wanted, property(properties, 0x403F).is_some())?;
            context.into_context()
        });
    created(context, status)
}

extern "C" fn context_info(
    context: &Object,
    id: u32,
    room: usize,
    buffer: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    let bytes = match id {
        0x1081 => pack(context.handles()),
        0x1083 => (context.devices.len() as u32).to_ne_bytes().to_vec(),
        _ => return INVALID_VALUE,
    };
    Out(room, buffer, size).give(&bytes, bytes.len())
}

/// The profile has a list under an id of the image type and then the flags, or one for all under 0.
extern "C" fn image_formats(
    context: &Object,
    flags: u64,
    image_type: u32,
    room: u32,
    out: *mut u8,
    count: Option<&mut u32>,
) -> i32 {
    let device = context.subjects().next().expect("a context has a device");
    let ids = [image_type << 16 | flags as u32, 0];
    let Some(id) = ids.into_iter().find(|id| device.replies.contains_key(id)) else {
        return list(Vec::new(), 0, ptr::null_mut(), count);
    };
    let mut size = 0;
    let status = Out(room as usize * 8, out, Some(&mut size)).answer(device, id, context);
    if let Some(count) = count {
        *count = (size / 8).try_into().unwrap_or(u32::MAX);
    }
    status
}

extern "C" fn create_program(
    context: &Object,
    _count: u32,
    source: &*const u8,
    length: Option<&usize>,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    // SAFETY: the caller's first string has this length, where one is given.
    let source =
        String::from_utf8_lossy(unsafe { slice::from_raw_parts(*source, *length.unwrap_or(&0)) });
    created(
        Ok(Object { source: source.into(), ..object(context.platform, context.devices.clone()) }),
        status,
    )
}

extern "C" fn build_program(
    program: &Object,
    _count: u32,
    device: &&Object,
    _: Address,
    _: Address,
    _: Address,
) -> i32 {
    if device.subjects().any(|device| device.faults.iter().any(|fault| fault.kind == "save")) {
        std::fs::write(format!("{}.cl", *PROFILE_PATH), &program.source).unwrap();
    }
    device.fire(Place::Build).err().unwrap_or(0)
}

extern "C" fn build_info(
    _program: &Object,
    _device: &Object,
    _id: u32,
    room: usize,
    buffer: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    let log = b"simulated \x1b[1mbuild log\n\0";
    Out(room, buffer, size).give(log, log.len())
}

extern "C" fn create_kernel(
    program: &Object,
    name: *const c_char,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    let kernel = object(program.platform, program.devices.clone());
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into();
    created(Ok(Object { name, source: program.source.clone(), ..kernel }), status)
}

/// It has no compiler to find them.
extern "C" fn no_kernels(
    _program: &Object,
    room: u32,
    out: *mut Handle,
    count: Option<&mut u32>,
) -> i32 {
    list(Vec::new(), room, out, count)
}

extern "C" fn work_group_info(
    _kernel: &Object,
    device: &Object,
    id: u32,
    room: usize,
    buffer: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    device_info(device, id, room, buffer, size)
}

extern "C" fn release_context(context: Box<Object>) -> i32 {
    context.fire(Place::Release).err().unwrap_or(0)
}

extern "C" fn release(_object: Box<Object>) -> i32 {
    0
}
