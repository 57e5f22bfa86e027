//! Any parameter as a field.

use super::datum::{Datum, FieldType};
use crate::catalog::names::PARTITION_TYPES;
use crate::catalog::*;
use crate::report::notation::{self, Notation, dotted_version};
use crate::snapshot::{Subject, Value};

const VERSION_STRINGS: [&Param; 4] =
    [CL_PLATFORM_VERSION, CL_DEVICE_VERSION, CL_DEVICE_OPENCL_C_VERSION, CL_DRIVER_VERSION];

/// Strings that spaces or semicolons divide.
const LIST_STRINGS: [&Param; 5] = [
    CL_PLATFORM_EXTENSIONS,
    CL_DEVICE_EXTENSIONS,
    CL_DEVICE_IL_VERSION,
    CL_DEVICE_SPIR_VERSIONS,
    CL_DEVICE_BUILT_IN_KERNELS,
];

pub fn field_type(param: &'static Param) -> FieldType {
    use Kind::*;
    match param.kind {
        Bool => FieldType::Flag,
        Hex => FieldType::Hex,
        Int | Uint | Ulong | Size | PlatformHandle => match param.unit {
            Unit::Bytes => FieldType::Bytes,
            unit => FieldType::Number(unit.suffix()),
        },
        Version => FieldType::Version,
        Text if VERSION_STRINGS.contains(&param) => FieldType::VersionText,
        Text if LIST_STRINGS.contains(&param) => FieldType::List,
        Enum(names) | Enums(_, names) | Bits(names) | NarrowBits(names) => FieldType::Names(names),
        Partitions => FieldType::Names(PARTITION_TYPES),
        Ints | Sizes | Extents | Array(..) | SpirvCapabilities | Strings | NameVersions => {
            FieldType::List
        }
        DeviceHandles => FieldType::List,
        PciKhr | PciAmd => FieldType::Pci,
        Uuid => FieldType::Uuid,
        Text | Luid | DeviceHandle => FieldType::Text,
        BitsList(_) | Interops | QueueFamilies | DotProductAcceleration => FieldType::Text,
    }
}

pub fn read(param: &'static Param, device: Subject) -> Option<Datum> {
    let (kind, value) = (param.kind, device.value(param)?);
    Some(match (field_type(param), value) {
        (FieldType::Flag, Value::Number(number)) => Datum::Flag(*number != 0),
        (FieldType::Version, Value::Number(number)) => Datum::Text(dotted_version(*number)),
        (FieldType::Names(_), Value::Number(_)) if matches!(kind, Kind::Enum(_)) => {
            Datum::Text(notation::value(kind, value, Notation::Raw))
        }
        (FieldType::Names(names), Value::Number(bits)) => {
            Datum::texts(notation::bits(names, *bits, Notation::Raw))
        }
        (_, Value::Number(number)) => Datum::Number((*number).into()),
        (_, Value::Signed(number)) => Datum::Number((*number).into()),
        // What marks the place where a list was shortened is no item of it.
        (_, Value::Text(text)) if param.lists_extensions() && device.is_partial(param) => {
            Datum::texts(text.split_whitespace().filter(|word| is_extension_name(word)))
        }
        (FieldType::List, Value::Text(text)) => {
            Datum::texts(text.split(';').flat_map(str::split_ascii_whitespace))
        }
        (_, Value::Text(text)) => Datum::Text(text.clone()),
        (_, Value::Texts(texts)) => Datum::texts(texts),
        (_, Value::Pci(address)) => Datum::Text(address.to_string()),
        (_, Value::Versions(list)) => Datum::texts(
            list.iter().map(|item| format!("{}:{}", item.name, dotted_version(item.version))),
        ),
        (FieldType::List, Value::Devices(members)) => {
            Datum::texts(members.iter().map(ToString::to_string))
        }
        (FieldType::List | FieldType::Names(_), Value::Numbers(list)) => {
            notation::enum_list(kind, list, Notation::Raw)
                .map_or_else(|| numbers(list), Datum::texts)
        }
        (_, Value::SignedNumbers(list)) => numbers(list),
        _ => Datum::Text(notation::value(kind, value, Notation::Raw)),
    })
}

fn numbers(list: &[impl Copy + Into<i128>]) -> Datum {
    Datum::List(list.iter().map(|&number| Datum::Number(number.into())).collect())
}
