//! Folders in which libraries lie that the dynamic linker may not find.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

pub struct Place {
    /// A `*` stands for the rest of a folder's name.
    pub folder: &'static str,
    /// Whether its libraries open each other by name, so that the folder must be searched.
    pub needs_search_path: bool,
}

#[rustfmt::skip]
pub const PLACES: &[Place] = &[
    // ROCm's packages.
    Place { folder: "/opt/rocm*/lib", needs_search_path: false },
    Place { folder: "/opt/rocm*/opencl/lib", needs_search_path: false },
    // Google Kubernetes Engine's GPU guide, "About the CUDA libraries".
    Place { folder: "/usr/local/nvidia/lib64", needs_search_path: true },
    Place { folder: "/usr/local/nvidia/lib", needs_search_path: true },
    // `make install`.
    Place { folder: "/usr/local/lib", needs_search_path: false },
    Place { folder: "/usr/local/lib64", needs_search_path: false },
];

/// Where a phone's maker puts the GPU's driver, by Termux's package `opencl-vendor-driver`.
pub const ANDROID_LIBRARIES: &[&str] = &[
    "/vendor/lib64/libOpenCL.so",
    "/system/vendor/lib64/libOpenCL.so",
    "/vendor/lib/libOpenCL.so",
    "/system/vendor/lib/libOpenCL.so",
];

/// Where distributions keep libraries: Debian's folder, then Fedora's, then Arch's.
pub fn system_folders() -> [PathBuf; 3] {
    let triplet = match ARCH {
        "x86" => "i386-linux-gnu".into(),
        "arm" => "arm-linux-gnueabihf".into(),
        "powerpc64" => "powerpc64le-linux-gnu".into(),
        arch => format!("{arch}-linux-gnu"),
    };
    [Path::new("/usr/lib").join(triplet), "/usr/lib64".into(), "/usr/lib".into()]
}
