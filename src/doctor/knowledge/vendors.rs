//! The makers of GPUs, and how to recognise their own OpenCL drivers.
//!
//! The ids are those of `pci.ids`. The libraries are as the vendors' ICD files and installers name them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
    /// Whoever made a GPU that is not on the PCI bus.
    Board,
}

pub const NVIDIA_LIBRARY: &str = "libnvidia-opencl.so.1";

const PCI_IDS: &[(u64, Vendor)] =
    &[(0x10de, Vendor::Nvidia), (0x1002, Vendor::Amd), (0x8086, Vendor::Intel)];

/// Parts of the names of their libraries, in lower case.
const LIBRARIES: &[(&str, Vendor)] = &[
    ("libnvidia-opencl", Vendor::Nvidia),
    ("nvopencl", Vendor::Nvidia),
    ("amdocl", Vendor::Amd),
    ("igdrcl", Vendor::Intel),
    ("intelopencl64.dll", Vendor::Intel),
    ("libmali", Vendor::Board),
    ("adreno", Vendor::Board),
    ("vivante", Vendor::Board),
    ("pvrocl", Vendor::Board),
];

impl Vendor {
    pub const ALL: [Vendor; 4] = [Vendor::Nvidia, Vendor::Amd, Vendor::Intel, Vendor::Board];

    pub fn of_id(id: u64) -> Option<Vendor> {
        PCI_IDS.iter().find(|(own, _)| *own == id).map(|(_, vendor)| *vendor)
    }

    /// The vendor whose own GPU driver this is.
    pub fn of_library(name: &str) -> Option<Vendor> {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
        LIBRARIES.iter().find(|(part, _)| file.contains(part)).map(|(_, vendor)| *vendor)
    }

    /// The variables with which its driver hides GPUs. Each counts within what those before it leave.
    pub fn filters(self) -> &'static [&'static str] {
        match self {
            Vendor::Nvidia => &["CUDA_VISIBLE_DEVICES"],
            Vendor::Amd => &["ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"],
            Vendor::Intel => &["ZE_AFFINITY_MASK"],
            Vendor::Board => &[],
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
