//! Where a loader looks for drivers, and what it finds there.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::library::LoaderInfo;
use crate::snapshot::Icd;
use crate::sys::{self, Dll};

pub const SYSTEM_FOLDER: &str = "/etc/OpenCL/vendors";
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
    /// Windows registers drivers in its registry, and macOS has only Apple's.
    pub const IS_IN_FILES: bool = !cfg!(any(windows, target_os = "macos"));

    /// By the rules of this loader, or of ocl-icd if there is none.
    pub fn of(loader: Option<&LoaderInfo>) -> Registrations {
        if !Registrations::IS_IN_FILES {
            return if cfg!(windows) {
                Registrations::of_windows()
            } else {
                Registrations::default()
            };
        }
        let variable = |name| Some((PathBuf::from(env::var_os(name)?), Some(name)));
        let built_in = || (built_in_folder(loader.and_then(|loader| loader.path.as_deref())), None);
        if loader.is_some_and(|loader| !loader.is_ocl_icd()) {
            let (location, variable) = variable("OCL_ICD_VENDORS").unwrap_or_else(built_in);
            let entries = listed_libraries()
                .iter()
                .flat_map(|l| from_library(l))
                .chain(from_folder(&location))
                .collect();
            return Registrations { entries, location, variable, dlls: Vec::new() };
        }

        let variable = |name| variable(name).filter(|(value, _)| !value.as_os_str().is_empty());
        let folder = variable("OPENCL_VENDOR_PATH").unwrap_or_else(built_in);
        let (location, variable) = variable("OCL_ICD_VENDORS").unwrap_or(folder.clone());
        let is_folder = location.is_dir() || location.metadata().is_err_and(|e| is_denial(&e));
        let entries = match &location {
            path if is_folder || variable != Some("OCL_ICD_VENDORS") => from_folder(path),
            path if is_icd(path) => {
                let in_folder = (path.components().count() == 1).then(|| folder.0.join(path));
                let mut paths = in_folder.into_iter().chain([path.clone()]);
                Vec::from_iter(paths.find(|path| path.exists()).and_then(from_file))
            }
            library => Vec::from_iter(from_library(library)),
        };
        Registrations { location, variable, entries, dlls: Vec::new() }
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
        let entries = if Registrations::IS_IN_FILES {
            from_folder(SYSTEM_FOLDER.as_ref())
        } else {
            Vec::new()
        };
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
    let read = || {
        // Opening a pipe would wait for ever.
        let is_file = fs::metadata(&path)?.is_file();
        let file =
            is_file.then(|| File::open(&path)).ok_or(io::Error::other("it is not a file"))??;
        let mut contents = Vec::new();
        file.take(MAX_ICD_BYTES).read_to_end(&mut contents).map(|_| contents)
    };
    match (read(), is_icd(&path)) {
        (Ok(contents), true) => Some(Entry::Registered(Icd { file: Some(path), contents })),
        (Err(error), true) => Some(Entry::Unreadable(path, error)),
        (contents, false) => {
            let icd = Icd { file: Some(path), contents: contents.ok()? };
            let name = icd.library();
            let names_library = name.trim_end().ends_with(".so") || name.contains(".so.");
            (names_library && icd.contents.trim_ascii() == name.trim().as_bytes())
                .then_some(Entry::Misnamed(icd))
        }
    }
}

fn from_library(library: &Path) -> Option<Entry> {
    let contents = library.as_os_str().as_encoded_bytes().to_vec();
    (!contents.is_empty()).then_some(Entry::Registered(Icd { file: None, contents }))
}
