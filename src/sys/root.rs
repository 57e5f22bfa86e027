//! Reading /sys, /proc, /dev and /etc. What cannot be read is empty.

use std::path::PathBuf;
use std::{env, fs};

/// Names a made-up tree to read in place of the machine's.
pub const ROOT_VARIABLE: &str = "CLINFO_TEST_ROOT";

pub struct Root(PathBuf);

impl Root {
    pub fn new() -> Root {
        Root::made_up().map_or(Root::real(), Root)
    }

    pub fn real() -> Root {
        Root("/".into())
    }

    pub fn made_up() -> Option<PathBuf> {
        env::var_os(ROOT_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.join(path.trim_start_matches('/'))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap_or_default()).into()
    }

    /// The last part of a link's target.
    pub fn link(&self, path: &str) -> Option<String> {
        Some(fs::read_link(self.path(path)).ok()?.file_name()?.to_string_lossy().into())
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
        names.sort_unstable();
        names
    }

    /// The paths in the folder whose names are `start` and a number.
    pub fn numbered(&self, folder: &str, start: &str) -> Vec<String> {
        let mut names = self.list(folder);
        names.retain(|name| name.strip_prefix(start).is_some_and(|n| n.parse::<u32>().is_ok()));
        names.iter().map(|name| format!("{folder}/{name}")).collect()
    }
}

/// The value on a `KEY: value` line.
pub fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim()))
}
