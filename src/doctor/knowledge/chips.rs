//! Chips by their PCI ids, and the releases of the vendors' runtimes that serve them.
//!
//! Intel's ids are from Linux's `include/drm/intel/pciids.h`. A first release is the week in which the
//! chip entered `dll/devices` of intel/compute-runtime, so no earlier one can know it. AMD's ids
//! are from `pci.ids`.

use std::fmt;
use std::ops::RangeInclusive;

use super::vendors::Vendor::{self, Amd, Intel};
use Support::*;

/// The year and week of a release of Intel's runtime.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Release(pub u32, pub u32);

/// From this release on, only Intel's legacy packages serve Gen8 to Gen11.
const INTEL_SPLIT: Release = Release(24, 35);
/// Reports of trouble with Linux 6.8 name releases before this.
pub const INTEL_KERNEL_FIX: Release = Release(24, 14);
/// This release was seen to refuse a card with a small BAR under `i915` too (its issue 831).
pub const INTEL_NEEDS_BAR: Release = Release(25, 18);
/// The build number of ROCm 6.0, which refuses Polaris whatever is set.
pub const ROCM_6: u32 = 3602;
/// From this branch on, a process gets every MIG instance and whole GPU, and not just one instance.
/// NVIDIA's MIG guide says so under "CUDA Device Enumeration".
pub const NVIDIA_SEVERAL_INSTANCES: u32 = 570;
/// NVIDIA's bridges for V100, A100 and H100. Its old Ethernet chips have the same class.
/// Only the A100's id has been checked against `pci.ids`.
pub const NVSWITCHES: &[u64] = &[0x1ac2, 0x1af1, 0x22a3];

#[derive(Clone, Copy, PartialEq)]
pub enum Support {
    /// It is older than OpenCL.
    Never,
    /// No driver that is still maintained serves it.
    Outdated,
    /// Only this driver of Mesa's does.
    MesaOnly(&'static str),
    /// The vendor has dropped it from its current runtime.
    Legacy,
    Since(Release),
}

pub struct Chip {
    vendor: Vendor,
    pub name: &'static str,
    pub support: Support,
    ids: Ids,
}

type Ids = &'static [RangeInclusive<u64>];

const fn chip(vendor: Vendor, name: &'static str, support: Support, ids: Ids) -> Chip {
    Chip { vendor, name, support, ids }
}

#[rustfmt::skip]
const TERASCALE: Ids = &[0x6700..=0x677f, 0x6840..=0x685f, 0x6880..=0x68ff, 0x9640..=0x964f, 0x9800..=0x980f, 0x9900..=0x99af];

/// The first row that has an id counts. A chip without a row is taken to be current.
#[rustfmt::skip]
const CHIPS: &[Chip] = &[
    chip(Intel, "Gen8", Legacy, &[0x1600..=0x16ff, 0x2200..=0x22ff]),
    chip(Intel, "Gen9", Legacy, &[0x1900..=0x19ff, 0x3100..=0x31ff, 0x3e00..=0x3eff, 0x5900..=0x59ff]),
    chip(Intel, "Gen9", Legacy, &[0x8700..=0x87ff, 0x9b00..=0x9bff, 0x0a84..=0x0a84, 0x1a84..=0x1a85, 0x5a84..=0x5a85]),
    chip(Intel, "Gen11", Legacy, &[0x4500..=0x45ff, 0x4e00..=0x4eff, 0x8a00..=0x8aff]),
    chip(Intel, "before Gen8", Outdated, &[0x0000..=0x01ff, 0x0400..=0x04ff, 0x0a00..=0x0aff, 0x0c00..=0x0dff, 0x0f00..=0x0fff]),
    chip(Intel, "before Gen8", Outdated, &[0x1100..=0x11ff, 0x2500..=0x2eff, 0x3500..=0x35ff, 0x7100..=0x71ff, 0xa000..=0xa0ff]),
    chip(Intel, "Tiger Lake", Since(Release(19, 39)), &[0x9a00..=0x9aff]),
    chip(Intel, "DG1", Since(Release(20, 25)), &[0x4900..=0x49ff]),
    chip(Intel, "Rocket Lake", Since(Release(20, 36)), &[0x4c00..=0x4cff]),
    chip(Intel, "Alder Lake-S", Since(Release(20, 43)), &[0x4680..=0x469f]),
    chip(Intel, "Alder Lake-N", Since(Release(22, 24)), &[0x46d0..=0x46df]),
    chip(Intel, "Alder Lake", Since(Release(21, 33)), &[0x4600..=0x46ff]),
    chip(Intel, "Alchemist", Since(Release(21, 47)), &[0x4f00..=0x4fff, 0x5600..=0x56ff]),
    chip(Intel, "Ponte Vecchio", Since(Release(21, 49)), &[0x0b00..=0x0bff]),
    chip(Intel, "Raptor Lake", Since(Release(22, 10)), &[0xa700..=0xa7ff]),
    chip(Intel, "Arrow Lake", Since(Release(23, 41)), &[0x7d41..=0x7d41, 0x7d51..=0x7d51, 0x7d67..=0x7d67, 0x7dd1..=0x7dd1]),
    chip(Intel, "Meteor Lake", Since(Release(22, 51)), &[0x7d00..=0x7dff]),
    chip(Intel, "Lunar Lake", Since(Release(24, 28)), &[0x6400..=0x64ff]),
    chip(Intel, "Battlemage", Since(Release(24, 28)), &[0xe200..=0xe2ff]),
    chip(Intel, "Panther Lake", Since(Release(25, 2)), &[0xb000..=0xb0ff]),
    chip(Intel, "Wildcat Lake", Since(Release(25, 24)), &[0xfd00..=0xfdff]),
    chip(Intel, "Nova Lake", Since(Release(25, 48)), &[0xd700..=0xd7ff]),
    chip(Intel, "Crescent Island", Since(Release(25, 50)), &[0x6700..=0x67ff]),
    chip(Amd, "before HD 5000", Never, &[0x3100..=0x5fff, 0x7100..=0x72ff, 0x7830..=0x783f, 0x7910..=0x796f]),
    chip(Amd, "before HD 5000", Never, &[0x9400..=0x961f, 0x9710..=0x971f]),
    chip(Amd, "TeraScale", MesaOnly("r600"), TERASCALE),
    chip(Amd, "Polaris or older", Legacy, &[0x1300..=0x131f, 0x6600..=0x667f, 0x6780..=0x683f, 0x6900..=0x699f, 0x6fd0..=0x6fdf]),
    chip(Amd, "Polaris or older", Legacy, &[0x7300..=0x730f, 0x9830..=0x987f, 0x98e0..=0x98ef]),
];

/// The chips that are cards of their own. All of NVIDIA's on the bus are.
#[rustfmt::skip]
const DISCRETE: &[(Vendor, Ids)] = &[
    (Vendor::Nvidia, &[0x0000..=0xffff]),
    (Amd, &[0x6600..=0x7fff]),
    (Intel, &[0x0b00..=0x0bff, 0x4900..=0x49ff, 0x4f00..=0x4fff, 0x5600..=0x56ff, 0x6700..=0x67ff, 0xe200..=0xe2ff]),
];

/// The kernel driver for a chip, by the first row that has it.
#[rustfmt::skip]
const KERNEL_DRIVERS: &[(Vendor, Ids, &str)] = &[
    (Vendor::Nvidia, &[0x0000..=0xffff], "nvidia"),
    (Amd, TERASCALE, "radeon"),
    (Amd, &[0x0000..=0xffff], "amdgpu"),
    (Intel, &[0x6400..=0x64ff, 0x6700..=0x67ff, 0xb000..=0xb0ff, 0xd700..=0xd7ff, 0xe200..=0xe2ff, 0xfd00..=0xfdff], "xe"),
    (Intel, &[0x0000..=0xffff], "i915"),
];

fn has(ids: Ids, id: u64) -> bool {
    ids.iter().any(|range| range.contains(&id))
}

pub fn find(vendor: Vendor, id: u64) -> Option<&'static Chip> {
    CHIPS.iter().find(|chip| chip.vendor == vendor && has(chip.ids, id))
}

pub fn is_discrete(vendor: Vendor, id: u64) -> bool {
    DISCRETE.iter().any(|&(own, ids)| own == vendor && has(ids, id))
}

pub fn kernel_driver(vendor: Vendor, id: u64) -> Option<&'static str> {
    let row = KERNEL_DRIVERS.iter().find(|&&(own, ids, _)| own == vendor && has(ids, id))?;
    Some(row.2)
}

impl Support {
    /// Whether that release of Intel's runtime serves the chip. `None` stands for a current one.
    pub fn is_in(self, release: Option<Release>) -> bool {
        match self {
            Never | Outdated | MesaOnly(_) => false,
            Legacy => release.is_some_and(|release| release < INTEL_SPLIT),
            Since(first) => release.is_none_or(|release| release >= first),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:02}", self.0, self.1)
    }
}
