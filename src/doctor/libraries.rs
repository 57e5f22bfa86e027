//! Looking for libraries on disk, and in them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::sys::LOADER_NAME;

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
