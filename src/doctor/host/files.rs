//! The paths that rules ask about, looked up beforehand so that no rule reads the disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A path that was not looked up counts as absent.
#[derive(Default)]
pub struct Files(BTreeMap<PathBuf, File>);

struct File {
    /// With links resolved. A link to nothing has none.
    real: Option<PathBuf>,
    is_folder: bool,
}

impl Files {
    /// Notes the path and the folders above it.
    pub fn look_up(&mut self, path: &Path) {
        for path in path.ancestors() {
            if !self.0.contains_key(path) && path.symlink_metadata().is_ok() {
                let file = File { real: dunce::canonicalize(path).ok(), is_folder: path.is_dir() };
                self.0.insert(path.into(), file);
            }
        }
    }

    /// The same for a folder, and all that is in it.
    pub fn look_in(&mut self, folder: &Path) {
        self.look_up(folder);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            self.look_up(&entry.path());
        }
    }

    /// Notes the name as existing if one of the folders has such a file.
    pub fn look_among(&mut self, folders: &[PathBuf], name: &Path) {
        if let Some(path) = folders.iter().map(|folder| folder.join(name)).find(|p| p.is_file()) {
            self.0.insert(name.into(), File { real: Some(path), is_folder: false });
        }
    }

    /// Whether anything has that name, even a link to nothing.
    pub fn is_taken(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn real(&self, path: &Path) -> Option<&Path> {
        self.0.get(path)?.real.as_deref()
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.real(path).is_some()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.0.get(path).is_some_and(|file| file.is_folder)
    }
}
