//! What `clinfo fields` says of a field, beyond its name, type and description.

use itertools::Itertools;

use super::field::Field;
use crate::catalog::names::{Name, PARTITION_TYPES};
use crate::catalog::{Gate, Kind, Object};
use crate::report::layout::{DEVICE, PLATFORM};

/// OpenCL's own, which a list of image formats does not have.
pub fn id(field: Field) -> Option<String> {
    field.param().filter(|param| param.object != Object::Context).map(|p| format!("{:#06x}", p.id))
}

/// Those of the report's lines that show it.
pub fn labels(field: Field) -> Vec<&'static str> {
    let Some(param) = field.param() else { return Vec::new() };
    let rows = PLATFORM.iter().chain(DEVICE).filter(|row| row.params.contains(&param));
    rows.map(|row| row.label.trim()).collect()
}

pub fn needs(field: Field) -> Option<String> {
    match field.gate() {
        Gate::Always => None,
        gate => Some(gate.to_string()),
    }
}

/// A bit field's bits or an enum's values, from the lowest.
pub fn values(field: Field) -> Vec<&'static Name> {
    use Kind::*;
    let names = match field.param().map(|param| param.kind) {
        Some(Bits(names) | NarrowBits(names) | BitsList(names)) => names,
        Some(Enum(names) | Enums(_, names)) => names,
        Some(Partitions) => PARTITION_TYPES,
        _ => return Vec::new(),
    };
    let meant = names.known.iter().filter(|name| name.value & names.ignored == 0);
    meant.sorted_by_key(|name| name.value).collect()
}
