//! Where a loader looks for drivers, and what it finds there.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::library::LoaderInfo;
use crate::snapshot::Icd;
use crate::sys::{self, Dll, HAS_ICD_FILES};

pub const SYSTEM_FOLDER: &str = "/etc/OpenCL/vendors";
const VENDORS: &str = "OCL_ICD_VENDORS";
/// An ICD file holds one path.
const MAX_ICD_BYTES: u64 = 8192;

#[derive(Default)]
pub struct Registrations {
    /// The folder in force, or the one file or library that stands for it.
    pub location: PathBuf,
    /// The variable that chose it.
    pub variable: Option<&'static str>,
    /// In the order that they load.
    pub entries: Vec<Entry>,
    /// On Windows, where each is registered, and those that are switched off.
    pub dlls: Vec<Dll>,
}

pub enum Entry {
    Registered(Icd),
    /// A file that the loader passes over because of its name.
    Misnamed(Icd),
    /// An ICD file or the folder, which the loader cannot read either.
    Unreadable(PathBuf, io::Error),
}

impl Registrations {
    /// By the rules of this loader, or of ocl-icd if there is none.
    pub fn of(loader: Option<&LoaderInfo>) -> Registrations {
        if cfg!(windows) {
            return Registrations::of_windows();
        }
        if !HAS_ICD_FILES {
            return Registrations::default();
        }
        let path = loader.and_then(|loader| loader.path.as_deref());
        if loader.is_none_or(LoaderInfo::is_ocl_icd) {
            Registrations::of_ocl_icd(path)
        } else {
            Registrations::of_khronos(path)
        }
    }

    fn of_khronos(loader: Option<&Path>) -> Registrations {
        let mut found =
            Registrations::chosen_by(VENDORS).unwrap_or_else(|| Registrations::built_into(loader));
        found.entries.extend(listed_libraries().iter().filter_map(|library| from_library(library)));
        found.entries.extend(from_folder(&found.location));
        found
    }

    /// ocl-icd passes over an empty variable, and lets `OCL_ICD_VENDORS` name one file or library too.
    fn of_ocl_icd(loader: Option<&Path>) -> Registrations {
        let chosen_by = |name| {
            Registrations::chosen_by(name).filter(|found| !found.location.as_os_str().is_empty())
        };
        let usual =
            chosen_by("OPENCL_VENDOR_PATH").unwrap_or_else(|| Registrations::built_into(loader));
        let Some(mut found) = chosen_by(VENDORS) else {
            return Registrations { entries: from_folder(&usual.location), ..usual };
        };
        let path = &found.location;
        if path.is_dir() || path.metadata().is_err_and(|error| is_denial(&error)) {
            found.entries = from_folder(path);
        } else if !is_icd(path) {
            found.entries.extend(from_library(path));
        } else if path.components().count() == 1 && usual.location.join(path).exists() {
            found.entries.extend(from_file(usual.location.join(path)));
        } else if path.exists() {
            found.entries.extend(from_file(path.clone()));
        }
        found
    }

    /// Without its entries. `None` if the variable is not set.
    fn chosen_by(variable: &'static str) -> Option<Registrations> {
        let location = env::var_os(variable)?.into();
        Some(Registrations { location, variable: Some(variable), ..Registrations::default() })
    }

    /// Without its entries.
    fn built_into(loader: Option<&Path>) -> Registrations {
        Registrations { location: built_in_folder(loader), ..Registrations::default() }
    }

    fn of_windows() -> Registrations {
        let mut dlls = sys::registered_dlls();
        // Cards of one vendor share a DLL, which the loader takes once.
        dlls.sort_by_key(|dll| !dll.is_enabled);
        let mut seen = BTreeSet::new();
        dlls.retain(|dll| !dll.name.is_empty() && seen.insert(dll.name.to_lowercase()));
        let mut libraries = listed_libraries();
        libraries.retain(|name| seen.insert(name.to_string_lossy().to_lowercase()));
        libraries.extend(dlls.iter().filter(|dll| dll.is_enabled).map(|dll| (&dll.name).into()));
        let entries = libraries.iter().filter_map(|library| from_library(library)).collect();
        Registrations { entries, dlls, ..Registrations::default() }
    }

    pub fn dll(&self, icd: &Icd) -> Option<&Dll> {
        self.dlls.iter().find(|dll| dll.name.as_bytes() == icd.contents)
    }

    /// Such an entry belongs to the adapter's driver package, and is not for users to change.
    pub fn is_of_adapter(&self, icd: &Icd) -> bool {
        self.dll(icd).is_some_and(|dll| dll.adapter.is_some())
    }

    pub fn system() -> Registrations {
        let entries = if HAS_ICD_FILES { from_folder(SYSTEM_FOLDER.as_ref()) } else { Vec::new() };
        Registrations { location: SYSTEM_FOLDER.into(), entries, ..Registrations::default() }
    }

    pub fn icds(&self) -> impl Iterator<Item = &Icd> {
        self.entries
            .iter()
            .filter_map(|entry| if let Entry::Registered(icd) = entry { Some(icd) } else { None })
    }
}

/// The folder is fixed when a loader is built, and is a string in its file. conda, NixOS and Flatpak
/// each have their own.
fn built_in_folder(loader: Option<&Path>) -> PathBuf {
    let bytes = loader.and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let strings = bytes.split(|&byte| byte == 0).filter(|string| string.starts_with(b"/"));
    let mut paths = strings.filter_map(|string| str::from_utf8(string).ok());
    let folder = paths.find(|path| Path::new(path).ends_with("OpenCL/vendors"));
    folder.unwrap_or(SYSTEM_FOLDER).trim_end_matches('/').into()
}

/// Those that Khronos' loader takes before the registered ones.
fn listed_libraries() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("OCL_ICD_FILENAMES").unwrap_or_default()).collect()
}

fn is_denial(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}

fn is_icd(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn from_folder(folder: &Path) -> Vec<Entry> {
    match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().filter_map(|entry| from_file(entry.path())).collect(),
        Err(error) if is_denial(&error) => vec![Entry::Unreadable(folder.into(), error)],
        Err(_) => Vec::new(),
    }
}

/// `None` for a file that nobody meant as a registration.
fn from_file(path: PathBuf) -> Option<Entry> {
    let contents = read_start(&path);
    if is_icd(&path) {
        return Some(match contents {
            Ok(contents) => Entry::Registered(Icd { file: Some(path), contents }),
            Err(error) => Entry::Unreadable(path, error),
        });
    }
    let icd = Icd { file: Some(path), contents: contents.ok()? };
    let name = icd.library();
    let names_library = name.trim_end().ends_with(".so") || name.contains(".so.");
    let has_nothing_else = icd.contents.trim_ascii() == name.trim().as_bytes();
    (names_library && has_nothing_else).then_some(Entry::Misnamed(icd))
}

fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut contents = Vec::new();
    File::open(path)?.take(MAX_ICD_BYTES).read_to_end(&mut contents)?;
    Ok(contents)
}

fn from_library(library: &Path) -> Option<Entry> {
    let contents = library.as_os_str().as_encoded_bytes().to_vec();
    (!contents.is_empty()).then_some(Entry::Registered(Icd { file: None, contents }))
}
