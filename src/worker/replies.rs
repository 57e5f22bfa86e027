//! The worker's end of the reply pipe.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use crate::protocol::message::{self, HELLO, Reply};
use crate::sys::threads::lock;
use crate::{cl, sys};

static PIPE: OnceLock<Mutex<File>> = OnceLock::new();

/// Greets the parent.
pub fn open(mut pipe: File) -> io::Result<()> {
    thread::Builder::new().spawn(watch_parent)?;
    sys::flush_c_streams();
    pipe.write_all(format!("{HELLO}{}\n", env!("CARGO_PKG_VERSION")).as_bytes())?;
    _ = PIPE.set(Mutex::new(pipe));
    // Each step restarts the parent's timer, and tells it what to blame if the worker is lost.
    cl::on_announcement(|step| send(&Reply::Step(step.clone())));
    Ok(())
}

pub fn send(reply: &Reply) {
    // The worker may be killed once this reply is read, and what a driver printed must not be lost.
    sys::flush_c_streams();
    write_or_exit(reply);
}

/// Ends the process once the parent is gone, even while a driver hangs.
fn watch_parent() {
    loop {
        thread::sleep(Duration::from_millis(200));
        write_or_exit(&Reply::Heartbeat);
    }
}

fn write_or_exit(reply: &Reply) {
    let Some(pipe) = PIPE.get() else { return };
    if lock(pipe).write_all(&message::encode(reply)).is_err() {
        sys::exit_now(0);
    }
}
