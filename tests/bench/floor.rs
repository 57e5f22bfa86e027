//! The least that any clinfo must do: list platforms and devices, and exit.

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;

type Handle = *mut c_void;
type GetPlatforms = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32;
type GetDevices = unsafe extern "system" fn(Handle, u64, u32, *mut Handle, *mut u32) -> i32;

const ALL_TYPES: u64 = 0xFFFF_FFFF;

fn main() -> Result<(), Box<dyn Error>> {
    // SAFETY: the types are the C declarations, and each array has the length that is passed.
    unsafe {
        let loader = Box::leak(Box::new(libloading::Library::new("libOpenCL.so.1")?));
        let get_platforms = loader.get::<GetPlatforms>("clGetPlatformIDs")?;
        let get_devices = loader.get::<GetDevices>("clGetDeviceIDs")?;
        let platforms = list(|length, out, count| get_platforms(length, out, count));
        let devices = |&platform: &Handle| {
            list(|length, out, count| get_devices(platform, ALL_TYPES, length, out, count)).len()
        };
        match platforms.iter().map(devices).sum::<usize>() {
            0 => Err("no device".into()),
            _ => Ok(()),
        }
    }
}

fn list(get: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Vec<Handle> {
    let mut count = 0;
    get(0, null_mut(), &raw mut count);
    let mut handles = vec![null_mut(); count as usize];
    get(count, handles.as_mut_ptr(), null_mut());
    handles
}
