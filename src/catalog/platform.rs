//! Platform queries.

use super::{Gate::*, Kind::*, Width::*, names::*, *};

const VERSIONED: Gate = Any(&[platform_since(3, 0), platform_ext("cl_khr_extended_versioning")]);

params! { Platform:
    CL_PLATFORM_PROFILE = 0x0900, Text, Always;
    CL_PLATFORM_VERSION = 0x0901, Text, Always;
    CL_PLATFORM_NAME = 0x0902, Text, Always;
    CL_PLATFORM_VENDOR = 0x0903, Text, Always;
    CL_PLATFORM_EXTENSIONS = 0x0904, Text, Always;
    CL_PLATFORM_HOST_TIMER_RESOLUTION = 0x0905, Ulong, platform_since(2, 1), Nanoseconds;
    CL_PLATFORM_NUMERIC_VERSION = 0x0906, Version, VERSIONED;
    CL_PLATFORM_EXTENSIONS_WITH_VERSION = 0x0907, NameVersions, VERSIONED;
    CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR = 0x0908, Bits(PLATFORM_COMMAND_BUFFER), platform_ext("cl_khr_command_buffer_multi_device");
    CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR = 0x0909, BitsList(UNIFIED_SVM), platform_ext("cl_khr_unified_svm");
    CL_PLATFORM_ICD_SUFFIX_KHR = 0x0920, Text, platform_ext("cl_khr_icd");
    CL_PLATFORM_UNLOADABLE_KHR = 0x0921, Bool, platform_ext("cl_khr_icd_unloadable");
    CL_PLATFORM_SEMAPHORE_TYPES_KHR = 0x2036, Enums(U32, SEMAPHORE_TYPES), platform_ext("cl_khr_semaphore");
    CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x2037, Enums(U32, SEMAPHORE_HANDLES), platform_ext("cl_khr_external_semaphore");
    CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x2038, Enums(U32, SEMAPHORE_HANDLES), platform_ext("cl_khr_external_semaphore");
    CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x2044, Enums(U32, MEMORY_HANDLES), platform_ext("cl_khr_external_memory");
    CL_PLATFORM_MAX_KEYS_AMD = 0x403C, Size, platform_ext("cl_amd_object_metadata");
}
