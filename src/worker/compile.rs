//! Building our kernels.

use super::decode::c_string;
use crate::cl::{Context, Device, Program};
use crate::snapshot::Failure;
use crate::streams::say;

/// Starts the source of a kernel that uses `double`.
pub const ENABLE_DOUBLE: &str = "\
#if defined(cl_amd_fp64) && !defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif";
pub const ENABLE_HALF: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable";

/// A failed build prints its log on stderr.
pub fn compile(context: &Context, device: Device, source: &str) -> Result<Program, Failure> {
    let program = Program::new(context, source)?;
    let Err(error) = program.build(device) else { return Ok(program) };
    let log = c_string(&program.build_log(device).unwrap_or_default());
    if !log.trim().is_empty() {
        say("=== CL_PROGRAM_BUILD_LOG ===");
        for line in log.lines() {
            say(line);
        }
    }
    Err(error)
}
