//! Looking for libraries on disk, and in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::probe::Variable;
use crate::sys::LOADER_NAME;
use crate::sys::temp::TempFolder;

pub const CANNOT_OPEN: &str = ": cannot open shared object file";
/// Parts of the names of libraries for debuggers, profilers, video and graphics, which healthy
/// drivers look for and do without.
const OPTIONAL: [&str; 7] = ["dbg", "profil", "libva", "libGL", "libEGL", "libnss", "libze_"];

/// Where distributions keep libraries: Debian's folder, then Fedora's, then Arch's.
fn system_folders() -> [PathBuf; 3] {
    let triplet = match env::consts::ARCH {
        "x86" => "i386-linux-gnu".into(),
        "arm" => "arm-linux-gnueabihf".into(),
        "powerpc64" => "powerpc64le-linux-gnu".into(),
        arch => format!("{arch}-linux-gnu"),
    };
    [Path::new("/usr/lib").join(triplet), "/usr/lib64".into(), "/usr/lib".into()]
}

pub fn system_loader_path() -> Option<PathBuf> {
    system_folders().iter().find_map(|folder| folder.join(LOADER_NAME).canonicalize().ok())
}

/// A file of this library's name in one of the usual folders.
pub fn find_copy(library: &str) -> Option<PathBuf> {
    let name = Path::new(library.trim()).file_name()?;
    let kits = fs::read_dir("/opt").into_iter().flatten().flatten().map(|entry| entry.path());
    let kits = kits.filter(|kit| kit.to_string_lossy().starts_with("/opt/rocm"));
    let folders = kits
        .flat_map(|kit| ["lib", "opencl/lib"].map(|folder| kit.join(folder)))
        .chain(["/usr/local/lib", "/usr/local/lib64"].map(PathBuf::from))
        .chain(system_folders());
    folders.map(|folder| folder.join(name)).find(|copy| copy.is_file())
}

/// The runtime has its version among its strings, as in `24.35.30872`.
pub fn intel_release(library: &[u8]) -> Option<(u32, u32)> {
    let strings =
        library.split(|&byte| byte == 0).filter(|string| (11..20).contains(&string.len()));
    strings.filter_map(|string| str::from_utf8(string).ok()).find_map(|string| {
        let numbers: Vec<u32> =
            string.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        if let [year @ 18..=99, week @ 1..=53, 10_000..=99_999, ..] = numbers[..] {
            Some((year, week))
        } else {
            None
        }
    })
}

/// A library's name without its version.
pub fn stem(library: &Path) -> String {
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    name.split(".so").next().unwrap_or_default().into()
}

/// The libraries for which a driver's output quotes the dynamic linker.
pub fn named_as_missing(output: &[String]) -> Vec<String> {
    let name = |line: &String| {
        let (before, _) = line.split_once(CANNOT_OPEN)?;
        before.rsplit([' ', '\'', '"', '(']).next().map(String::from)
    };
    Vec::from_iter(BTreeSet::from_iter(output.iter().filter_map(name)))
}

/// What glibc's dynamic linker notes of a worker and its children.
pub struct LinkerLog(TempFolder);

impl LinkerLog {
    pub fn new() -> io::Result<LinkerLog> {
        TempFolder::new("clinfo-linker-", |_| Ok(())).map(LinkerLog)
    }

    pub fn variables(&self) -> [Variable; 2] {
        let file = self.0.path().join("log");
        [("LD_DEBUG", Some("files".into())), ("LD_DEBUG_OUTPUT", Some(file.into()))]
    }

    /// The libraries that were asked for, and not loaded under any version.
    pub fn not_found(&self) -> Vec<String> {
        let files = fs::read_dir(self.0.path()).into_iter().flatten().flatten();
        let log: String = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
        let events = log.lines().filter_map(|line| line.split_once("file=")?.1.split_once(" ["));
        let loaded = events.clone().filter(|(_, event)| event.contains("generating link map"));
        let loaded = BTreeSet::from_iter(loaded.map(|(name, _)| stem(name.as_ref())));
        let is_needed = |name: &&str| {
            let stem = stem(name.as_ref());
            !loaded.contains(&stem) && !OPTIONAL.iter().any(|part| stem.contains(part))
        };
        let names = BTreeSet::from_iter(events.map(|(name, _)| name).filter(is_needed));
        names.into_iter().map(String::from).collect()
    }
}
