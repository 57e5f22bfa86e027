//! Temporary folders that work even if `TMPDIR` cannot be written, and that Ctrl-C removes on Unix.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once};
use std::{env, io, mem};

use tempfile::TempDir;

use super::system::on_interrupt;
use super::threads::lock;

/// Tried if `TMPDIR` cannot be written. A container with a read-only root still has /dev/shm.
const OTHER_PARENTS: &[&str] = if cfg!(unix) { &["/tmp", "/dev/shm", "/var/tmp"] } else { &[] };

fn folders() -> MutexGuard<'static, Vec<TempDir>> {
    static FOLDERS: Mutex<Vec<TempDir>> = Mutex::new(Vec::new());
    lock(&FOLDERS)
}

pub struct TempFolder(PathBuf);

impl TempFolder {
    pub fn new(prefix: &str, fill: impl Fn(&Path) -> io::Result<()>) -> io::Result<TempFolder> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| _ = on_interrupt(remove_all));
        let mut folders = folders();
        let make = |parent: &Path| {
            let folder = TempDir::with_prefix_in(prefix, parent)?;
            fill(folder.path()).map(|()| folder)
        };
        let mut others = OTHER_PARENTS.iter().flat_map(|parent| make(parent.as_ref()));
        let folder = make(&env::temp_dir()).or_else(|error| others.next().ok_or(error))?;
        let path = folder.path().into();
        folders.push(folder);
        Ok(TempFolder(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        folders().retain(|folder| folder.path() != self.0);
    }
}

/// The lock is kept, so that no folder is made while the process ends.
fn remove_all() {
    let mut folders = folders();
    folders.clear();
    mem::forget(folders);
}
