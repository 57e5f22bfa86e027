//! A step is one OpenCL function call. Its name is announced before it, and is in its error.

use std::sync::OnceLock;

use opencl3::error_codes::{CL_SUCCESS, ClError, error_text};

pub mod codes {
    pub use opencl3::error_codes::{
        CL_BUILD_PROGRAM_FAILURE, CL_DEVICE_NOT_AVAILABLE, CL_DEVICE_NOT_FOUND,
        CL_INVALID_BUFFER_SIZE, CL_INVALID_DEVICE, CL_INVALID_DEVICE_TYPE, CL_INVALID_KERNEL_NAME,
        CL_INVALID_PLATFORM, CL_INVALID_PROGRAM_EXECUTABLE, CL_INVALID_VALUE,
        CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE,
        CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, CL_PLATFORM_NOT_FOUND_KHR,
        DLOPEN_FUNCTION_NOT_AVAILABLE,
    };
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Error {
    /// The name of the step, such as `build program`.
    pub action: String,
    pub kind: ErrorKind,
}

#[derive(PartialEq)]
pub enum ErrorKind {
    Code(i32),
    Malformed(String),
    NoLoader(String),
}

impl Error {
    pub(super) fn malformed(action: &str, detail: String) -> Error {
        Error { action: action.into(), kind: ErrorKind::Malformed(detail) }
    }
}

pub fn error_name(code: i32) -> &'static str {
    error_text(code)
}

static LISTENER: OnceLock<fn(&str)> = OnceLock::new();

/// Has `listener` told of each step before it is taken, so that a crash can be traced to it.
/// The first step of a list or an info query is left out: the caller knows it, and they are many.
pub fn on_announcement(listener: fn(&str)) {
    _ = LISTENER.set(listener);
}

pub fn announce(action: &str) {
    LISTENER.get().inspect(|listener| listener(action));
}

/// Announces a step, and takes it.
pub(super) fn attempt<T>(action: &str, call: impl FnOnce() -> opencl3::Result<T>) -> Result<T> {
    announce(action);
    named(action, call())
}

pub(super) fn named<T>(action: &str, result: opencl3::Result<T>) -> Result<T> {
    result.map_err(|ClError(code)| Error { action: action.into(), kind: ErrorKind::Code(code) })
}

/// Reads what one of the loader's entry points returned, which is `None` if the loader lacks it.
pub(super) fn status(returned: Option<i32>) -> opencl3::Result<()> {
    match returned.unwrap_or(codes::DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(()),
        code => Err(ClError(code)),
    }
}
