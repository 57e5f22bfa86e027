//! Opening a driver's library as a loader would, to learn why the loader drops it.

use std::{env, mem};

use super::loader::{LOADER_INFO, address, extension_function};
use super::protocol::LIBRARIES;
use crate::snapshot::{Answer, Cause, Failure, Value};
use crate::sys;

pub fn open_libraries(action: &str) -> Answer {
    let mut path = None;
    for name in env::var(LIBRARIES).unwrap_or_default().lines() {
        let opened = super::loader::open(name);
        let library = opened.map_err(|reason| Failure::new(action, Cause::NoLoader(reason)))?;
        let offers = |function| extension_function(&library, function).is_some();
        let entry = address(&library, "clGetExtensionFunctionAddress");
        let is_driver = address(&library, "clIcdGetPlatformIDsKHR").is_some()
            || (offers(c"clIcdGetPlatformIDsKHR") && !offers(LOADER_INFO));
        path = entry.filter(|_| is_driver).and_then(sys::library_path);
        // The next one must meet what this one has loaded.
        mem::forget(library);
    }
    Ok(Value::Text(path.unwrap_or_default()))
}
