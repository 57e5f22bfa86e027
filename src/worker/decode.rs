//! From a driver's bytes to a value, refusing any length that the type does not allow.

use crate::catalog::{Kind, Width};
use crate::snapshot::{DeviceId, DeviceRef, NamedVersion, PciAddress, QueueFamily, Value};
use crate::text::decode_utf8;

/// Tells which platform or device a handle in a reply is, which only the asking process can.
pub trait Handles {
    fn platform_at(&self, handle: usize) -> Option<u32>;
    fn device_at(&self, handle: usize) -> Option<DeviceId>;
}

/// For a reply that holds no handle.
pub struct NoHandles;

impl Handles for NoHandles {
    fn platform_at(&self, _: usize) -> Option<u32> {
        None
    }

    fn device_at(&self, _: usize) -> Option<DeviceId> {
        None
    }
}

pub fn decode(kind: Kind, bytes: &[u8], handles: &dyn Handles) -> Result<Value, String> {
    let unit = match kind {
        Kind::NarrowBits(_) if bytes.len() == 4 => 4,
        // Intel's FPGA runtime says "none" with a 32-bit zero.
        Kind::Partitions if bytes == [0; 4] && Width::Word.bytes() > 4 => {
            return Ok(Value::Numbers(Vec::new()));
        }
        Kind::Text | Kind::Extents if bytes.is_empty() => return Err("empty reply".into()),
        // `cl` has checked the pointers, and put the strings in their place.
        Kind::Strings => 1,
        _ => kind.length().check(bytes.len())?,
    };
    let items = bytes.chunks_exact(unit);
    let numbers = |width| bytes.chunks_exact(width).map(unsigned);

    Ok(match kind {
        Kind::Text => Value::Text(c_string(bytes)),
        Kind::Bool | Kind::Uint | Kind::Hex | Kind::Ulong | Kind::Size | Kind::Version => {
            Value::Number(unsigned(bytes))
        }
        Kind::Enum(_) | Kind::Bits(_) | Kind::NarrowBits(_) => Value::Number(unsigned(bytes)),
        Kind::Int => Value::Signed(signed(bytes)),
        Kind::Ints => Value::SignedNumbers(items.map(signed).collect()),
        Kind::Sizes | Kind::Extents | Kind::Enums(..) | Kind::BitsList(_) | Kind::Partitions => {
            Value::Numbers(numbers(unit).collect())
        }
        Kind::Interops | Kind::SpirvCapabilities | Kind::DotProductAcceleration => {
            Value::Numbers(numbers(4).collect())
        }
        Kind::Array(width, _) => Value::Numbers(numbers(width.bytes()).collect()),
        Kind::NameVersions => Value::Versions(items.map(named_version).collect()),
        Kind::QueueFamilies => Value::QueueFamilies(items.map(queue_family).collect()),
        Kind::Uuid => Value::Text(hex_groups(bytes, &[4, 6, 8, 10])),
        Kind::Luid => Value::Text(hex_groups(bytes, &[2])),
        Kind::PciKhr => {
            let [domain, bus, device, function] = [0, 4, 8, 12].map(|i| unsigned(&bytes[i..i + 4]));
            Value::Pci(PciAddress { domain: Some(domain), bus, device, function })
        }
        Kind::PciAmd if unsigned(&bytes[..4]) == 1 => {
            let [bus, device, function] = [21, 22, 23].map(|i| u64::from(bytes[i]));
            Value::Pci(PciAddress { domain: Some(0), bus, device, function })
        }
        Kind::PciAmd => Value::Numbers(numbers(4).collect()),
        Kind::Strings => Value::Texts(bytes.split_inclusive(|&b| b == 0).map(c_string).collect()),
        Kind::PlatformHandle => match handles.platform_at(unsigned(bytes) as usize) {
            Some(number) => Value::Number(number.into()),
            None => return Err("no listed platform".into()),
        },
        Kind::DeviceHandle | Kind::DeviceHandles => {
            let device = |at| handles.device_at(at).map_or(DeviceRef::UNKNOWN, DeviceRef::Listed);
            let addresses = numbers(unit).filter(|&at| at != 0);
            Value::Devices(addresses.map(|at| device(at as usize)).collect())
        }
    })
}

/// Reads up to 8 bytes in the machine's order.
fn unsigned(bytes: &[u8]) -> u64 {
    let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    let bytes = bytes.iter();
    if cfg!(target_endian = "big") { bytes.fold(0, push) } else { bytes.rev().fold(0, push) }
}

fn signed(bytes: &[u8]) -> i64 {
    (unsigned(bytes) as i32).into()
}

/// The text before the first NUL, or all of it if the driver left that out.
pub fn c_string(bytes: &[u8]) -> String {
    decode_utf8(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

fn named_version(bytes: &[u8]) -> NamedVersion {
    NamedVersion { version: unsigned(&bytes[..4]), name: c_string(&bytes[4..]) }
}

fn queue_family(bytes: &[u8]) -> QueueFamily {
    QueueFamily {
        properties: unsigned(&bytes[..8]),
        capabilities: unsigned(&bytes[8..16]),
        count: unsigned(&bytes[16..20]),
        name: c_string(&bytes[20..84]),
    }
}

fn hex_groups(bytes: &[u8], dashes_before: &[usize]) -> String {
    let dash = |index| if dashes_before.contains(&index) { "-" } else { "" };
    bytes.iter().enumerate().map(|(index, byte)| format!("{}{byte:02x}", dash(index))).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::catalog;
    use crate::protocol::message::{self, Header};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_bytes_give_a_value_that_crosses_the_pipe_or_a_reason(
            bytes in prop::collection::vec(any::<u8>(), 0..180),
        ) {
            for param in catalog::all() {
                match decode(param.kind, &bytes, &NoHandles) {
                    Ok(value) => {
                        let sent = message::encode(&value);
                        prop_assert_eq!(message::decode(&sent[size_of::<Header>()..]), Some(value));
                    }
                    Err(reason) => prop_assert!(!reason.is_empty()),
                }
            }
        }

        #[test]
        fn a_64_bit_number_is_whole_or_refused(number: u64, length in 0..16usize) {
            let bytes = [number.to_ne_bytes(), [0; 8]].concat();
            let decoded = decode(Kind::Ulong, &bytes[..length], &NoHandles).ok();
            prop_assert_eq!(decoded, (length == 8).then_some(Value::Number(number)));
        }
    }
}
