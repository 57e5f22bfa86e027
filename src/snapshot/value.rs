//! Decoded replies. The parameter's kind says what the numbers mean.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::device_id::DeviceId;
use super::failure::Failure;

pub type Answer = Result<Value, Failure>;

/// Answers by parameter id. One that is absent was not asked, or is not in the report.
pub type Answers = BTreeMap<u32, Answer>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Number(u64),
    Numbers(Vec<u64>),
    Signed(i64),
    SignedNumbers(Vec<i64>),
    Text(String),
    Texts(Vec<String>),
    Versions(Vec<NamedVersion>),
    Pci(PciAddress),
    QueueFamilies(Vec<QueueFamily>),
    Devices(Vec<DeviceRef>),
    /// A list, string or bit field that a report gave only in part. `clear_bits` are known not to be set.
    Partial {
        known: Box<Value>,
        clear_bits: u64,
    },
}

impl Value {
    pub fn partial(self, clear_bits: u64) -> Value {
        match self {
            Value::Partial { .. } => self,
            _ => Value::Partial { known: Box::new(self), clear_bits },
        }
    }

    /// As much of it as is known.
    pub fn known(&self) -> &Value {
        if let Value::Partial { known, .. } = self { known } else { self }
    }

    pub fn number(&self) -> Option<u64> {
        match self {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn numbers(&self) -> &[u64] {
        if let Value::Numbers(numbers) = self { numbers } else { &[] }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NamedVersion {
    /// Such as an extension's name.
    pub name: String,
    /// A `cl_version`: 10 bits of major, 10 of minor and 12 of patch.
    pub version: u64,
}

/// One of Intel's families of command queues.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct QueueFamily {
    /// The family's name.
    pub name: String,
    /// How many queues it has.
    pub count: u64,
    /// The bits of its queue properties.
    pub properties: u64,
    /// The bits of its capabilities.
    pub capabilities: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PciAddress {
    /// The PCI domain, or null if the driver does not tell it.
    pub domain: Option<u64>,
    /// The bus number.
    pub bus: u64,
    /// The device number, or slot.
    pub device: u64,
    /// The function number.
    pub function: u64,
}

impl PciAddress {
    /// As it is displayed, with or without the domain.
    pub fn parse(text: &str) -> Option<PciAddress> {
        let numbers = text.split([':', '.']).map(|part| u64::from_str_radix(part, 16).ok());
        let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        let (domain, &[bus, device, function]) = numbers.split_last_chunk()?;
        if domain.len() > 1 {
            return None;
        }
        Some(PciAddress { domain: domain.first().copied(), bus, device, function })
    }

    /// Where the domain is left out, it is 0.
    pub fn with_domain(self) -> PciAddress {
        PciAddress { domain: self.domain.or(Some(0)), ..self }
    }

    pub fn without_domain(self) -> PciAddress {
        PciAddress { domain: None, ..self }
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(domain) = self.domain {
            write!(f, "{domain:04x}:")?;
        }
        write!(f, "{:02x}:{:02x}.{}", self.bus, self.device, self.function)
    }
}

/// What a device handle stood for. The handle itself means nothing outside its process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DeviceRef {
    Listed(DeviceId),
    /// A device that no platform lists, such as a custom device.
    Unlisted {
        platform: Option<u32>,
        name: Option<String>,
    },
}

impl DeviceRef {
    pub const UNKNOWN: DeviceRef = DeviceRef::Unlisted { platform: None, name: None };

    pub fn parse(text: &str) -> DeviceRef {
        text.parse().map_or(DeviceRef::UNKNOWN, DeviceRef::Listed)
    }

    pub fn platform(&self) -> Option<u32> {
        match self {
            DeviceRef::Listed(id) => Some(id.platform),
            DeviceRef::Unlisted { platform, .. } => *platform,
        }
    }
}

impl fmt::Display for DeviceRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            DeviceRef::Listed(id) => id.fmt(f),
            DeviceRef::Unlisted { .. } => f.write_str("unlisted"),
        }
    }
}

/// An OpenCL version: major, then minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ApiVersion(pub u32, pub u32);

impl NamedVersion {
    /// Without the patch level.
    pub fn api_version(&self) -> ApiVersion {
        ApiVersion((self.version >> 22) as u32, (self.version >> 12 & 0x3ff) as u32)
    }
}

impl ApiVersion {
    /// Reads the start of a string such as `OpenCL 3.0 CUDA`.
    pub fn parse(text: &str) -> Option<ApiVersion> {
        ApiVersion::parse_bare(text.trim_start().strip_prefix("OpenCL")?)
    }

    /// Those of a list such as `SPIR-V_1.0 SPIR-V_1.2`.
    pub fn of_spirv(list: &str) -> Vec<ApiVersion> {
        list.split("SPIR-V_").skip(1).filter_map(ApiVersion::parse_bare).collect()
    }

    /// Reads the start of a string such as `3.0 CUDA`.
    pub fn parse_bare(text: &str) -> Option<ApiVersion> {
        let (major, rest) = text.split_once('.')?;
        let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(ApiVersion(major.trim_start().parse().ok()?, minor.parse().ok()?))
    }
}

impl fmt::Display for ApiVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// The number of hex digits between the dashes.
pub const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];

pub fn is_uuid(text: &str) -> bool {
    let digits = |group: &str| group.bytes().all(|b| b.is_ascii_hexdigit()).then_some(group.len());
    text.split('-').map(digits).eq(UUID_GROUPS.map(Some))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_version_needs_its_prefix_and_both_numbers() {
        assert_eq!(ApiVersion::parse("OpenCL 2.1 AMD-APP (3600.0)"), Some(ApiVersion(2, 1)));
        for text in ["", "OpenCL", "OpenCL 3", "OpenCL x.y", "3.0", "OpenCL 99999999999.0"] {
            assert_eq!(ApiVersion::parse(text), None, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn vendor_text_does_not_change_a_version(major: u32, minor: u32, rest in "([^0-9].*)?") {
            let text = format!("OpenCL {major}.{minor}{rest}");
            prop_assert_eq!(ApiVersion::parse(&text), Some(ApiVersion(major, minor)));
        }
    }
}
