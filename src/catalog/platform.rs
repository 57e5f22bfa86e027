//! Platform queries.

use super::names::*;
use super::param::{Gate::*, Kind::*, Width::*, *};

pub const fn platform_since(major: u32, minor: u32) -> Gate {
    Gate::Since(CL_PLATFORM_VERSION, major, minor)
}

/// Part of a name is enough, as in C clinfo: `cl_khr_external_memory_dma_buf` implies its base.
pub const fn platform_ext(name: &'static str) -> Gate {
    Gate::Contains(CL_PLATFORM_EXTENSIONS, name)
}

const VERSIONED: Gate = Any(&[platform_since(3, 0), platform_ext("cl_khr_extended_versioning")]);

params! { Platform:
    /// FULL_PROFILE, or EMBEDDED_PROFILE for the reduced standard
    CL_PLATFORM_PROFILE = 0x0900, Text, Always;
    /// The platform's OpenCL version, then the vendor's own words
    CL_PLATFORM_VERSION = 0x0901, Text, Always;
    /// The platform's name
    CL_PLATFORM_NAME = 0x0902, Text, Always;
    /// Who made the platform
    CL_PLATFORM_VENDOR = 0x0903, Text, Always;
    /// The extensions that all of the platform's devices have
    CL_PLATFORM_EXTENSIONS = 0x0904, Text, Always;
    /// The tick of the host clock that device times are matched to
    CL_PLATFORM_HOST_TIMER_RESOLUTION = 0x0905, Ulong, platform_since(2, 1), Nanoseconds;
    /// The platform's OpenCL version, with its patch level
    CL_PLATFORM_NUMERIC_VERSION = 0x0906, Version, VERSIONED;
    /// The platform's extensions, each with its version
    CL_PLATFORM_EXTENSIONS_WITH_VERSION = 0x0907, NameVersions, VERSIONED;
    /// How command buffers can span several devices
    CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR = 0x0908, Bits(PLATFORM_COMMAND_BUFFER), platform_ext("cl_khr_command_buffer_multi_device");
    /// What each of the platform's kinds of shared virtual memory can do
    CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR = 0x0909, BitsList(UNIFIED_SVM), platform_ext("cl_khr_unified_svm");
    /// The ending by which the loader knows this driver's extension functions
    CL_PLATFORM_ICD_SUFFIX_KHR = 0x0920, Text, platform_ext("cl_khr_icd");
    /// Whether the loader may unload the driver
    CL_PLATFORM_UNLOADABLE_KHR = 0x0921, Bool, platform_ext("cl_khr_icd_unloadable");
    /// The kinds of semaphore that all its devices have
    CL_PLATFORM_SEMAPHORE_TYPES_KHR = 0x2036, Enums(U32, SEMAPHORE_TYPES), platform_ext("cl_khr_semaphore");
    /// The handles from which all its devices can import a semaphore
    CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x2037, Enums(U32, SEMAPHORE_HANDLES), platform_ext("cl_khr_external_semaphore");
    /// The handles as which all its devices can export a semaphore
    CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x2038, Enums(U32, SEMAPHORE_HANDLES), platform_ext("cl_khr_external_semaphore");
    /// The handles from which all its devices can import memory
    CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x2044, Enums(U32, MEMORY_HANDLES), platform_ext("cl_khr_external_memory");
    /// How many metadata keys an object can carry
    CL_PLATFORM_MAX_KEYS_AMD = 0x403C, Size, platform_ext("cl_amd_object_metadata");
}
