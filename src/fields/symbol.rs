//! Any parameter as a field.

use super::{Datum, Sort};
use crate::catalog::{names::PARTITION_TYPES, *};
use crate::notation::{self, Notation, dotted_version};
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

pub fn sort(param: &'static Param) -> Sort {
    use Kind::*;
    match param.kind {
        Bool => Sort::Flag,
        Hex => Sort::Hex,
        Int | Uint | Ulong | Size | PlatformHandle => match param.unit {
            Unit::Bytes => Sort::Bytes,
            unit => Sort::Number(unit.suffix()),
        },
        Version => Sort::Version,
        Text if VERSION_STRINGS.contains(&param) => Sort::VersionText,
        Text if LIST_STRINGS.contains(&param) => Sort::List,
        Enum(names) | Enums(_, names) | Bits(names) | NarrowBits(names) => Sort::Names(names),
        Partitions => Sort::Names(PARTITION_TYPES),
        Ints | Sizes | Extents | Array(..) | SpirvCapabilities | Strings | NameVersions => {
            Sort::List
        }
        DeviceHandles => Sort::List,
        PciKhr | PciAmd => Sort::Pci,
        Uuid => Sort::Uuid,
        Text | Luid | DeviceHandle => Sort::Text,
        BitsList(_) | Interops | QueueFamilies | DotProductAcceleration => Sort::Text,
    }
}

pub fn read(param: &'static Param, device: Subject) -> Option<Datum> {
    let (kind, value) = (param.kind, device.value(param)?);
    Some(match (sort(param), value) {
        (Sort::Flag, Value::Number(number)) => Datum::Flag(*number != 0),
        (Sort::Version, Value::Number(number)) => Datum::Text(dotted_version(*number)),
        (Sort::Names(_), Value::Number(_)) if matches!(kind, Kind::Enum(_)) => {
            Datum::Text(notation::value(kind, value, Notation::Raw))
        }
        (Sort::Names(names), Value::Number(bits)) => {
            Datum::texts(notation::bits(names, *bits, Notation::Raw))
        }
        (_, Value::Number(number)) => Datum::Number((*number).into()),
        (_, Value::Signed(number)) => Datum::Number((*number).into()),
        (Sort::List, Value::Text(text)) => {
            Datum::texts(text.split(';').flat_map(str::split_ascii_whitespace))
        }
        (_, Value::Text(text)) => Datum::Text(text.clone()),
        (_, Value::Texts(texts)) => Datum::texts(texts),
        (_, Value::Pci(address)) => Datum::Text(address.to_string()),
        (_, Value::Versions(list)) => Datum::texts(
            list.iter().map(|item| format!("{}:{}", item.name, dotted_version(item.version))),
        ),
        (Sort::List, Value::Devices(members)) => {
            Datum::texts(members.iter().map(ToString::to_string))
        }
        (Sort::List | Sort::Names(_), Value::Numbers(list)) => {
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
