//! The ICD loader's library: opening it, and what it says of itself.

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use cl3::OpenClRuntime;
use libloading::Library;

use crate::snapshot::{ApiVersion, Cause, Failure};
use crate::sys;
use crate::terminal::note;

/// For each version, an entry point that it introduced.
const VERSION_MARKS: [(ApiVersion, &str); 6] = [
    (ApiVersion(1, 1), "clCreateSubBuffer"),
    (ApiVersion(1, 2), "clCreateImage"),
    (ApiVersion(2, 0), "clSVMAlloc"),
    (ApiVersion(2, 1), "clGetHostTimer"),
    (ApiVersion(2, 2), "clSetProgramSpecializationConstant"),
    (ApiVersion(3, 0), "clSetContextDestructorCallback"),
];

pub const LOADER_INFO: &CStr = c"clGetICDLoaderInfoOCLICD";

type GetAddress = unsafe extern "system" fn(*const c_char) -> Option<GetLoaderInfo>;
type GetLoaderInfo = unsafe extern "system" fn(u32, usize, *mut c_void, *mut usize) -> i32;

pub struct Loader {
    pub api: &'static OpenClRuntime,
    /// The same library again: cl3 neither lends its handle nor reaches extension functions.
    library: Library,
}

impl Loader {
    /// Opens the loader on first use. It is never closed.
    pub fn get() -> Result<&'static Loader, Failure> {
        static LOADER: OnceLock<Result<Loader, String>> = OnceLock::new();
        LOADER.get_or_init(Loader::open).as_ref().map_err(|reason| {
            Failure::new(format!("open {}", sys::LOADER_NAME), Cause::NoLoader(reason.clone()))
        })
    }

    fn open() -> Result<Loader, String> {
        // cl3's order of preference, so that both handles name one library.
        let preferred = std::env::var("OPENCL_DYLIB_PATH");
        let mut names = preferred.iter().flat_map(|names| names.split(';'));
        let complain = |reason| note(format_args!("ignoring OPENCL_DYLIB_PATH: {reason}"));
        let (name, library) = match names.find_map(|n| Some((n, open(n).map_err(complain).ok()?))) {
            Some(found) => found,
            None => (sys::LOADER_NAME, open(sys::LOADER_NAME)?),
        };
        if address(&library, "clGetPlatformIDs").is_none() {
            return Err(match name {
                "" => "OPENCL_DYLIB_PATH is set, but to an empty name".into(),
                name => format!("{name} has no clGetPlatformIDs"),
            });
        }
        let api = cl3::load_library().as_ref().map_err(ToString::to_string)?;
        Ok(Loader { api, library })
    }

    pub fn detected_version(&self) -> ApiVersion {
        let exported =
            VERSION_MARKS.iter().take_while(|(_, name)| address(&self.library, name).is_some());
        exported.last().map_or(ApiVersion(1, 0), |(version, _)| *version)
    }

    pub fn path(&self) -> Option<String> {
        sys::library_path(address(&self.library, "clGetPlatformIDs")?)
    }

    /// `clGetICDLoaderInfoOCLICD`, if the loader has it.
    pub fn info_function(&self) -> Option<GetLoaderInfo> {
        extension_function(&self.library, LOADER_INFO)
    }
}

/// Fails with the dynamic linker's own words.
pub fn open(name: &str) -> Result<Library, String> {
    // SAFETY: opening runs the library's initialisers, which every OpenCL program does.
    unsafe { Library::new(name) }.map_err(|error| error.source().unwrap_or(&error).to_string())
}

pub fn address(library: &Library, name: &str) -> Option<*const c_void> {
    // SAFETY: the symbol is taken as a bare address, and never called or read.
    unsafe { library.get::<*const c_void>(name).ok().map(|symbol| *symbol) }
}

/// The type is right for [`LOADER_INFO`]. Any other must not be called.
pub fn extension_function(library: &Library, name: &CStr) -> Option<GetLoaderInfo> {
    // SAFETY: the type is the C declaration, with `None` for a null pointer.
    unsafe { library.get::<GetAddress>("clGetExtensionFunctionAddress").ok()?(name.as_ptr()) }
}
