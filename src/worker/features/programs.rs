//! The tests of programs that are not made from one source.

use super::super::ask;
use super::super::compile::{build, compile, load_spirv};
use super::lab::{AFFINE, AFFINE_SOURCE, Exercise, Lab};
use super::spirv::Module;
use crate::catalog::{CL_DEVICE_ADDRESS_BITS, CL_DEVICE_IL_VERSION, CL_DEVICE_SPIR_VERSIONS};
use crate::cl::Program;
use crate::protocol::feature::{Inconclusive, Spirv};
use crate::snapshot::{ApiVersion, Failure};

fn run(lab: &Lab, program: &Program, function: &'static str) -> Result<(), Failure> {
    Exercise::run(lab, &lab.queue, &program.kernel(AFFINE)?, function)
}

fn build_and_run(
    lab: &Lab,
    program: &Program,
    options: &str,
    function: &'static str,
) -> Result<(), Failure> {
    build(program, lab.device, options)?;
    run(lab, program, function)
}

pub fn binaries(lab: &Lab) -> Result<(), Failure> {
    let binary = compile(&lab.context, lab.device, AFFINE_SOURCE)?.binary()?;
    let program = Program::from_binary(&lab.context, lab.device, &binary)?;
    build_and_run(lab, &program, "", "clCreateProgramWithBinary")
}

pub fn linking(lab: &Lab) -> Result<(), Failure> {
    const LIBRARY: &str = "uint scale(uint x) { return x * 3; }";
    const USER: &str = "
uint scale(uint x);
kernel void affine(global const uint *in, global uint *out, uint key) {
    out[get_global_id(0)] = scale(in[get_global_id(0)]) + key;
}";
    let parts = [Program::new(&lab.context, LIBRARY)?, Program::new(&lab.context, USER)?];
    run(lab, &Program::link(&lab.context, lab.device, &parts)?, "clLinkProgram")
}

pub fn spirv(lab: &Lab, kind: Spirv) -> Result<Result<(), Inconclusive>, Failure> {
    let mut versions = ApiVersion::of_spirv(&ask::text(lab.device, CL_DEVICE_IL_VERSION)?);
    versions.sort();
    let Some(&oldest) = versions.first() else {
        return Ok(Err(Inconclusive("it lists no version of SPIR-V".into())));
    };
    let address_bits = ask::number(lab.device, CL_DEVICE_ADDRESS_BITS)? as u32;
    let module = |version| Module::new(version, address_bits, kind);
    let load = |bytes: Vec<u8>| load_spirv(&lab.context, lab.device, &bytes);
    const FUNCTION: &str = "clCreateProgramWithIL";
    match kind {
        Spirv::EachVersion => {
            for version in versions {
                build_and_run(lab, &load(module(version).with_kernel())?, "", FUNCTION)?;
            }
        }
        Spirv::ThroughExtension => {
            let program =
                Program::from_il_khr(&lab.context, lab.device, &module(oldest).with_kernel())?;
            build_and_run(lab, &program, "", "clCreateProgramWithILKHR")?;
        }
        Spirv::NoIntegerWrap | Spirv::ExpectAssume => {
            build_and_run(lab, &load(module(oldest).with_kernel())?, "", FUNCTION)?;
        }
        Spirv::LinkOnce => {
            let parts =
                [load(module(oldest).with_kernel())?, load(module(oldest).without_kernel())?];
            run(lab, &Program::link(&lab.context, lab.device, &parts)?, "clLinkProgram")?;
        }
    }
    Ok(Ok(()))
}

pub fn spir(lab: &Lab) -> Result<Result<(), Inconclusive>, Failure> {
    if !ask::text(lab.device, CL_DEVICE_SPIR_VERSIONS)?.contains("1.2") {
        return Ok(Err(Inconclusive("it does not list SPIR 1.2".into())));
    }
    let module = super::spir::module(ask::number(lab.device, CL_DEVICE_ADDRESS_BITS)?);
    let program = Program::from_binary(&lab.context, lab.device, &module)?;
    build_and_run(lab, &program, "-x spir -spir-std=1.2", "clCreateProgramWithBinary").map(Ok)
}
