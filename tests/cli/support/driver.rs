//! The real drivers. A missing one fails its test.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Clone, Copy, Debug)]
pub enum Driver {
    Pocl,
    Oclgrind,
    Rusticl,
    Clover,
    Pocl7,
    Intel,
}

impl Driver {
    /// The contents of its ICD file.
    pub fn icd(self) -> String {
        let system = Path::new("/etc/OpenCL/vendors");
        let file = match self {
            Driver::Pocl => system.join("pocl.icd"),
            Driver::Rusticl => system.join("rusticl.icd"),
            Driver::Clover => system.join("mesa.icd"),
            Driver::Pocl7 => conda("pocl7/etc/OpenCL/vendors/pocl.icd"),
            Driver::Intel => conda("intel/etc/OpenCL/vendors/intel-ocl-cpu.icd"),
            // Its package registers nothing.
            Driver::Oclgrind => return "/usr/lib/oclgrind/liboclgrind-rt-icd.so".into(),
        };
        fs::read_to_string(&file).unwrap_or_else(|error| {
            panic!("{}: {error}; tests/run installs the drivers", file.display())
        })
    }

    pub fn pocl_server() -> PathBuf {
        conda("pocl7/bin/pocld")
    }
}

/// The folder that one of `.ci/run`'s scripts has filled.
pub fn prepared(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is unset; .ci/run sets it")).into()
}

fn conda(path: &str) -> PathBuf {
    prepared("CLINFO_TEST_CONDA").join(path)
}

/// A path among what `.ci/gpu-drivers` has unpacked.
pub fn gpu_files(path: &str) -> PathBuf {
    prepared("CLINFO_TEST_GPU").join(path).canonicalize().expect(path)
}
