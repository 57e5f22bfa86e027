//! Programs and their kernels, each for one device.

use std::ffi::CString;
use std::ptr;

use cl3::{kernel, program};

use super::context::{Context, Owned};
use super::decode::{self, c_string};
use super::fetch::Room;
use super::loader::Loader;
use super::queue::Buffer;
use super::session::Handle;
use crate::catalog::Param;
use crate::snapshot::Failure;
use crate::terminal::say;

/// Starts the source of a kernel that uses `double`.
pub const ENABLE_DOUBLE: &str = "\
#if defined(cl_amd_fp64) && !defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif";
pub const ENABLE_HALF: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable";

pub struct Program {
    owned: Owned,
    device: Handle,
}

impl Program {
    /// A failed build shows its log.
    pub fn build(context: &Context, device: Handle, source: &str) -> Result<Self, Failure> {
        let owned = context.0.create("program", program::release_program, || {
            program::create_program_with_source(context.0.handle, &[source])
        })?;
        let built = owned.attempt("build program", || {
            program::build_program(owned.handle, &[device], c"", None, ptr::null_mut())
        });
        let program = Program { owned, device };
        built.inspect_err(|_| program.show_log())?;
        Ok(program)
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel, Failure> {
        let name = CString::new(name).expect("our kernels' names have no NUL");
        let create = || kernel::create_kernel(self.owned.handle, &name);
        let owned = self.owned.create("kernel", kernel::release_kernel, create)?;
        Ok(Kernel { owned, device: self.device })
    }

    fn show_log(&self) {
        let Ok(loader) = Loader::get() else { return };
        let (handle, id) = (self.owned.handle, program::CL_PROGRAM_BUILD_LOG);
        let get = |room, buffer, size| {
            loader.api.clGetProgramBuildInfo(handle, self.device, id, room, buffer, size)
        };
        let log = self.owned.fetch("CL_PROGRAM_BUILD_LOG", Room::String, &get);
        let log = c_string(&log.unwrap_or_default());
        if !log.trim().is_empty() {
            say("=== CL_PROGRAM_BUILD_LOG ===");
            log.lines().for_each(say);
        }
    }
}

pub struct Kernel {
    pub owned: Owned,
    device: Handle,
}

impl Kernel {
    /// The most work items that a group of this kernel can have.
    pub fn largest_group(&self) -> Option<u64> {
        const ID: u32 = kernel::CL_KERNEL_WORK_GROUP_SIZE;
        let bytes = self.fetch(ID, "CL_KERNEL_WORK_GROUP_SIZE", Room::Fixed(size_of::<usize>()));
        Some(usize::from_ne_bytes(bytes.ok()?.try_into().ok()?) as u64)
    }

    pub fn info(&self, param: &Param) -> Result<Vec<u8>, Failure> {
        self.fetch(param.id, param.symbol, decode::room(param.kind))
    }

    fn fetch(&self, id: u32, symbol: &str, room: Room) -> Result<Vec<u8>, Failure> {
        let (api, handle) = (Loader::get()?.api, self.owned.handle);
        let get = |room, buffer, size| {
            api.clGetKernelWorkGroupInfo(handle, self.device, id, room, buffer, size)
        };
        self.owned.fetch(symbol, room, &get)
    }

    pub fn set_buffer(&self, index: u32, buffer: &Buffer) -> Result<(), Failure> {
        self.set(index, &buffer.owned.handle)
    }

    pub fn set_word(&self, index: u32, word: u32) -> Result<(), Failure> {
        self.set(index, &word)
    }

    fn set<T>(&self, index: u32, value: &T) -> Result<(), Failure> {
        // SAFETY: the driver copies `size_of::<T>()` bytes from a reference to a `T`.
        self.owned.attempt("set kernel argument", || unsafe {
            kernel::set_kernel_arg(
                self.owned.handle,
                index,
                size_of::<T>(),
                ptr::from_ref(value).cast(),
            )
        })
    }
}
