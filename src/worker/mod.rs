//! The child process, in which the drivers run. It answers each of the parent's calls.

mod compile;
mod decode;
mod memory;
mod peak;
mod replies;
mod session;
mod test_kernel;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::sync::mpsc;
use std::thread;

pub use session::Session;

use crate::cl::Loader;
use crate::protocol::{AnyCall, Request};
use crate::sys;

/// The last argument, which turns this binary into a worker.
pub const ARGUMENT: &str = "--internal-worker";

/// Compilers recurse deeply, and expect the stack of a C program's main thread.
const STACK_BYTES: usize = 16 << 20;

/// Answers requests from stdin until it closes, then ends the process.
pub fn serve() -> io::Error {
    sys::prepare_worker();
    Loader::allow_preloads();
    let requests = match sys::take_stdout().map(replies::open).and_then(|()| sys::take_stdin()) {
        Ok(requests) => requests,
        Err(error) => return error,
    };
    let (sender, queue) = mpsc::channel();
    // Its own thread, so that the parent's death is noticed while a driver hangs.
    if let Err(error) = thread::Builder::new().spawn(move || read_requests(requests, &sender)) {
        return error;
    }

    replies::say_hello();
    let session = &Session::default();
    thread::scope(|scope| {
        for (id, call, concurrent) in queue {
            let run = move || replies::answer(id, || session.answer(call));
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            if !concurrent || thread.spawn_scoped(scope, run.clone()).is_err() {
                run();
            }
        }
        sys::exit_now(0)
    })
}

fn read_requests(pipe: File, queue: &mpsc::Sender<(usize, AnyCall, bool)>) {
    for line in BufReader::new(pipe).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Request::Call { id, call, concurrent }) => _ = queue.send((id, call, concurrent)),
            Ok(Request::Quit) | Err(_) => break,
        }
    }
    sys::close_output();
    sys::exit_now(0)
}
