//! Running this program again, in the way that it was started.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub fn own_command() -> io::Result<Command> {
    #[cfg_attr(windows, expect(unused_mut))]
    let mut command = Command::new(own_path()?);
    // After `ld.so [OPTIONS] clinfo`, the executable is the dynamic linker, and only the kernel
    // still has the words that come before our own arguments.
    #[cfg(unix)]
    if let Some(line) = fs::read("/proc/self/cmdline").unwrap_or_default().strip_suffix(b"\0") {
        use std::os::unix::{ffi::OsStrExt, process::CommandExt};
        let words: Vec<_> =
            line.split(|&byte| byte == 0).map(std::ffi::OsStr::from_bytes).collect();
        let extra = words.len().saturating_sub(env::args_os().len());
        command.arg0(words[0]).args(words.iter().skip(1).take(extra));
    }
    Ok(command)
}

fn own_path() -> io::Result<PathBuf> {
    match env::current_exe() {
        Ok(path) if fs::metadata(&path).is_ok() => Ok(path),
        // An upgrade has replaced the file. This link still leads to the old one.
        _ if Path::new("/proc/self/exe").exists() => Ok("/proc/self/exe".into()),
        // Without /proc, as in a bare chroot, the name that we were run by has to do.
        found => env::args_os().next().map(PathBuf::from).map_or(found, Ok),
    }
}
