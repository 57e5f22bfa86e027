//! The little that differs between operating systems.

mod interrupt;
mod launch;
#[cfg(unix)]
mod memory;
pub mod pipe;
#[cfg(windows)]
mod registry;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
pub mod temp;
pub mod threads;

use std::fs::File;
use std::{env, fmt, io};

pub use interrupt::{catch_interrupt, has_caught_interrupt};
pub use launch::own_command;
#[cfg(unix)]
pub use memory::spare_memory;
#[cfg(windows)]
pub use registry::registered_dlls;
use system::duplicate;
#[cfg(windows)]
pub use system::spare_memory;
pub use system::{
    LOADER_NAME, describe_exit, exit_now, group_ids, is_ending, kernel_log, library_path,
    on_interrupt, open_globally, open_library, orphans_are_reaped, ownership, prepare_parent,
    prepare_worker, text_output, user_id,
};

/// The registry key in which Windows drivers without a display adapter name their DLLs.
pub const VENDORS_KEY: &str = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors";

/// A driver's DLL, as Windows' registry names it.
pub struct Dll {
    pub name: String,
    pub key: String,
    /// The display adapter whose key that is.
    pub adapter: Option<String>,
    /// Whether the loader takes it.
    pub is_enabled: bool,
}

impl fmt::Display for Dll {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "registered in {}", self.key)?;
        self.adapter.iter().try_for_each(|adapter| write!(f, " for {adapter}"))
    }
}

#[cfg(unix)]
pub fn registered_dlls() -> Vec<Dll> {
    Vec::new()
}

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

/// Sets those of the variables that the user has not. Call it before any thread is started.
pub fn set_default_variables(variables: &[(&str, &str)]) {
    for (name, value) in variables {
        if env::var_os(name).is_none() {
            // SAFETY: there is no other thread to read the environment.
            unsafe { env::set_var(name, value) };
        }
    }
}

fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
