//! Keeping drivers away from the standard streams.

use std::fs::File;
use std::io;

use super::system::{self, duplicate};

/// Returns a private copy of stdout, and points descriptor 1 at stderr for drivers to print on.
pub fn take_stdout() -> io::Result<File> {
    let private = duplicate(io::stdout())?;
    // SAFETY: dup2 takes only numbers, and descriptor 1 stays open for whoever uses it.
    check(unsafe { libc::dup2(2, 1) })?;
    #[cfg(windows)]
    system::withhold_streams();
    Ok(private)
}

/// Returns a private copy of stdin, and leaves nothing at descriptor 0 for drivers to read.
pub fn take_stdin() -> io::Result<File> {
    let private = duplicate(io::stdin())?;
    // SAFETY: dup2 takes only numbers, and descriptor 0 stays open for whoever uses it.
    check(unsafe { libc::dup2(system::silent_input()?, 0) })?;
    Ok(private)
}

/// Pushes out what drivers left in C's buffers, which [`exit_now`] would drop.
pub fn flush_c_streams() {
    // Flushing every stream would wait for a driver's thread that is reading from one.
    #[cfg(target_os = "linux")]
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    #[cfg(not(target_os = "linux"))]
    let stdout = std::ptr::null_mut();
    // SAFETY: C's stdout is valid for the whole run, and a null stream stands for them all.
    unsafe { libc::fflush(stdout) };
}

/// Tells whoever reads stdout and stderr that no more will come, sooner than exiting does.
pub fn close_output() {
    for descriptor in [1, 2] {
        // SAFETY: no Rust value owns these, and the process is about to end.
        unsafe { libc::close(descriptor) };
    }
}

fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Gives what is printed on descriptor 1 during `work`, which has been taken with [`take_stdout`].
#[cfg(unix)]
pub fn capture_stdout<T>(work: impl FnOnce() -> T) -> io::Result<(T, String)> {
    use std::io::Seek;
    use std::os::fd::AsRawFd;

    let mut file = tempfile::tempfile()?;
    flush_c_streams();
    // SAFETY: dup2 takes only numbers, and descriptor 1 stays open for whoever uses it.
    check(unsafe { libc::dup2(file.as_raw_fd(), 1) })?;
    let result = work();
    flush_c_streams();
    // SAFETY: as above.
    check(unsafe { libc::dup2(2, 1) })?;
    file.rewind()?;
    Ok((result, io::read_to_string(file)?))
}

/// A driver has a C library of its own there, with its own descriptors.
#[cfg(windows)]
pub fn capture_stdout<T>(_: impl FnOnce() -> T) -> io::Result<(T, String)> {
    Err(io::ErrorKind::Unsupported.into())
}
