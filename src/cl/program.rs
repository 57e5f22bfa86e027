//! Programs and their kernels.

use std::ptr::null_mut;

use cl3::kernel::CL_KERNEL_WORK_GROUP_SIZE;
use cl3::program::{CL_PROGRAM_BUILD_LOG, build_program};
use opencl3::{kernel, program};

use super::context::Context;
use super::info::{self, BufferSize};
use super::loader::Loader;
use super::owned::Owned;
use super::platform::Device;
use super::step::{Result, announce, attempt};
use crate::catalog::Param;
use crate::snapshot::Step;

pub type Program = Owned<program::Program>;
pub type Kernel = Owned<kernel::Kernel>;

impl Program {
    pub fn new(context: &Context, source: &str) -> Result<Program> {
        Owned::create(|| program::Program::create_from_source(&context.0, source))
    }

    /// Without warnings, which some compilers count on stderr.
    pub fn build(&self, device: Device) -> Result<()> {
        let build =
            || Ok(build_program(self.0.get(), &[device.inner.id()], c"-w", None, null_mut())?);
        attempt(Step::BuildProgram, build)
    }

    pub fn build_log(&self, device: Device) -> Result<Vec<u8>> {
        let (api, id, device) = (Loader::get()?.api, self.0.get(), device.inner.id());
        announce(&Step::Get("CL_PROGRAM_BUILD_LOG".into()));
        info::fetch("CL_PROGRAM_BUILD_LOG", BufferSize::String, &|size, to, out| {
            api.clGetProgramBuildInfo(id, device, CL_PROGRAM_BUILD_LOG, size, to, out)
        })
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Owned::create(|| kernel::Kernel::create(&self.0, name))
    }
}

impl Kernel {
    pub fn info(&self, device: Device, param: &Param) -> Result<Vec<u8>> {
        let (api, id, device) = (Loader::get()?.api, self.0.get(), device.inner.id());
        announce(&Step::get(param));
        info::query(param, &|size, to, out| {
            api.clGetKernelWorkGroupInfo(id, device, param.id, size, to, out)
        })
    }

    /// The largest power of two up to `wanted` that a work group of this kernel can have.
    pub fn group_size(&self, device: Device, wanted: u64) -> u64 {
        let bytes = self.info(device, &WORK_GROUP_SIZE).ok().and_then(|b| b.try_into().ok());
        let own = bytes.map_or(wanted, |bytes| usize::from_ne_bytes(bytes) as u64);
        1 << wanted.min(own).max(1).ilog2()
    }
}

/// It is not in the catalog, because it describes one kernel and not the device.
const WORK_GROUP_SIZE: Param = Param {
    id: CL_KERNEL_WORK_GROUP_SIZE,
    symbol: "CL_KERNEL_WORK_GROUP_SIZE",
    ..*crate::catalog::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
};
