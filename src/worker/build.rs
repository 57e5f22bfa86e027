//! Building a user's program.

use super::compile::{build_log, load_spirv};
use super::decode::c_string;
use crate::cl::{Context, Device, Program};
use crate::protocol::BuildFile;
use crate::protocol::feature::{Built, Code, KernelInfo};
use crate::snapshot::Failure;

pub fn build_file(
    context: &Context,
    device: Device,
    call: &BuildFile,
) -> Result<Built<Vec<KernelInfo>>, Failure> {
    let program = match &call.code {
        Code::Source(source) => Program::new(context, source)?,
        Code::Spirv(module) => load_spirv(context, device, module)?,
    };
    let result = program.build(device, &call.options).and_then(|()| describe(&program, device));
    Ok(Built { result, log: build_log(&program, device) })
}

fn describe(program: &Program, device: Device) -> Result<Vec<KernelInfo>, Failure> {
    let mut kernels = Vec::new();
    for kernel in program.kernels()? {
        kernels.push(KernelInfo {
            name: c_string(&kernel.name()?),
            work_group_size: kernel.largest_group(device),
            local_memory: kernel.local_bytes(device),
            private_memory: kernel.private_bytes(device),
        });
    }
    Ok(kernels)
}
