//! Linux, macOS and the BSDs.

use std::error::Error as _;
use std::ffi::{CStr, c_void};
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::mem::{self, MaybeUninit};
use std::os::fd::{AsFd, IntoRawFd, RawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::thread;

pub const LOADER_NAME: &str = if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

/// A descriptor that never has input or ends. /dev/null will not do: pocl 7.1's remote driver polls
/// descriptor 0 by mistake, and hangs if that is readable.
pub fn silent_input() -> io::Result<RawFd> {
    let (reader, writer) = io::pipe()?;
    mem::forget(writer);
    Ok(reader.into_raw_fd())
}

pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

pub fn text_output(stdout: File) -> Box<dyn Write> {
    Box::new(stdout)
}

pub fn prepare_parent() {
    // If our own parent ignores this signal, so do we, and the OS then discards how a worker ended.
    // SAFETY: it takes only numbers.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Has Ctrl-C, a hang-up or SIGTERM run `cleanup`, and then end the process as it would have.
pub fn on_interrupt(cleanup: fn()) -> io::Result<()> {
    static PIPE: AtomicI32 = AtomicI32::new(-1);
    extern "C" fn handle(signal: libc::c_int) {
        INTERRUPTED.store(true, SeqCst);
        // SAFETY: a handler may call write, the pipe is never closed, and the buffer has one byte.
        unsafe { libc::write(PIPE.load(SeqCst), [signal as u8].as_ptr().cast(), 1) };
    }
    let (mut reader, writer) = io::pipe()?;
    PIPE.store(writer.into_raw_fd(), SeqCst);
    thread::Builder::new().spawn(move || {
        let mut signal = [0];
        _ = reader.read_exact(&mut signal);
        cleanup();
        // SAFETY: these take only numbers.
        unsafe {
            libc::signal(signal[0].into(), libc::SIG_DFL);
            libc::raise(signal[0].into());
        }
        // A container's first process survives that.
        exit_now(128 + signal[0])
    })?;
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        super::interrupt::set_handler(signal, handle);
    }
    Ok(())
}

/// Whether [`on_interrupt`] is about to end the process.
pub fn is_ending() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Fails with the dynamic linker's own words, which name the file.
pub fn open_library(name: &str) -> Result<libloading::Library, String> {
    // SAFETY: opening runs the library's initialisers, which every OpenCL program does.
    let opened = unsafe { libloading::Library::new(name) };
    opened.map_err(|error| error.source().unwrap_or(&error).to_string())
}

/// Adds an open library's symbols to the program's own, behind those of preloaded libraries.
pub fn open_globally(name: &str) {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    // SAFETY: it is open already, so no initialiser runs.
    mem::forget(unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_GLOBAL) });
}

pub fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(folder, link)
}

pub fn prepare_worker() {
    let no_core_file = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these take numbers and one valid struct, and no other thread runs yet.
    unsafe {
        // Recovery may crash a driver many times, and each dump would take seconds.
        libc::setrlimit(libc::RLIMIT_CORE, &no_core_file);
        // Rust's stack overflow handler would swallow a signal that a driver raises.
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::signal(libc::SIGBUS, libc::SIG_DFL);
        // A thread's heap otherwise grows by one system call a page, which slows compilers.
        #[cfg(target_env = "gnu")]
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
        // A stopped worker cannot see its stdin close.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
    }
}

/// A machine's init collects dead orphans, but a container's first process may let them pile up.
pub fn orphans_are_reaped() -> bool {
    const LINUX_ROOT_NAMESPACE: &str = "pid:[4026531836]";
    std::fs::read_link("/proc/self/ns/pid")
        .is_ok_and(|link| link.as_os_str() == LINUX_ROOT_NAMESPACE)
}

/// Ends the process without running the drivers' destructors.
pub fn exit_now(status: u8) -> ! {
    // SAFETY: _exit has no preconditions.
    unsafe { libc::_exit(status.into()) }
}

/// The file of the loaded library that holds `address`.
pub fn library_path(address: usize) -> Option<String> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr only looks the address up. All zeros is a valid Dl_info, and a name that
    // dladdr fills in is a C string that lives as long as the library.
    unsafe {
        libc::dladdr(address as *const c_void, info.as_mut_ptr());
        let name = info.assume_init().dli_fname;
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}

pub fn describe_exit(status: ExitStatus) -> String {
    let name = match status.signal() {
        None => return format!("exit({})", status.code().unwrap_or_default()),
        Some(libc::SIGABRT) => "SIGABRT",
        Some(libc::SIGBUS) => "SIGBUS",
        Some(libc::SIGFPE) => "SIGFPE",
        Some(libc::SIGILL) => "SIGILL",
        Some(libc::SIGKILL) => "SIGKILL",
        Some(libc::SIGSEGV) => "SIGSEGV",
        Some(libc::SIGSYS) => "SIGSYS",
        Some(libc::SIGTERM) => "SIGTERM",
        Some(libc::SIGTRAP) => "SIGTRAP",
        Some(signal) => return format!("signal {signal}"),
    };
    name.to_owned()
}

pub fn user_id() -> Option<u32> {
    // SAFETY: geteuid has no preconditions.
    Some(unsafe { libc::geteuid() })
}

pub fn group_ids() -> Vec<u32> {
    let mut ids = vec![0; 1 << 16];
    // SAFETY: the buffer has room for as many ids as it is said to.
    let count = unsafe { libc::getgroups(ids.len() as libc::c_int, ids.as_mut_ptr()) };
    ids.truncate(count.max(0) as usize);
    // SAFETY: getegid has no preconditions.
    ids.push(unsafe { libc::getegid() });
    ids
}

/// A file's mode, owner and group.
pub fn ownership(file: &Metadata) -> (u32, u32, u32) {
    (file.mode(), file.uid(), file.gid())
}

/// Gives the new file the old one's user and group.
pub fn copy_owner(old: &Metadata, new: &File) -> io::Result<()> {
    std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()))
}

/// The messages in /dev/kmsg, which most systems show only to root.
pub fn kernel_log(path: &Path) -> Vec<String> {
    // Without the flag, the last read would wait for the next message.
    let log = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    let lines = log.into_iter().flat_map(|log| BufReader::new(log).lines().map_while(Result::ok));
    lines.filter_map(|line| Some(line.split_once(';')?.1.to_owned())).collect()
}
