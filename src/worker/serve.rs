//! The worker's main loop.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::sync::mpsc::{self, Sender};
use std::thread;

use super::replies;
use super::session::Session;
use crate::cl::Loader;
use crate::protocol::{AnyCall, Reply, Request};
use crate::sys;

/// The last argument, which turns this binary into a worker.
pub const ARGUMENT: &str = "--internal-worker";

/// Call it before any thread is started, in a process that will call drivers.
pub fn prepare_loader() {
    Loader::allow_preloads();
}

/// Answers requests from stdin until it closes, then ends the process.
pub fn serve() -> io::Result<Infallible> {
    sys::prepare_worker();
    prepare_loader();
    replies::open(sys::take_stdout()?);
    let requests = sys::take_stdin()?;
    let (sender, batches) = mpsc::channel();
    // Its own thread, so that the parent's death is noticed while a driver hangs.
    thread::Builder::new().spawn(move || read_requests(requests, &sender))?;

    replies::send(&Reply::Hello { version: env!("CARGO_PKG_VERSION").into() });
    let mut session = Session::default();
    for call in batches.into_iter().flatten() {
        replies::send(&Reply::Done(session.answer(call)));
    }
    sys::exit_now(0)
}

fn read_requests(pipe: File, batches: &Sender<Vec<AnyCall>>) {
    for line in BufReader::new(pipe).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Request::Calls(calls)) => _ = batches.send(calls),
            Ok(Request::Quit) | Err(_) => break,
        }
    }
    sys::close_output();
    sys::exit_now(0)
}
