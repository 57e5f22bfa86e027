//! Windows.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;
use std::process::ExitStatus;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

pub const LOADER_NAME: &str = "OpenCL.dll";

pub fn silent_input() -> io::Result<libc::c_int> {
    // SAFETY: the path is a C string.
    let descriptor = unsafe { libc::open(c"NUL".as_ptr(), libc::O_RDONLY) };
    if descriptor < 0 { Err(io::Error::last_os_error()) } else { Ok(descriptor) }
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// A child gets every handle that can be inherited, even when it is given other streams.
pub fn withhold_streams() {
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: it only clears a flag, and fails harmlessly where there is no such stream.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

pub fn prepare_parent() {}

pub fn on_interrupt(_cleanup: fn()) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn is_interrupted() -> bool {
    false
}

pub fn open_globally(_name: &str) {}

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

/// The file of the loaded library that holds `address`.
pub fn library_path(address: usize) -> Option<String> {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut module, mut name) = (std::ptr::null_mut(), vec![0; 1 << 15]);
    // SAFETY: the address is only looked up, and the buffer has the length that is passed.
    let length = unsafe {
        (GetModuleHandleExW(flags, address as *const u16, &raw mut module) != 0).then_some(())?;
        GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32)
    };
    (length > 0).then(|| String::from_utf16_lossy(&name[..length as usize]))
}

pub fn describe_exit(status: ExitStatus) -> String {
    match status.code().unwrap_or_default() {
        exception @ ..0 => format!("exception {exception:#X}"),
        code => format!("exit({code})"),
    }
}

// Windows has no device nodes, so nothing that guards them is examined.

pub fn user_id() -> Option<u32> {
    None
}

pub fn group_ids() -> Vec<u32> {
    Vec::new()
}

pub fn ownership(_file: &Metadata) -> (u32, u32, u32) {
    (0, 0, 0)
}

pub fn kernel_log(_path: &Path) -> Vec<String> {
    Vec::new()
}
