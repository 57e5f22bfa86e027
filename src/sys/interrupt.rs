//! Ctrl-C as a request to stop early, for a command that then has something to print.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static CAUGHT: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C and SIGTERM only set [`has_caught_interrupt`].
pub fn catch_interrupt() {
    extern "C" fn handle(_signal: libc::c_int) {
        CAUGHT.store(true, SeqCst);
    }
    for signal in [libc::SIGINT, libc::SIGTERM] {
        set_handler(signal, handle);
    }
}

pub fn has_caught_interrupt() -> bool {
    CAUGHT.load(SeqCst)
}

/// A signal that our parent had us ignore stays ignored.
pub(super) fn set_handler(signal: libc::c_int, handler: extern "C" fn(libc::c_int)) {
    // SAFETY: our handlers do only what is allowed in one.
    unsafe {
        if libc::signal(signal, handler as libc::sighandler_t) == libc::SIG_IGN {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
}
