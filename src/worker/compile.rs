//! Building programs.

use super::ask;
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

/// Some compilers count their warnings on stderr.
pub const NO_WARNINGS: &str = "-w";

pub fn build_log(program: &Program, device: Device) -> String {
    c_string(&program.build_log(device).unwrap_or_default())
}

/// Through the core function where the device has it, and otherwise through the extension's.
pub fn load_spirv(context: &Context, device: Device, module: &[u8]) -> Result<Program, Failure> {
    if ask::is_since(device, 2, 1)? {
        Program::from_il(context, module)
    } else {
        Program::from_il_khr(context, device, module)
    }
}

pub fn compile(context: &Context, device: Device, source: &str) -> Result<Program, Failure> {
    let program = Program::new(context, source)?;
    build(&program, device, NO_WARNINGS).map(|()| program)
}

/// A failed build prints its log on stderr.
pub fn build(program: &Program, device: Device, options: &str) -> Result<(), Failure> {
    let Err(error) = program.build(device, options) else { return Ok(()) };
    let log = build_log(program, device);
    if !log.trim().is_empty() {
        say("=== CL_PROGRAM_BUILD_LOG ===");
        for line in log.lines() {
            say(line);
        }
    }
    Err(error)
}
