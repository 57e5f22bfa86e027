//! What the tests share.

pub mod compatible;
mod driver;
mod machine;
mod run;
pub mod schema;
pub mod tables;
pub mod tree;
pub mod wine;

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

pub use driver::{Driver, gpu_files, prepared};
pub use machine::Machine;
use proptest::test_runner::{Config, RngSeed};
pub use run::Run;

/// The flags for text, raw and JSON.
pub const FORMATS: [&str; 3] = ["--human", "--raw", "--json"];

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn profile(name: &str) -> String {
    fs::read_to_string(in_project(&format!("tests/profiles/{name}.profile"))).unwrap()
}

pub fn profile_names() -> Vec<String> {
    let files = fs::read_dir(in_project("tests/profiles")).unwrap();
    let stem = |path: PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut names: Vec<_> = files.map(|file| stem(file.unwrap().path())).collect();
    names.sort();
    names
}

/// Property tests try the same few cases on every run.
pub fn seeded(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(1);
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 64, ..Config::default() }
}

/// Polls for up to a minute, which only a broken program uses up.
pub fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(found) = poll() {
            return found;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting for {what}");
}

pub fn replace(text: &str, pattern: &str, replacement: &str) -> String {
    regex::Regex::new(pattern).unwrap().replace_all(text, replacement).into_owned()
}
