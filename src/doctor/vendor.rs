//! What is known of GPU vendors' hardware and drivers.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
    /// Whoever made a GPU that is not on the PCI bus.
    Board,
}

pub const NVIDIA_LIBRARY: &str = "libnvidia-opencl.so.1";

impl Vendor {
    pub const ALL: [Vendor; 4] = [Vendor::Nvidia, Vendor::Amd, Vendor::Intel, Vendor::Board];

    pub fn of_id(id: u64) -> Option<Vendor> {
        match id {
            0x10de => Some(Vendor::Nvidia),
            0x1002 => Some(Vendor::Amd),
            0x8086 => Some(Vendor::Intel),
            _ => None,
        }
    }

    /// The vendor whose own GPU driver this is.
    pub fn of_library(name: &str) -> Option<Vendor> {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
        let words = |vendor: &Vendor| match vendor {
            Vendor::Nvidia => &["libnvidia-opencl", "nvopencl"][..],
            Vendor::Amd => &["amdocl"],
            Vendor::Intel => &["igdrcl", "intelopencl64.dll"],
            Vendor::Board => &["libmali", "adreno", "vivante"],
        };
        Vendor::ALL.into_iter().find(|vendor| words(vendor).iter().any(|word| file.contains(word)))
    }

    /// The variables with which its driver hides GPUs.
    pub fn filters(self) -> &'static [&'static str] {
        match self {
            Vendor::Nvidia => &["CUDA_VISIBLE_DEVICES"],
            Vendor::Amd => &["ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"],
            Vendor::Intel => &["ZE_AFFINITY_MASK"],
            Vendor::Board => &[],
        }
    }

    /// Its OpenCL driver in Debian and Ubuntu.
    pub fn package(self) -> &'static str {
        match self {
            Vendor::Nvidia => "nvidia-opencl-icd",
            Vendor::Amd | Vendor::Board => "mesa-opencl-icd",
            Vendor::Intel => "intel-opencl-icd",
        }
    }

    /// Whether its chip with this PCI id is part of the processor.
    pub fn is_integrated(self, device: u64) -> bool {
        match self {
            Vendor::Nvidia => false,
            Vendor::Amd => !(0x6600..0x8000).contains(&device),
            Vendor::Intel => !matches!(device >> 8, 0x0b | 0x49 | 0x4f | 0x56 | 0x67 | 0xe2),
            Vendor::Board => true,
        }
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Vendor::Nvidia => "NVIDIA",
            Vendor::Amd => "AMD",
            Vendor::Intel => "Intel",
            Vendor::Board => "built-in",
        })
    }
}

/// Gen8, Gen9 and Gen11, by the PCI ids in Linux's `include/drm/intel/pciids.h`.
pub fn is_legacy_intel(device: u64) -> bool {
    matches!(
        device >> 8,
        0x16 | 0x19 | 0x22 | 0x31 | 0x3e | 0x45 | 0x4e | 0x59 | 0x87 | 0x8a | 0x9b
    ) || matches!(device, 0x0a84 | 0x1a84 | 0x1a85 | 0x5a84 | 0x5a85)
}

/// By the same header.
pub fn is_before_gen8(device: u64) -> bool {
    let is_old = matches!(
        device >> 8,
        0x00 | 0x01 | 0x04 | 0x0a | 0x0c | 0x0d | 0x0f | 0x11 | 0x25..=0x2e | 0x35 | 0x71 | 0xa0
    );
    is_old && !is_legacy_intel(device)
}

/// Lunar Lake, Battlemage and later, by the same header. `i915` does not take them.
pub fn needs_xe(device: u64) -> bool {
    matches!(device >> 8, 0x64 | 0x67 | 0xb0 | 0xd7 | 0xe2 | 0xfd)
}

/// Radeons before the HD 5000, like a server's ES1000, by the names in `pci.ids`.
pub fn is_before_opencl(device: u64) -> bool {
    matches!(device >> 4, 0x310..=0x5ff | 0x710..=0x72f | 0x783 | 0x791..=0x796 | 0x940..=0x961 | 0x971)
}

/// Polaris and the chips of its kind before it, by the names in `pci.ids`.
pub fn is_before_vega(device: u64) -> bool {
    matches!(device >> 4, 0x130 | 0x131 | 0x660..=0x667 | 0x678..=0x683 | 0x690..=0x699 | 0x6fd | 0x730 | 0x987 | 0x98e)
}
