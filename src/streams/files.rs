//! Reading and writing the files that users name. `-` is stdin or stdout.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::messages::note;
use crate::sys::threads::within;

const MAX_BYTES: u64 = 64 << 20;
const TOO_LARGE: &str = "it is larger than 64 MiB";

static DEADLINE: OnceLock<Instant> = OnceLock::new();

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Descriptor 1 does not lead to stdout while a command runs, so these must not be opened.
pub fn is_stdout(path: &Path) -> bool {
    matches!(path.to_str(), Some("-" | "/dev/stdout")) || descriptor(path) == Some(1)
}

/// The open descriptor that a path such as /dev/stderr names, directly or through links.
fn descriptor(path: &Path) -> Option<u32> {
    const MAX_LINKS: usize = 40;
    let real = |folder: &Path| folder.canonicalize().unwrap_or(folder.into());
    let tables = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].map(|t| real(t.as_ref()));
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent()?;
        if tables.contains(&real(folder)) {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

/// What messages call a file that is read.
pub fn shown(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { path.display().to_string() }
}

pub fn is_folder(path: &Path) -> bool {
    !is_stdin(path) && path.is_dir()
}

/// A folder's files, as the shell's `*` finds them. Any other path stands for itself.
pub fn expand(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !is_folder(path) {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.with_context(|| format!("cannot read {}", path.display()))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for path in entries.iter().map(fs::DirEntry::path) {
        if path.is_dir() {
            note(format_args!("passing over the folder {}", path.display()));
        } else {
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "cannot read {}: the folder has no files", path.display());
    Ok(files)
}

/// From now on, [`read`] waits no longer than this for a pipe or a terminal.
pub fn set_deadline(deadline: Instant) {
    _ = DEADLINE.set(deadline);
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    let may_wait = is_stdin(path) || !path.is_file();
    let deadline = match DEADLINE.get() {
        Some(deadline) if may_wait => deadline,
        _ => return read_to_end(path),
    };
    let path = path.to_owned();
    let time = deadline.saturating_duration_since(Instant::now());
    within(time, move || read_to_end(&path)).context("the deadline passed before it ended")?
}

fn read_to_end(path: &Path) -> anyhow::Result<String> {
    let source: Box<dyn Read> = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        ensure!(!file.metadata().is_ok_and(|file| file.len() > MAX_BYTES), TOO_LARGE);
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, TOO_LARGE);
    Ok(decode(&bytes))
}

/// UTF-8, unless a byte order mark says UTF-16, which is what PowerShell writes.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Leaves either the old file or the whole new one, with the old one's permissions and links to it.
pub fn replace(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    try_replace(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn try_replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // The shell has opened it, perhaps to add to a log.
    if descriptor(path).is_some() {
        return File::options().append(true).open(path)?.write_all(contents);
    }
    if is_windows_device(path) {
        return File::options().write(true).open(path)?.write_all(contents);
    }
    let old = fs::metadata(path).ok();
    if old.as_ref().map_or(path.is_symlink(), |old| !old.is_file()) {
        // A pipe or a device cannot be replaced, and a dangling link has nothing to lose.
        return fs::write(path, contents);
    }
    let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    // The crate's own files are private, whatever the umask.
    let mut new = tempfile::Builder::new()
        .prefix(".clinfo-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(contents)?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}

/// Such as `NUL`, which has no metadata to tell it by and cannot be truncated.
fn is_windows_device(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(_))
}
