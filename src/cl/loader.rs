//! The ICD loader, and opening a driver's library without it.

use std::ffi::{CStr, c_char, c_void};
use std::mem::{self, ManuallyDrop};
use std::sync::OnceLock;
use std::{env, ptr};

use cl3::OpenClRuntime;

use super::info;
use super::step::Result;
use crate::catalog::Param;
use crate::snapshot::{ApiVersion, Cause, Failure, Step};
use crate::streams::note;
use crate::sys::{self, LOADER_NAME};

/// For each version after 1.0, an entry point that it introduced.
const ENTRY_POINTS: [(ApiVersion, &str); 6] = [
    (ApiVersion(1, 1), "clCreateSubBuffer"),
    (ApiVersion(1, 2), "clCreateImage"),
    (ApiVersion(2, 0), "clSVMAlloc"),
    (ApiVersion(2, 1), "clGetHostTimer"),
    (ApiVersion(2, 2), "clSetProgramSpecializationConstant"),
    (ApiVersion(3, 0), "clSetContextDestructorCallback"),
];

/// To the dynamic linker, this name is the program with all that is preloaded into it.
const WHOLE_PROGRAM: &str = "";
const LOADER_INFO: &CStr = c"clGetICDLoaderInfoOCLICD";
const LIST_PLATFORMS: &CStr = c"clIcdGetPlatformIDsKHR";

type GetAddress = unsafe extern "system" fn(*const c_char) -> Option<GetLoaderInfo>;
type GetLoaderInfo = unsafe extern "system" fn(u32, usize, *mut c_void, *mut usize) -> i32;
type ListPlatforms = unsafe extern "system" fn(u32, *mut c_void, *mut u32) -> i32;

pub struct Loader {
    pub(super) api: &'static OpenClRuntime,
    /// The same library again: cl3 neither lends its handle nor reaches extension functions.
    library: Library,
}

impl Loader {
    /// Opens the loader on first use.
    pub fn get() -> Result<&'static Loader> {
        static LOADER: OnceLock<std::result::Result<Loader, String>> = OnceLock::new();
        LOADER.get_or_init(Loader::open).as_ref().map_err(|reason| {
            Failure::new(Step::Open(LOADER_NAME.into()), Cause::NoLoader(reason.clone()))
        })
    }

    /// Lets preloaded libraries replace the loader's functions, as they do in a program that is
    /// linked to it. Call it before any thread is started.
    pub fn allow_preloads() {
        if env::var_os("LD_PRELOAD").is_some_and(|list| !list.is_empty()) {
            sys::set_default_variables(&[("OPENCL_DYLIB_PATH", WHOLE_PROGRAM)]);
        }
    }

    fn open() -> std::result::Result<Loader, String> {
        // cl3's order of preference, so that both handles name one library.
        let preferred = env::var("OPENCL_DYLIB_PATH");
        let mut names = preferred.iter().flat_map(|names| names.split(';'));
        let complain = |reason| note(format_args!("ignoring OPENCL_DYLIB_PATH: {reason}"));
        let open = |name| Some((name, Library::open(name).map_err(complain).ok()?));
        let (name, library) = match names.find_map(open) {
            Some(found) => found,
            None => (LOADER_NAME, Library::open(LOADER_NAME)?),
        };
        // A preloaded library may supply every function, so a missing loader is no error yet.
        let added = (name == WHOLE_PROGRAM)
            .then(|| Library::open(LOADER_NAME).map(|_| sys::open_globally(LOADER_NAME)));
        if library.address("clGetPlatformIDs").is_none() {
            let name = added.transpose()?.map_or(name, |()| LOADER_NAME);
            return Err(format!("{name} has no clGetPlatformIDs"));
        }
        let api = cl3::load_library().as_ref().map_err(ToString::to_string)?;
        Ok(Loader { api, library })
    }

    /// The newest version of OpenCL whose entry points it has.
    pub fn version(&self) -> ApiVersion {
        let exported = ENTRY_POINTS.iter().take_while(|(_, f)| self.library.address(f).is_some());
        exported.last().map_or(ApiVersion(1, 0), |(version, _)| *version)
    }

    pub fn path(&self) -> Option<String> {
        sys::library_path(self.library.address("clGetPlatformIDs")?)
    }

    pub fn info(&self, param: &Param) -> Result<Vec<u8>> {
        let get = self.library.extension_function(LOADER_INFO);
        // SAFETY: `query` passes a buffer of the size that it names.
        info::query(param, &|size, buffer, out| Some(unsafe { get?(param.id, size, buffer, out) }))
    }
}

/// A shared library. It is never closed, because drivers crash when they are unloaded.
pub struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    pub fn open(name: &str) -> std::result::Result<Library, String> {
        sys::open_library(name).map(|library| Library(ManuallyDrop::new(library)))
    }

    /// Its file, if it is a driver: it offers what a loader calls, and is no loader itself.
    pub fn driver_path(&self) -> Option<String> {
        let offers = |function| self.extension_function(function).is_some();
        let is_driver = self.address("clIcdGetPlatformIDsKHR").is_some()
            || (offers(LIST_PLATFORMS) && !offers(LOADER_INFO));
        if !is_driver {
            return None;
        }
        sys::library_path(self.address("clGetExtensionFunctionAddress")?)
    }

    /// Has a driver count its platforms, which is how a loader starts it.
    pub fn start(&self) {
        let Some(function) = self.extension_function(LIST_PLATFORMS) else { return };
        // SAFETY: that is the function's C declaration, and with no room it writes only the count.
        unsafe {
            mem::transmute::<GetLoaderInfo, ListPlatforms>(function)(0, ptr::null_mut(), &mut 0)
        };
    }

    fn address(&self, name: &str) -> Option<usize> {
        // SAFETY: the symbol is taken as a bare address, and never called or read.
        unsafe { self.0.get::<*const c_void>(name).ok().map(|symbol| symbol.addr()) }
    }

    /// The type is right for [`LOADER_INFO`]. Any other must be given its own.
    fn extension_function(&self, name: &CStr) -> Option<GetLoaderInfo> {
        // SAFETY: the type is the C declaration, with `None` for a null pointer.
        unsafe { self.0.get::<GetAddress>("clGetExtensionFunctionAddress").ok()?(name.as_ptr()) }
    }
}
