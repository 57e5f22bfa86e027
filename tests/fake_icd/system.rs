//! What the simulated driver does in one way on Unix and in another on Windows.

#[cfg(unix)]
pub fn own_path() -> String {
    // SAFETY: the address is in this library, so dladdr fills in its name.
    unsafe {
        let mut info = std::mem::zeroed();
        libc::dladdr(own_path as crate::Address, &mut info);
        std::ffi::CStr::from_ptr(info.dli_fname).to_string_lossy().into()
    }
}

#[cfg(windows)]
pub fn own_path() -> String {
    use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;
    unsafe extern "C" {
        static mut __ImageBase: u8;
    }
    let mut name = [0; 1024];
    // SAFETY: a DLL's first address is its handle, and the buffer has the length that is passed.
    let length =
        unsafe { GetModuleFileNameW((&raw mut __ImageBase).cast(), name.as_mut_ptr(), 1024) };
    String::from_utf16_lossy(&name[..length as usize])
}

#[cfg(unix)]
pub fn segfault() {
    // SAFETY: takes only numbers. The default action makes it fatal under any handler.
    unsafe {
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::raise(libc::SIGSEGV);
    }
}

#[cfg(windows)]
pub fn segfault() {
    // SAFETY: nothing is mapped there, so the write traps and changes no memory.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(0) };
}

/// Forks a process that keeps all of this one's descriptors for two minutes, as an unkillable
/// worker would.
#[cfg(unix)]
pub fn daemon() -> libc::pid_t {
    // SAFETY: the child makes only async-signal-safe calls.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::setsid();
            libc::sleep(120);
            libc::_exit(0);
        }
        child
    }
}
