//! Conditions on earlier answers, as data.

use super::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_TYPE, CL_DEVICE_VERSION, CL_PLATFORM_EXTENSIONS,
    CL_PLATFORM_VERSION, Param, names,
};

#[derive(Clone, Copy, Debug)]
pub enum Gate {
    Always,
    Never,
    /// The version string names at least this major and minor version.
    Since(&'static Param, u32, u32),
    /// The space-separated list has this whole word.
    Lists(&'static Param, &'static str),
    /// The string has this text anywhere.
    Contains(&'static Param, &'static str),
    /// The number has one of these bits.
    AnyBit(&'static Param, u64),
    Not(&'static Gate),
    All(&'static [Gate]),
    Any(&'static [Gate]),
}

impl Gate {
    /// The parameters whose answers decide this gate.
    pub fn inputs(&self) -> Vec<&'static Param> {
        match *self {
            Gate::Always | Gate::Never => Vec::new(),
            Gate::Since(param, ..)
            | Gate::Lists(param, _)
            | Gate::Contains(param, _)
            | Gate::AnyBit(param, _) => vec![param],
            Gate::Not(gate) => gate.inputs(),
            Gate::All(gates) | Gate::Any(gates) => gates.iter().flat_map(Gate::inputs).collect(),
        }
    }
}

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
