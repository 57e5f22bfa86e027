//! The child process: every OpenCL call, and all of the program's `unsafe` code.

mod context;
mod decode;
mod driver;
mod fetch;
mod loader;
mod peak;
mod program;
pub mod protocol;
mod queue;
mod replies;
mod session;
mod trial;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::sync::mpsc;
use std::thread;

use protocol::Request;

use crate::sys;
pub use session::Session;

/// The first argument that turns this binary into a worker.
pub const ARGUMENT: &str = "--internal-worker";

/// Compilers recurse deeply, and expect the stack of a C program's main thread.
const STACK_BYTES: usize = 16 << 20;

/// Answers requests from stdin until it closes, then ends the process.
pub fn serve() -> io::Error {
    sys::prepare_worker();
    let requests = match sys::take_stdout().map(replies::open).and_then(|()| sys::take_stdin()) {
        Ok(requests) => requests,
        Err(error) => return error,
    };
    let (sender, queue) = mpsc::channel();
    // Its own thread, so that the parent's death is noticed while a driver hangs.
    if let Err(error) = thread::Builder::new().spawn(move || read_requests(requests, &sender)) {
        return error;
    }

    let session = &Session::default();
    thread::scope(|scope| {
        for Request { ticket, call, overlap } in queue {
            let run = move || replies::answer(ticket, || session.answer(call));
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            if !overlap || thread.spawn_scoped(scope, run).is_err() {
                run();
            }
        }
        sys::exit_now(0)
    })
}

fn read_requests(pipe: File, queue: &mpsc::Sender<Request>) {
    let lines = BufReader::new(pipe).lines().map_while(Result::ok);
    for request in lines.map_while(|line| serde_json::from_str(&line).ok()) {
        _ = queue.send(request);
    }
    sys::close_output();
    sys::exit_now(0)
}
