//! Taking a step: it is announced before the driver is called, and named in the failure.

use std::ffi::c_void;
use std::sync::OnceLock;

use opencl3::error_codes::{CL_SUCCESS, ClError};

use crate::catalog::codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use crate::snapshot::{Cause, Failure, Step};

pub type Result<T> = std::result::Result<T, Failure>;

static LISTENER: OnceLock<fn(&Step)> = OnceLock::new();

/// Has `listener` told of each step before it is taken, so that a crash can be traced to it.
/// The first step of a list or an info query is left out: the caller knows it, and they are many.
pub fn on_announcement(listener: fn(&Step)) {
    _ = LISTENER.set(listener);
}

pub fn announce(step: &Step) {
    if let Some(listener) = LISTENER.get() {
        listener(step);
    }
}

/// Announces a step, and takes it.
pub(super) fn attempt<T>(step: Step, call: impl FnOnce() -> opencl3::Result<T>) -> Result<T> {
    announce(&step);
    named(step, call())
}

pub(super) fn named<T>(step: Step, result: opencl3::Result<T>) -> Result<T> {
    result.map_err(|ClError(code)| Failure::new(step, Cause::Error(code)))
}

/// Reads what one of the loader's entry points returned, which is `None` if the loader lacks it.
pub(super) fn status(returned: Option<i32>) -> opencl3::Result<()> {
    match returned.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(()),
        code => Err(ClError(code)),
    }
}

/// Calls one of the loader's entry points that returns a status.
pub(super) fn call(name: &'static str, function: impl FnOnce() -> Option<i32>) -> Result<()> {
    attempt(Step::Function(name.into()), || status(function()))
}

/// Calls one that returns an object, and puts its status where it is told to.
pub(super) fn create(
    name: &'static str,
    function: impl FnOnce(*mut i32) -> Option<*mut c_void>,
) -> Result<*mut c_void> {
    let (step, mut code) = (Step::Function(name.into()), CL_SUCCESS);
    announce(&step);
    let object = function(&raw mut code);
    named(step.clone(), status(object.map(|_| code)))?;
    object.filter(|object| !object.is_null()).ok_or(Failure::malformed(step, "gave NULL"))
}
