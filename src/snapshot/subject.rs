//! Reading the answers of one platform or device, and judging gates by them.

use super::mask::is_blank;
use super::origin::Origin;
use super::value::{Answer, Answers, ApiVersion, NamedVersion, PciAddress, Value};
use crate::catalog::codes::CL_INVALID_VALUE;
use crate::catalog::*;
use crate::text::printable;

/// A platform, or a device together with its platform.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    platform: &'a Answers,
    device: Option<&'a Answers>,
    origin: &'a Origin,
}

impl<'a> Subject<'a> {
    pub fn new(platform: &'a Answers) -> Subject<'a> {
        Subject { platform, device: None, origin: &Origin::UNKNOWN }
    }

    pub fn with_device(self, device: &'a Answers) -> Subject<'a> {
        Subject { device: Some(device), ..self }
    }

    pub(super) fn with_origin(self, origin: &'a Origin) -> Subject<'a> {
        Subject { origin, ..self }
    }

    pub fn origin(self) -> &'a Origin {
        self.origin
    }

    pub fn answer(self, param: &Param) -> Option<&'a Answer> {
        match param.object {
            Object::Loader | Object::Platform => self.platform.get(&param.id),
            Object::Device | Object::Kernel | Object::Context => self.device?.get(&param.id),
        }
    }

    pub fn value(self, param: &Param) -> Option<&'a Value> {
        self.answer(param)?.as_ref().ok().map(Value::known)
    }

    /// Whether a report gave only a part of the value.
    pub fn is_partial(self, param: &Param) -> bool {
        self.clear_bits(param).is_some()
    }

    /// The bits of a partial value that are known not to be set.
    pub fn clear_bits(self, param: &Param) -> Option<u64> {
        match self.answer(param)? {
            Ok(Value::Partial { clear_bits, .. }) => Some(*clear_bits),
            _ => None,
        }
    }

    /// A name that is safe to show, or the error cell in its place.
    pub fn name(self, param: &Param) -> String {
        match self.answer(param) {
            Some(Err(failure)) => failure.to_string(),
            _ => printable(self.text(param).unwrap_or_default()).into_owned(),
        }
    }

    pub fn number(self, param: &Param) -> Option<u64> {
        self.value(param)?.number()
    }

    pub fn text(self, param: &Param) -> Option<&'a str> {
        self.value(param)?.text()
    }

    /// In lower case. `None` if it was masked, or the driver gives zeros.
    pub fn uuid(self) -> Option<String> {
        self.text(CL_DEVICE_UUID_KHR).filter(|uuid| !is_blank(uuid)).map(str::to_lowercase)
    }

    /// The PCI address from whichever query gives one.
    pub fn address(self) -> Option<PciAddress> {
        for param in [CL_DEVICE_PCI_BUS_INFO_KHR, CL_DEVICE_TOPOLOGY_AMD] {
            if let Some(Value::Pci(address)) = self.value(param) {
                return Some(*address);
            }
        }
        self.nvidia_address()
    }

    /// The same, without the domain where its 0 is only assumed. AMD's query has none.
    pub fn stated_address(self) -> Option<PciAddress> {
        // That is the host bridge, so a driver that gives it knows no address.
        const ZEROS: PciAddress = PciAddress { domain: Some(0), bus: 0, device: 0, function: 0 };
        let mut address = self.address()?;
        if address.with_domain() == ZEROS {
            return None;
        }
        let with_domain = [CL_DEVICE_PCI_BUS_INFO_KHR, CL_DEVICE_PCI_DOMAIN_ID_NV];
        if with_domain.iter().all(|param| self.value(param).is_none()) {
            address.domain = None;
        }
        Some(address)
    }

    /// The PCI address that NVIDIA's three queries give. Its slot is the device number.
    pub fn nvidia_address(self) -> Option<PciAddress> {
        let (bus, slot) =
            (self.number(CL_DEVICE_PCI_BUS_ID_NV)?, self.number(CL_DEVICE_PCI_SLOT_ID_NV)?);
        let domain = match self.answer(CL_DEVICE_PCI_DOMAIN_ID_NV) {
            // Drivers that predate the query know only domain 0.
            Some(Err(failure)) if failure.code() == Some(CL_INVALID_VALUE) => Some(0),
            _ => self.number(CL_DEVICE_PCI_DOMAIN_ID_NV),
        };
        Some(PciAddress { domain, bus: bus & 0xff, device: slot, function: 0 })
    }

    /// A list of names with versions, unless a report gave only a part of it.
    pub fn whole_list(self, list: &Param) -> Option<&'a [NamedVersion]> {
        match self.answer(list)? {
            Ok(Value::Versions(items)) => Some(items),
            _ => None,
        }
    }

    /// The versions of OpenCL C that it compiles. Where there is a list, the old string is too low
    /// to stand in for it. Where there is none, that string stands for the versions before it too.
    pub fn c_versions(self) -> Option<Vec<ApiVersion>> {
        const OLD: [ApiVersion; 3] = [ApiVersion(1, 0), ApiVersion(1, 1), ApiVersion(1, 2)];
        let (list, string) = (CL_DEVICE_OPENCL_C_ALL_VERSIONS, CL_DEVICE_OPENCL_C_VERSION);
        let stated = if self.meets(&string.gate) == Some(false) {
            Some(OLD[0])
        } else {
            let number = self.text(string).and_then(|text| text.trim().strip_prefix("OpenCL C"));
            number.and_then(ApiVersion::parse_bare)
        };
        let mut versions: Vec<ApiVersion> = if self.meets(&list.gate) == Some(false) {
            OLD.into_iter().filter(|&old| Some(old) < stated).collect()
        } else {
            self.whole_list(list)?.iter().map(NamedVersion::api_version).collect()
        };
        versions.extend(stated);
        (!versions.is_empty()).then_some(versions)
    }

    /// Whether the gate is met, or `None` if an answer that it turns on is missing.
    ///
    /// Unknown is not false: a lost extension string must not take every extension's queries along.
    pub fn meets(self, gate: &Gate) -> Option<bool> {
        let found = |param, found: bool| (found || !self.is_partial(param)).then_some(found);
        match *gate {
            Gate::Always => Some(true),
            Gate::Never => Some(false),
            Gate::Since(param, major, minor) => {
                Some(ApiVersion::parse(self.text(param)?)? >= ApiVersion(major, minor))
            }
            Gate::Lists(param, word) => found(param, lists(self.value(param)?, word)?),
            Gate::Contains(param, text) => found(param, self.text(param)?.contains(text)),
            Gate::AnyBit(param, mask) => found(param, self.number(param)? & mask != 0),
            Gate::Not(gate) => self.meets(gate).map(|met| !met),
            Gate::All(gates) => self.combine(gates, false),
            Gate::Any(gates) => self.combine(gates, true),
        }
    }

    /// Three-valued "and" or "or": a gate that gives `decisive` decides, even if others are unknown.
    fn combine(self, gates: &[Gate], decisive: bool) -> Option<bool> {
        let mut verdict = Some(!decisive);
        for gate in gates {
            match self.meets(gate) {
                Some(met) if met == decisive => return Some(decisive),
                Some(_) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}

/// `None` if the value is no list of names.
fn lists(list: &Value, word: &str) -> Option<bool> {
    if let Value::Versions(items) = list {
        return Some(items.iter().any(|item| item.name == word));
    }
    let list = list.text()?;
    // The substring search is several times faster, and decides most cases.
    Some(list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word))
}
