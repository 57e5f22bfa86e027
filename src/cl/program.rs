//! Programs and their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use cl3::kernel::{
    CL_KERNEL_FUNCTION_NAME, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE,
    CL_KERNEL_WORK_GROUP_SIZE, create_kernel,
};
use cl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG, build_program,
    create_program_with_source,
};
use opencl3::kernel;

use super::context::Context;
use super::info::{self, BufferSize};
use super::loader::Loader;
use super::owned::{self, Owned};
use super::platform::Device;
use super::step::{Result, announce, attempt, call, create};
use crate::catalog::{CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, Kind, Param};
use crate::snapshot::{Failure, Step};

/// More than this is a driver's mistake.
const MAX_KERNELS: u32 = 1 << 20;
const MAX_BINARY_BYTES: usize = 1 << 28;

pub type Program = Owned<owned::Program>;
pub type Kernel = Owned<kernel::Kernel>;

impl Program {
    pub fn new(context: &Context, source: &str) -> Result<Program> {
        Owned::create(|| {
            Ok(owned::Program(create_program_with_source(context.0.get(), &[source])?))
        })
    }

    /// From SPIR-V, through OpenCL 2.1's function.
    pub fn from_il(context: &Context, il: &[u8]) -> Result<Program> {
        let (api, context) = (Loader::get()?.api, context.0.get());
        let make = |code| api.clCreateProgramWithIL(context, il.as_ptr().cast(), il.len(), code);
        Ok(Program::adopt(owned::Program(create("clCreateProgramWithIL", make)?)))
    }

    pub fn from_binary(context: &Context, device: Device, binary: &[u8]) -> Result<Program> {
        let (api, context, device) = (Loader::get()?.api, context.0.get(), device.inner.id());
        let program = create("clCreateProgramWithBinary", |code| {
            let (size, start) = (binary.len(), binary.as_ptr());
            api.clCreateProgramWithBinary(context, 1, &device, &size, &start, null_mut(), code)
        })?;
        Ok(Program::adopt(owned::Program(program)))
    }

    /// Compiles the parts one by one, and links them.
    pub fn link(context: &Context, device: Device, parts: &[Program]) -> Result<Program> {
        let (api, context, device) = (Loader::get()?.api, context.0.get(), device.inner.id());
        let parts: Vec<_> = parts.iter().map(|part| part.0.get()).collect();
        let options = c"".as_ptr();
        for &part in &parts {
            call("clCompileProgram", || {
                api.clCompileProgram(part, 1, &device, options, 0, null(), null(), None, null_mut())
            })?;
        }
        let program = create("clLinkProgram", |code| {
            let (count, parts) = (parts.len() as u32, parts.as_ptr());
            api.clLinkProgram(context, 1, &device, options, count, parts, None, null_mut(), code)
        })?;
        Ok(Program::adopt(owned::Program(program)))
    }

    pub fn build(&self, device: Device, options: &str) -> Result<()> {
        // A command line cannot hold a NUL.
        let options = CString::new(options).unwrap_or_default();
        let build =
            || Ok(build_program(self.0.get(), &[device.inner.id()], &options, None, null_mut())?);
        attempt(Step::BuildProgram, build)
    }

    /// Of a program that was built for one device.
    pub fn binary(&self) -> Result<Vec<u8>> {
        let (api, id, word) = (Loader::get()?.api, self.0.get(), size_of::<usize>());
        let mut size = 0usize;
        call("clGetProgramInfo", || {
            let to = (&raw mut size).cast();
            api.clGetProgramInfo(id, CL_PROGRAM_BINARY_SIZES, word, to, null_mut())
        })?;
        if size > MAX_BINARY_BYTES {
            let step = Step::Get("CL_PROGRAM_BINARY_SIZES".into());
            return Err(Failure::malformed(step, format!("claims {size} bytes")));
        }
        let mut binary = vec![0u8; size];
        let mut start = binary.as_mut_ptr();
        call("clGetProgramInfo", || {
            api.clGetProgramInfo(id, CL_PROGRAM_BINARIES, word, (&raw mut start).cast(), null_mut())
        })?;
        Ok(binary)
    }

    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        let (api, id, mut count) = (Loader::get()?.api, self.0.get(), 0);
        let name = "clCreateKernelsInProgram";
        call(name, || api.clCreateKernelsInProgram(id, 0, null_mut(), &raw mut count))?;
        if count > MAX_KERNELS {
            return Err(Failure::malformed(Step::Function(name.into()), format!("claims {count}")));
        }
        let mut handles = vec![null_mut(); count as usize];
        if count > 0 {
            call(name, || {
                api.clCreateKernelsInProgram(id, count, handles.as_mut_ptr(), null_mut())
            })?;
        }
        handles.retain(|handle| !handle.is_null());
        Ok(handles.into_iter().map(|handle| Kernel::adopt(kernel::Kernel::new(handle))).collect())
    }

    pub fn build_log(&self, device: Device) -> Result<Vec<u8>> {
        let (api, id, device) = (Loader::get()?.api, self.0.get(), device.inner.id());
        announce(&Step::Get("CL_PROGRAM_BUILD_LOG".into()));
        info::fetch("CL_PROGRAM_BUILD_LOG", BufferSize::String, &|size, to, out| {
            api.clGetProgramBuildInfo(id, device, CL_PROGRAM_BUILD_LOG, size, to, out)
        })
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = CString::new(name).expect("our kernels have plain names");
        Owned::create(|| Ok(kernel::Kernel::new(create_kernel(self.0.get(), &name)?)))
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

    pub fn name(&self) -> Result<Vec<u8>> {
        let (api, id) = (Loader::get()?.api, self.0.get());
        announce(&Step::Get("CL_KERNEL_FUNCTION_NAME".into()));
        info::fetch("CL_KERNEL_FUNCTION_NAME", BufferSize::String, &|size, to, out| {
            api.clGetKernelInfo(id, CL_KERNEL_FUNCTION_NAME, size, to, out)
        })
    }

    pub fn largest_group(&self, device: Device) -> Option<u64> {
        self.number(device, CL_KERNEL_WORK_GROUP_SIZE, "CL_KERNEL_WORK_GROUP_SIZE", Kind::Size)
    }

    pub fn local_bytes(&self, device: Device) -> Option<u64> {
        self.number(device, CL_KERNEL_LOCAL_MEM_SIZE, "CL_KERNEL_LOCAL_MEM_SIZE", Kind::Ulong)
    }

    pub fn private_bytes(&self, device: Device) -> Option<u64> {
        self.number(device, CL_KERNEL_PRIVATE_MEM_SIZE, "CL_KERNEL_PRIVATE_MEM_SIZE", Kind::Ulong)
    }

    /// The largest power of two up to `wanted` that a work group of this kernel can have.
    pub fn group_size(&self, device: Device, wanted: u64) -> u64 {
        let own = self.largest_group(device).unwrap_or(wanted);
        1 << wanted.min(own).max(1).ilog2()
    }

    /// These parameters are not in the catalog, because they describe one kernel and not the device.
    fn number(&self, device: Device, id: u32, symbol: &'static str, kind: Kind) -> Option<u64> {
        let param = Param { id, symbol, kind, ..*CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE };
        let bytes = self.info(device, &param).ok()?;
        match kind {
            Kind::Size => Some(usize::from_ne_bytes(bytes.try_into().ok()?) as u64),
            _ => Some(u64::from_ne_bytes(bytes.try_into().ok()?)),
        }
    }
}
