//! The worker's end of the reply pipe.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::sync::{Mutex, OnceLock};

use crate::protocol::{AnyResult, REPLY_MARK, Reply};
use crate::sys::threads::lock;
use crate::{cl, sys};

static PIPE: OnceLock<Mutex<File>> = OnceLock::new();

thread_local! {
    /// The id of the call that this thread is working on.
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub fn open(pipe: File) {
    _ = PIPE.set(Mutex::new(pipe));
    // Each step restarts the parent's timer, and tells it what to blame if the worker is lost.
    cl::on_announcement(|step| send(&Reply::Step { id: CURRENT.get(), step: step.clone() }));
}

pub fn say_hello() {
    send(&Reply::Hello { version: env!("CARGO_PKG_VERSION").into() });
}

/// Does the work of a call, and sends its result.
pub fn answer(id: usize, work: impl FnOnce() -> AnyResult) {
    CURRENT.set(id);
    send(&Reply::Done { id, result: work() });
}

fn send(reply: &Reply) {
    let Some(pipe) = PIPE.get() else { return };
    // The worker may be killed once this reply is read, and what a driver printed must not be lost.
    sys::flush_c_streams();
    let mut line = Vec::from(REPLY_MARK);
    serde_json::to_writer(&mut line, reply).expect("a reply has only string keys");
    line.push(b'\n');
    if lock(pipe).write_all(&line).is_err() {
        sys::exit_now(0);
    }
}
