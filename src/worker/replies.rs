//! The worker's end of the reply pipe.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::protocol::Reply;
use crate::snapshot::Answer;
use crate::sys;

/// Absent with `--no-isolate`, when there is nobody to tell.
static PIPE: OnceLock<Mutex<File>> = OnceLock::new();

thread_local! {
    /// The request that this thread is working on.
    static TICKET: Cell<usize> = const { Cell::new(0) };
}

pub fn open(pipe: File) {
    _ = PIPE.set(Mutex::new(pipe));
}

/// Does the work of a request, and sends its answer.
pub fn answer(ticket: usize, work: impl FnOnce() -> Answer) {
    TICKET.set(ticket);
    send(&Reply::Done { ticket, answer: work() });
}

/// Announces the next driver call, which restarts the parent's clock and names the suspect.
pub fn step(action: &str) {
    send(&Reply::Step { ticket: TICKET.get(), action: action.into() });
}

fn send(reply: &Reply) {
    let Some(pipe) = PIPE.get() else { return };
    // The worker may be killed once this reply is read, and what a driver printed must not be lost.
    sys::flush_c_streams();
    let mut line = serde_json::to_vec(reply).expect("a reply has only string keys");
    line.push(b'\n');
    if pipe.lock().unwrap_or_else(PoisonError::into_inner).write_all(&line).is_err() {
        sys::exit_now(0);
    }
}
