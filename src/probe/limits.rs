//! What a worker is told of a device before it measures or tests it.

use crate::catalog::names::{FP_FMA, TYPE_CPU, TYPE_GPU};
use crate::catalog::*;
use crate::protocol::Limits;
use crate::snapshot::Subject;

pub const LIMIT_PARAMS: [&Param; 12] = [
    CL_DEVICE_TYPE,
    CL_DEVICE_SINGLE_FP_CONFIG,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
    CL_DEVICE_MAX_WORK_GROUP_SIZE,
    CL_DEVICE_MAX_WORK_ITEM_SIZES,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE,
    CL_DEVICE_GLOBAL_MEM_SIZE,
    CL_DEVICE_LOCAL_MEM_SIZE,
    CL_DEVICE_IMAGE2D_MAX_WIDTH,
    CL_DEVICE_IMAGE2D_MAX_HEIGHT,
    CL_DEVICE_HOST_UNIFIED_MEMORY,
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD,
];

/// What a driver will not say is replaced by a modest guess. The number of compute units is not
/// used, since clvk may say 1 and freedreno says 9999.
pub fn limits(device: Subject) -> Limits {
    let number = |param| device.number(param).filter(|&n| n > 0);
    let bits = |param| device.number(param).unwrap_or(0);
    let first_dimension =
        device.value(CL_DEVICE_MAX_WORK_ITEM_SIZES).and_then(|sizes| sizes.numbers().first());
    Limits {
        is_cpu: bits(CL_DEVICE_TYPE) & (TYPE_CPU | TYPE_GPU) == TYPE_CPU,
        has_fma: bits(CL_DEVICE_SINGLE_FP_CONFIG) & FP_FMA != 0,
        has_own_memory: device.number(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(0)
            && bits(CL_DEVICE_TYPE) & TYPE_CPU == 0,
        float_lanes: number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).unwrap_or(1),
        group_size: number(CL_DEVICE_MAX_WORK_GROUP_SIZE)
            .unwrap_or(64)
            .min(*first_dimension.unwrap_or(&64)),
        memory_bytes: number(CL_DEVICE_GLOBAL_MEM_SIZE),
        buffer_bytes: number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)
            .unwrap_or(128 << 20)
            .min(isize::MAX as u64),
        local_bytes: number(CL_DEVICE_LOCAL_MEM_SIZE).unwrap_or(1024),
        image_size: [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT]
            .map(|param| number(param).unwrap_or(2048)),
        tells_free_memory: device.value(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD).is_some(),
        address: device.stated_address(),
    }
}
