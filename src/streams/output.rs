//! Writing the files that users name. `-` is stdout.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, Prefix};

use anyhow::{Context, ensure};
use same_file::Handle;

use super::input;
use crate::sys;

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

/// Refuses an output that is one of the inputs under any name, or is in a folder that is one.
pub fn protect_inputs(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    if is_stdout(output) {
        return Ok(());
    }
    let shown = output.display();
    let target = output.canonicalize().or_else(|_| std::path::absolute(output))?;
    let folder = target.parent().unwrap_or(&target);
    for path in inputs {
        if input::is_folder(path) {
            let is_inside = same_file::is_same_file(folder, path).unwrap_or(false);
            ensure!(!is_inside, "{shown} is in a folder that is read; write it elsewhere");
            let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
            let is_linked = entries.any(|entry| would_replace(output, &entry.path()));
            ensure!(!is_linked, "{shown} is also an input; write to another file");
        } else {
            ensure!(
                !would_replace(output, path),
                "{shown} is also an input; write to another file"
            );
        }
    }
    Ok(())
}

/// Whether it is a file, and not a stream that the shell has opened.
pub fn is_replaceable(path: &Path) -> bool {
    !is_stdout(path) && descriptor(path).is_none() && path.is_file()
}

pub fn would_replace(output: &Path, input: &Path) -> bool {
    // Only a regular file can be replaced, and to open a pipe could block.
    if !output.is_file() || !(input::is_stdin(input) || input.is_file()) {
        return false;
    }
    let input = if input::is_stdin(input) { Handle::stdin() } else { Handle::from_path(input) };
    matches!((Handle::from_path(output), input), (Ok(output), Ok(input)) if output == input)
}

/// Leaves either the old file or the whole new one, with the old one's owner and permissions.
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
        if sys::copy_owner(&old, new.as_file()).is_err() {
            // Only root may give a file away. Anyone else keeps the owner by writing into the old one.
            return fs::write(path, contents);
        }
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
