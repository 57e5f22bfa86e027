//! Short ways to write the common gates.

use super::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_TYPE, CL_DEVICE_VERSION, CL_PLATFORM_EXTENSIONS,
    CL_PLATFORM_VERSION, Gate, Param, names,
};

pub const GPU: Gate = Gate::AnyBit(CL_DEVICE_TYPE, names::TYPE_GPU);

pub const fn since(major: u32, minor: u32) -> Gate {
    Gate::Since(CL_DEVICE_VERSION, major, minor)
}

pub const fn ext(name: &'static str) -> Gate {
    Gate::Lists(CL_DEVICE_EXTENSIONS, name)
}

pub const fn nonzero(param: &'static Param) -> Gate {
    Gate::AnyBit(param, u64::MAX)
}

pub const fn platform_since(major: u32, minor: u32) -> Gate {
    Gate::Since(CL_PLATFORM_VERSION, major, minor)
}

/// Part of a name is enough, as in C clinfo: `cl_khr_external_memory_dma_buf` implies its base.
pub const fn platform_ext(name: &'static str) -> Gate {
    Gate::Contains(CL_PLATFORM_EXTENSIONS, name)
}
