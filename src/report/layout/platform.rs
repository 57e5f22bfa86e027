//! The rows of a platform and of the loader.

use super::row::{Row, row};
use crate::catalog::*;

#[rustfmt::skip]
pub static PLATFORM: &[Row] = &[
    row("Platform Name", &[CL_PLATFORM_NAME]),
    row("Platform Vendor", &[CL_PLATFORM_VENDOR]),
    row("Platform Version", &[CL_PLATFORM_VERSION]),
    row("Platform Profile", &[CL_PLATFORM_PROFILE]),
    row("Platform Extensions", &[CL_PLATFORM_EXTENSIONS]),
    row("Platform Extensions with Version", &[CL_PLATFORM_EXTENSIONS_WITH_VERSION]).shows_refusal(platform_since(3, 0)),
    row("Platform Numeric Version", &[CL_PLATFORM_NUMERIC_VERSION]).shows_refusal(platform_since(3, 0)),
    row("Platform Extensions function suffix", &[CL_PLATFORM_ICD_SUFFIX_KHR]),
    row("Platform Unloadable", &[CL_PLATFORM_UNLOADABLE_KHR]).if_answered(),
    row("Platform Max metadata object keys (AMD)", &[CL_PLATFORM_MAX_KEYS_AMD]),
    row("Platform Host timer resolution", &[CL_PLATFORM_HOST_TIMER_RESOLUTION]),
    row("Platform External memory handle types", &[CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR]),
    row("Platform Semaphore types", &[CL_PLATFORM_SEMAPHORE_TYPES_KHR]),
    row("Platform External semaphore import types", &[CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR]),
    row("Platform External semaphore export types", &[CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR]),
    row("Platform Command buffer capabilities", &[CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR]).if_answered(),
    row("Platform SVM types", &[CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR]).if_answered(),
];

pub static LOADER: &[Row] = &[
    row("ICD loader Name", &[CL_ICDL_NAME]),
    row("ICD loader Vendor", &[CL_ICDL_VENDOR]),
    row("ICD loader Version", &[CL_ICDL_VERSION]),
    row("ICD loader Profile", &[CL_ICDL_OCL_VERSION]),
];
