//! When a query applies, and short ways to write the common cases.

use std::fmt;

use super::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_TYPE, CL_DEVICE_VERSION, CL_PLATFORM_EXTENSIONS,
    CL_PLATFORM_VERSION, Object, Param, names,
};

/// A condition on other answers, such as "the device lists this extension".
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

/// What a device needs to meet it.
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let join = |gates: &[Gate], word| {
            let part = |gate: &Gate| match gate {
                Gate::All(_) if word == " or " => format!("({gate})"),
                Gate::Any(_) if word == " and " => format!("({gate})"),
                _ => gate.to_string(),
            };
            Vec::from_iter(gates.iter().map(part)).join(word)
        };
        match *self {
            Gate::Always => f.write_str("any device"),
            Gate::Never => f.write_str("no device"),
            Gate::Since(param, major, minor) if param.object == Object::Platform => {
                write!(f, "a platform of OpenCL {major}.{minor}")
            }
            Gate::Since(_, major, minor) => write!(f, "OpenCL {major}.{minor}"),
            Gate::Lists(param, name) | Gate::Contains(param, name) if param.lists_extensions() => {
                f.write_str(name)
            }
            Gate::Lists(param, text) | Gate::Contains(param, text) => {
                write!(f, "'{text}' in {}", param.symbol)
            }
            Gate::AnyBit(param, names::TYPE_GPU) if param == CL_DEVICE_TYPE => f.write_str("a GPU"),
            Gate::AnyBit(param, u64::MAX) => f.write_str(param.symbol),
            Gate::AnyBit(param, bits) => write!(f, "{bits:#x} in {}", param.symbol),
            Gate::Not(gate) => write!(f, "not {gate}"),
            Gate::All(gates) => f.write_str(&join(gates, " and ")),
            Gate::Any(gates) => f.write_str(&join(gates, " or ")),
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
