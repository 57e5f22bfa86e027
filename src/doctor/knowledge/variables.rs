//! Environment variables with a known meaning.
//!
//! Trials find a harmful variable whatever its name. These tables only say what may be shown, what to
//! call a cause, and what to try first.

use super::vendors::Vendor;

/// rusticl lists only the devices of the Mesa drivers that this names.
pub const RUSTICL_ENABLE: &str = "RUSTICL_ENABLE";

/// They decide which loader, drivers and devices a program gets, and hold no secrets.
pub const SHOWN: &[&str] = &[
    "CONDA_PREFIX",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "HSA_OVERRIDE_GFX_VERSION",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "NEOReadDebugKeys",
    "NVIDIA_DRIVER_CAPABILITIES",
    "OCL_ICD_FILENAMES",
    "OCL_ICD_VENDORS",
    "OPENCL_DYLIB_PATH",
    "OPENCL_LAYERS",
    "OPENCL_VENDOR_PATH",
    "OverrideGpuAddressSpace",
    "POCL_CACHE_DIR",
    "POCL_DEVICES",
    "POCL_EXTRA_BUILD_FLAGS",
    "ROCR_VISIBLE_DEVICES",
    "ROC_ENABLE_PRE_VEGA",
    "RUSTICL_ENABLE",
    "SNAP",
    "ZE_AFFINITY_MASK",
];

/// They choose the drivers, so they are part of the question and never suspects.
pub const CHOOSE_DRIVERS: &[&str] = &["OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"];

/// The id of a finding about one of these. It is `device-filter` for a GPU filter, and `environment`
/// for all others.
pub const CAUSES: &[(&str, &str)] = &[
    ("LD_PRELOAD", "layer-or-preload"),
    ("OPENCL_LAYERS", "layer-or-preload"),
    ("POCL_CACHE_DIR", "pocl-cache"),
    ("POCL_DEVICES", "device-filter"),
];

/// Whether the variable may keep a process to its share of the GPUs.
///
/// ROCm's OpenCL reads neither `HIP_VISIBLE_DEVICES` nor `CUDA_VISIBLE_DEVICES` (ROCm/clr, `Device::init`),
/// so those explain no missing AMD card. But whoever sets such a name means it, whichever driver obeys.
pub fn is_gpu_filter(name: &str) -> bool {
    name.ends_with("_VISIBLE_DEVICES")
        || Vendor::ALL.iter().any(|vendor| vendor.filters().contains(&name))
}

/// The filters for which an empty list is no filter. The others then hide every GPU.
pub const IGNORED_WHEN_EMPTY: &[&str] = &["GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"];

/// How the names start of those that drivers, their compilers and the dynamic linker read.
/// Search paths are likely causes too.
pub const LIKELY: &[&str] = &[
    "AMD_", "CL_", "CUDA_", "GALLIUM_", "GPU_", "HIP_", "HSA_", "HWLOC_", "IGC_", "LD_", "LLVM_",
    "LP_", "MESA_", "NEO", "NVIDIA_", "OCL", "OPENCL_", "POCL_", "ROC", "RUSTICL_", "ZE_",
];

/// Lists of paths whose names do not end in `PATH`.
pub const LISTS: &[&str] = &["LD_AUDIT", "LD_PRELOAD", "OPENCL_LAYERS"];

/// The entries of `PATH` that a bare environment keeps. pocl looks for its linker there.
pub const SYSTEM_PROGRAMS: &[&str] = &["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// Without these, Windows' own libraries fail.
pub const WINDOWS_OWN: &[&str] = &["SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "WINDIR"];
