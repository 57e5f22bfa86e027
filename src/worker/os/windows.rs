//! Windows.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::AsHandle;
use std::process::ExitStatus;

use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

pub const LOADER_NAME: &str = "OpenCL.dll";

pub fn silent_input() -> io::Result<libc::c_int> {
    // SAFETY: the path is a C string.
    super::check(unsafe { libc::open(c"NUL".as_ptr(), libc::O_RDONLY) })
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

pub fn prepare_worker() {
    // SAFETY: it takes only flags. Without them a crash waits behind a dialog box.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
}

pub fn orphans_are_reaped() -> bool {
    true
}

/// Ends the process without telling the drivers' DLLs.
pub fn exit_now(status: u8) -> ! {
    // SAFETY: the handle of the current process is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), status.into()) };
    std::process::exit(status.into())
}

/// The path serves only to find a vendors folder, and Windows registers drivers elsewhere.
pub fn library_path(_address: *const c_void) -> Option<String> {
    None
}

pub fn describe_exit(status: ExitStatus) -> String {
    match status.code().unwrap_or_default() {
        exception @ ..0 => format!("exception {exception:#X}"),
        code => format!("exit({code})"),
    }
}
