//! The drivers that a loader is told to load, and private folders that tell it otherwise.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::snapshot::Icd;

const SYSTEM_FOLDER: &str = "/etc/OpenCL/vendors";
/// An ICD file holds one path.
const MAX_ICD_BYTES: u64 = 8192;

/// Lists the drivers in load order, by the rules of the loader with this name and path.
pub fn registered(loader_name: &str, loader_path: &Path) -> Vec<Icd> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    if !loader_name.contains("OpenCL ICD Loader") || loader_name.contains("Khronos") {
        let libraries = env::var_os("OCL_ICD_FILENAMES").unwrap_or_default();
        let named = env::split_paths(&libraries).filter_map(|library| from_library(&library));
        let folder = variable("OCL_ICD_VENDORS").unwrap_or(SYSTEM_FOLDER.into());
        return named.chain(from_folder(&folder)).collect();
    }

    // The rest is ocl-icd.
    let variable = |name| variable(name).filter(|value| !value.as_os_str().is_empty());
    let folder = variable("OPENCL_VENDOR_PATH").unwrap_or_else(|| built_in_folder(loader_path));
    match variable("OCL_ICD_VENDORS") {
        None => from_folder(&folder),
        Some(path) if path.is_dir() => from_folder(&path),
        Some(path) if is_icd(&path) => {
            let in_folder = (path.components().count() == 1).then(|| folder.join(&path));
            in_folder.into_iter().chain([path]).filter_map(from_file).take(1).collect()
        }
        Some(library) => from_library(&library).into_iter().collect(),
    }
}

/// ocl-icd fixes its folder when it is built: conda's copy reads its own prefix.
fn built_in_folder(loader_path: &Path) -> PathBuf {
    let prefix = loader_path.parent().and_then(Path::parent);
    let own = prefix.map(|prefix| prefix.join("etc/OpenCL/vendors")).filter(|own| own.is_dir());
    own.unwrap_or(SYSTEM_FOLDER.into())
}

fn is_icd(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn from_folder(folder: &Path) -> Vec<Icd> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| is_icd(path)).filter_map(from_file).collect()
}

/// A file that cannot be read registers nothing, for the loader or for us.
fn from_file(path: PathBuf) -> Option<Icd> {
    let mut contents = Vec::new();
    let file = path.is_file().then(|| File::open(&path).ok())??;
    file.take(MAX_ICD_BYTES).read_to_end(&mut contents).ok()?;
    Some(Icd { file: Some(path), contents })
}

fn from_library(library: &Path) -> Option<Icd> {
    let contents = library.as_os_str().as_encoded_bytes().to_vec();
    (!contents.is_empty()).then_some(Icd { file: None, contents })
}

/// A temporary vendors folder.
pub struct Vendors(TempDir);

impl Vendors {
    /// Registers the drivers so that they load in this order, which can decide whether they clash.
    pub fn of(icds: &[Icd]) -> io::Result<Vendors> {
        let folder = TempDir::with_prefix("clinfo-vendors-")?;
        for number in 0..icds.len() {
            File::create(folder.path().join(format!("{number}.icd")))?;
        }
        // Loaders go by the order of the directory, which names do not control.
        let entries = fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()?;
        for (entry, icd) in entries.iter().zip(icds) {
            fs::write(entry.path(), &icd.contents)?;
        }
        Ok(Vendors(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}
