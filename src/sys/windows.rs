//! Windows.

use std::error::Error as _;
use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
use std::path::Path;
use std::process::ExitStatus;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{STD_OUTPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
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

/// A console takes bytes to be in its code page. Rust's own stdout gives it UTF-16 instead.
pub fn text_output(stdout: File) -> Box<dyn Write> {
    if !stdout.is_terminal() {
        return Box::new(stdout);
    }
    // SAFETY: the handle is given up here, so it stays open.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, stdout.into_raw_handle()) };
    Box::new(io::stdout())
}

pub fn prepare_parent() {}

pub fn on_interrupt(_cleanup: fn()) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn is_ending() -> bool {
    false
}

/// Like the loader, it lets a DLL find what it needs in its own folder.
pub fn open_library(name: &str) -> Result<libloading::Library, String> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    let flags = if Path::new(name).is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    // SAFETY: opening runs the library's initialisers, which every OpenCL program does.
    let opened = unsafe { Library::load_with_flags(name, flags) };
    opened.map(Into::into).map_err(|error| {
        // Windows' messages name no file, and some leave `%1` in its place.
        let message = error.source().unwrap_or(&error).to_string();
        format!("{name}: {}", message.replace("%1", "it"))
    })
}

pub fn open_globally(_name: &str) {}

pub fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(folder, link)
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

/// How much more memory this process can take.
pub fn spare_memory() -> Option<u64> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the struct has the size that it states.
    let is_known = unsafe { GlobalMemoryStatusEx(&mut status) } != 0;
    is_known.then(|| status.ullAvailPhys.min(status.ullAvailPageFile))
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

/// A new file inherits its access from its folder.
pub fn copy_owner(_old: &Metadata, _new: &File) -> io::Result<()> {
    Ok(())
}

pub fn kernel_log(_path: &Path) -> Vec<String> {
    Vec::new()
}
