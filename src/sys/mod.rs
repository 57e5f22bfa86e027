//! What the operating system provides: processes, threads, signals, pipes and temporary folders.
//!
//! The rest of the program is the same on every system, and calls what is named below. `unix.rs` and
//! `windows.rs` have the same functions, and `system.rs` chooses between them. Each other file has one
//! subject. Only this folder and `cl` may use `unsafe`.

mod dll;
mod interrupt;
mod launch;
#[cfg(unix)]
mod memory;
pub mod numa;
pub mod pci;
pub mod pipe;
#[cfg(windows)]
mod registry;
pub mod root;
mod stdio;
mod system;
pub mod temp;
pub mod threads;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::env;
use std::ffi::OsStr;

pub use dll::{Dll, VENDORS_KEY};
pub use interrupt::{catch_interrupt, has_caught_interrupt};
pub use launch::own_command;
#[cfg(unix)]
pub use memory::spare_memory;
#[cfg(windows)]
pub use registry::registered_dlls;
pub use stdio::{capture_stdout, close_output, flush_c_streams, take_stdin, take_stdout};
#[cfg(windows)]
pub use system::spare_memory;
pub use system::{
    LOADER_NAME, copy_owner, describe_exit, exit_now, group_ids, is_ending, kernel_log,
    library_path, link_folder, open_globally, open_library, orphans_are_reaped, ownership,
    prepare_parent, prepare_worker, text_output, user_id,
};

/// Windows registers drivers in its registry, and macOS has only Apple's.
pub const HAS_ICD_FILES: bool = !cfg!(any(windows, target_os = "macos"));

#[cfg(unix)]
pub fn registered_dlls() -> Vec<Dll> {
    Vec::new()
}

/// Sets those of the variables that the user has not. Call it before any thread is started.
pub fn set_default_variables(variables: &[(&str, &str)]) {
    for (name, value) in variables {
        if env::var_os(name).is_none() {
            set_variable(name, value.as_ref());
        }
    }
}

/// Call it before any thread is started.
pub fn set_variable(name: &str, value: &OsStr) {
    // SAFETY: there is no other thread to read the environment.
    unsafe { env::set_var(name, value) };
}
