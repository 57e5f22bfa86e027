//! The worker's end of the reply pipe.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;

use crate::protocol::{REPLY_MARK, Reply};
use crate::{cl, sys};

static PIPE: OnceLock<File> = OnceLock::new();

pub fn open(pipe: File) {
    _ = PIPE.set(pipe);
    // Each step restarts the parent's timer, and tells it what to blame if the worker is lost.
    cl::on_announcement(|step| send(&Reply::Step(step.clone())));
}

pub fn send(reply: &Reply) {
    let Some(mut pipe) = PIPE.get() else { return };
    // The worker may be killed once this reply is read, and what a driver printed must not be lost.
    sys::flush_c_streams();
    let mut line = Vec::with_capacity(256);
    line.extend(REPLY_MARK.as_bytes());
    serde_json::to_writer(&mut line, reply).expect("a reply has only string keys");
    line.push(b'\n');
    if pipe.write_all(&line).is_err() {
        sys::exit_now(0);
    }
}
