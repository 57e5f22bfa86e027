//! Looking for libraries on disk, and in them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::doctor::knowledge::chips::Release;
use crate::doctor::knowledge::places::{PLACES, system_folders};
use crate::sys::root::Root;

/// A library that the dynamic linker did not find.
#[derive(Clone)]
pub struct Stray {
    pub path: PathBuf,
    /// The folder that must be in `LD_LIBRARY_PATH`, if naming the file is not enough.
    pub search_path: Option<String>,
}

/// The distribution's own copy, with links resolved.
pub fn in_system(name: &str) -> Option<PathBuf> {
    system_folders().iter().find_map(|folder| folder.join(name).canonicalize().ok())
}

/// A file of this library's name in one of the usual folders.
pub fn find_stray(library: &str) -> Option<Stray> {
    let name = Path::new(library.trim()).file_name()?;
    for place in PLACES {
        for folder in expand(place.folder) {
            let path = folder.join(name);
            if path.is_file() {
                let search_path = place.needs_search_path.then(|| folder.display().to_string());
                return Some(Stray { path, search_path });
            }
        }
    }
    let path = system_folders().iter().map(|folder| folder.join(name)).find(|p| p.is_file())?;
    Some(Stray { path, search_path: None })
}

/// The folders that fit the pattern. Libraries are loaded from the real machine even beside a made-up
/// root, so both are searched.
fn expand(pattern: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for root in [Root::new(), Root::real()] {
        let Some((start, rest)) = pattern.split_once('*') else {
            folders.push(root.path(pattern));
            continue;
        };
        let (parent, prefix) = start.rsplit_once('/').expect("a place is an absolute path");
        for name in root.list(parent).iter().filter(|name| name.starts_with(prefix)) {
            folders.push(root.path(&format!("{parent}/{name}{rest}")));
        }
    }
    folders
}

/// Intel's runtime has its version among its strings, as in `24.35.30872`.
pub fn intel_release(library: &Path) -> Option<Release> {
    let bytes = fs::read(library).ok()?;
    let strings = bytes.split(|&byte| byte == 0).filter(|string| (11..20).contains(&string.len()));
    strings.filter_map(|string| str::from_utf8(string).ok()).find_map(parse_intel_release)
}

pub fn parse_intel_release(version: &str) -> Option<Release> {
    let numbers: Option<Vec<u32>> = version.split('.').map(|part| part.parse().ok()).collect();
    match numbers?[..] {
        [year @ 18..=99, week @ 1..=53, 10_000..=99_999, ..] => Some(Release(year, week)),
        _ => None,
    }
}

/// A library's name without its version.
pub fn stem(library: impl AsRef<Path>) -> String {
    let name = library.as_ref().file_name().unwrap_or_default().to_string_lossy();
    name.split(".so").next().unwrap_or_default().into()
}
