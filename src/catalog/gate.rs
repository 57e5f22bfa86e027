//! A gate in words: what a device needs, to meet it.

use std::fmt;

use itertools::Itertools;

use super::core::CL_DEVICE_TYPE;
use super::names;
use super::param::{Gate, Object};

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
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
            Gate::All(gates) => f.write_str(&gates.iter().map(within_all).join(" and ")),
            Gate::Any(gates) => f.write_str(&gates.iter().map(within_any).join(" or ")),
        }
    }
}

fn within_all(gate: &Gate) -> String {
    if matches!(gate, Gate::Any(_)) { format!("({gate})") } else { gate.to_string() }
}

fn within_any(gate: &Gate) -> String {
    if matches!(gate, Gate::All(_)) { format!("({gate})") } else { gate.to_string() }
}
