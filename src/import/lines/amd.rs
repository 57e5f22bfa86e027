//! The labels and spellings of the clinfo that comes with AMD's drivers.

use super::meaning::Meaning::{self, Detail, Filler, Param as Of};
use crate::catalog::*;
use crate::import::words;
use crate::snapshot::{PciAddress, Value};

#[rustfmt::skip]
pub static LABELS: &[(&str, Meaning)] = &[
    ("Platform Profile:", Of(CL_PLATFORM_PROFILE)),
    ("Platform Version:", Of(CL_PLATFORM_VERSION)),
    ("Platform Name:", Of(CL_PLATFORM_NAME)),
    ("Platform Vendor:", Of(CL_PLATFORM_VENDOR)),
    ("Platform Extensions:", Of(CL_PLATFORM_EXTENSIONS)),
    ("Device Type:", Of(CL_DEVICE_TYPE)),
    ("Vendor ID:", Of(CL_DEVICE_VENDOR_ID)),
    ("Device ID:", Of(CL_DEVICE_VENDOR_ID)),
    ("Board name:", Of(CL_DEVICE_BOARD_NAME_AMD)),
    ("Device Topology:", Of(CL_DEVICE_TOPOLOGY_AMD)),
    ("Max compute units:", Of(CL_DEVICE_MAX_COMPUTE_UNITS)),
    ("Max work items dimensions:", Of(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)),
    ("Max work items[0]:", Detail("")),
    ("Max work items[1]:", Detail("")),
    ("Max work items[2]:", Detail("")),
    ("Max work group size:", Of(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
    ("Preferred vector width char:", Of(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR)),
    ("Preferred vector width short:", Of(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT)),
    ("Preferred vector width int:", Of(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT)),
    ("Preferred vector width long:", Of(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG)),
    ("Preferred vector width float:", Of(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT)),
    ("Preferred vector width double:", Of(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE)),
    ("Native vector width char:", Of(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR)),
    ("Native vector width short:", Of(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT)),
    ("Native vector width int:", Of(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT)),
    ("Native vector width long:", Of(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG)),
    ("Native vector width float:", Of(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)),
    ("Native vector width double:", Of(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)),
    ("Max clock frequency:", Of(CL_DEVICE_MAX_CLOCK_FREQUENCY)),
    ("Address bits:", Of(CL_DEVICE_ADDRESS_BITS)),
    ("Max memory allocation:", Of(CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
    ("Image support:", Of(CL_DEVICE_IMAGE_SUPPORT)),
    ("Max number of images read arguments:", Of(CL_DEVICE_MAX_READ_IMAGE_ARGS)),
    ("Max number of images write arguments:", Of(CL_DEVICE_MAX_WRITE_IMAGE_ARGS)),
    ("Max image 2D width:", Of(CL_DEVICE_IMAGE2D_MAX_WIDTH)),
    ("Max image 2D height:", Of(CL_DEVICE_IMAGE2D_MAX_HEIGHT)),
    ("Max image 3D width:", Of(CL_DEVICE_IMAGE3D_MAX_WIDTH)),
    ("Max image 3D height:", Of(CL_DEVICE_IMAGE3D_MAX_HEIGHT)),
    ("Max image 3D depth:", Of(CL_DEVICE_IMAGE3D_MAX_DEPTH)),
    ("Max samplers within kernel:", Of(CL_DEVICE_MAX_SAMPLERS)),
    ("Max size of kernel argument:", Of(CL_DEVICE_MAX_PARAMETER_SIZE)),
    ("Alignment (bits) of base address:", Of(CL_DEVICE_MEM_BASE_ADDR_ALIGN)),
    ("Minimum alignment (bytes) for any datatype:", Of(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE)),
    ("Single precision floating point capability", Of(CL_DEVICE_SINGLE_FP_CONFIG)),
    ("Denorms:", Detail("CL_FP_DENORM")),
    ("Quiet NaNs:", Detail("CL_FP_INF_NAN")),
    ("Round to nearest even:", Detail("CL_FP_ROUND_TO_NEAREST")),
    ("Round to zero:", Detail("CL_FP_ROUND_TO_ZERO")),
    ("Round to +ve and infinity:", Detail("CL_FP_ROUND_TO_INF")),
    ("IEEE754-2008 fused multiply-add:", Detail("CL_FP_FMA")),
    ("Cache type:", Of(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE)),
    ("Cache line size:", Of(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE)),
    ("Cache size:", Of(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)),
    ("Global memory size:", Of(CL_DEVICE_GLOBAL_MEM_SIZE)),
    ("Constant buffer size:", Of(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)),
    ("Max number of constant args:", Of(CL_DEVICE_MAX_CONSTANT_ARGS)),
    ("Local memory type:", Of(CL_DEVICE_LOCAL_MEM_TYPE)),
    ("Local memory size:", Of(CL_DEVICE_LOCAL_MEM_SIZE)),
    ("Max pipe arguments:", Of(CL_DEVICE_MAX_PIPE_ARGS)),
    ("Max pipe active reservations:", Of(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS)),
    ("Max pipe packet size:", Of(CL_DEVICE_PIPE_MAX_PACKET_SIZE)),
    ("Max global variable size:", Of(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)),
    ("Max global variable preferred total size:", Of(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE)),
    ("Max read/write image args:", Of(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)),
    ("Max on device events:", Of(CL_DEVICE_MAX_ON_DEVICE_EVENTS)),
    ("Queue on device max size:", Of(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE)),
    ("Max on device queues:", Of(CL_DEVICE_MAX_ON_DEVICE_QUEUES)),
    ("Queue on device preferred size:", Of(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE)),
    ("SVM capabilities:", Of(CL_DEVICE_SVM_CAPABILITIES)),
    ("Coarse grain buffer:", Detail("CL_DEVICE_SVM_COARSE_GRAIN_BUFFER")),
    ("Fine grain buffer:", Detail("CL_DEVICE_SVM_FINE_GRAIN_BUFFER")),
    ("Fine grain system:", Detail("CL_DEVICE_SVM_FINE_GRAIN_SYSTEM")),
    ("Atomics:", Detail("CL_DEVICE_SVM_ATOMICS")),
    ("Preferred platform atomic alignment:", Of(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT)),
    ("Preferred global atomic alignment:", Of(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT)),
    ("Preferred local atomic alignment:", Of(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT)),
    ("Kernel Preferred work group size multiple:", Of(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)),
    ("Error correction support:", Of(CL_DEVICE_ERROR_CORRECTION_SUPPORT)),
    ("Unified memory for Host and Device:", Of(CL_DEVICE_HOST_UNIFIED_MEMORY)),
    ("Profiling timer resolution:", Of(CL_DEVICE_PROFILING_TIMER_RESOLUTION)),
    ("Device endianess:", Of(CL_DEVICE_ENDIAN_LITTLE)),
    ("Available:", Of(CL_DEVICE_AVAILABLE)),
    ("Compiler available:", Of(CL_DEVICE_COMPILER_AVAILABLE)),
    ("Execution capabilities:", Of(CL_DEVICE_EXECUTION_CAPABILITIES)),
    ("Execute OpenCL kernels:", Detail("CL_EXEC_KERNEL")),
    ("Execute native function:", Detail("CL_EXEC_NATIVE_KERNEL")),
    ("Queue properties:", Of(CL_DEVICE_QUEUE_PROPERTIES)),
    ("Queue on Host properties:", Of(CL_DEVICE_QUEUE_PROPERTIES)),
    ("Queue on Device properties:", Of(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES)),
    ("Out-of-Order:", Detail("CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE")),
    ("Profiling :", Detail("CL_QUEUE_PROFILING_ENABLE")),
    ("Platform ID:", Filler),
    ("Name:", Of(CL_DEVICE_NAME)),
    ("Vendor:", Of(CL_DEVICE_VENDOR)),
    ("Device OpenCL C version:", Of(CL_DEVICE_OPENCL_C_VERSION)),
    ("Driver version:", Of(CL_DRIVER_VERSION)),
    ("Profile:", Of(CL_DEVICE_PROFILE)),
    ("Version:", Of(CL_DEVICE_VERSION)),
    ("Extensions:", Of(CL_DEVICE_EXTENSIONS)),
];

/// Reads a value that is not a string or a checklist.
pub fn value(param: &Param, cell: &str) -> Option<Value> {
    Some(match cell {
        "Big" => Value::Number(0),
        "Little" | "Scratchpad" | "Read only" => Value::Number(1),
        hex if param == CL_DEVICE_VENDOR_ID && hex.ends_with('h') => {
            Value::Number(u64::from_str_radix(hex.trim_end_matches('h'), 16).ok()?)
        }
        address if param == CL_DEVICE_TOPOLOGY_AMD => Value::Pci(pci(address)?),
        other => words::value(param.kind, other)?,
    })
}

/// `PCI[ B#4, D#0, F#0 ]`, in signed bytes.
fn pci(text: &str) -> Option<PciAddress> {
    let byte = |part: &str| Some(part.split([',', ' ']).next()?.parse::<i64>().ok()? as u64 & 0xff);
    match text.split('#').skip(1).map(byte).collect::<Option<Vec<_>>>()?[..] {
        [bus, device, function] => Some(PciAddress { domain: None, bus, device, function }),
        _ => None,
    }
}
