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

fn conda(path: &str) -> PathBuf {
    let root = env::var_os("CLINFO_TEST_CONDA").expect("CLINFO_TEST_CONDA, which .ci/run sets");
    Path::new(&root).join(path)
}

/// A path among what `.ci/gpu-drivers` has unpacked.
pub fn gpu_files(path: &str) -> PathBuf {
    let root = env::var_os("CLINFO_TEST_GPU").expect("CLINFO_TEST_GPU, which .ci/run sets");
    Path::new(&root).join(path).canonicalize().expect(path)
}
