//! The worker's main loop.

use std::convert::Infallible;
use std::env;
use std::io::{self, BufReader, Read};

use super::replies;
use super::session::Session;
use crate::cl::Loader;
use crate::protocol::message::{self, Header, Reply, Request};
use crate::sys;

/// The last argument, which turns this binary into a worker.
pub const ARGUMENT: &str = "--internal-worker";

/// If this is set, `LD_PRELOAD` has libraries for the worker alone. A linker or compiler that a driver
/// runs gets this value in its place.
pub const CHILDRENS_PRELOAD: &str = "CLINFO_CHILDRENS_PRELOAD";

/// Call it before any thread is started, in a process that will call drivers.
pub fn prepare_loader() {
    Loader::allow_preloads();
}

/// Answers requests from stdin until it closes or says to quit, then ends the process.
pub fn serve() -> io::Result<Infallible> {
    sys::prepare_worker();
    prepare_loader();
    if let Some(list) = env::var_os(CHILDRENS_PRELOAD) {
        sys::set_variable("LD_PRELOAD", &list);
    }
    let mut requests = BufReader::new(sys::take_stdin()?);
    replies::open(sys::take_stdout()?)?;
    let mut session = Session::default();
    while let Some(Request::Calls(calls)) = read_request(&mut requests) {
        for call in calls {
            replies::send(&Reply::Done(session.answer(call)));
        }
    }
    sys::close_output();
    sys::exit_now(0)
}

/// `None` if the parent is gone.
fn read_request(pipe: &mut impl Read) -> Option<Request> {
    let mut header = Header::default();
    pipe.read_exact(&mut header).ok()?;
    let mut body = vec![0; message::body_length(header)];
    pipe.read_exact(&mut body).ok()?;
    message::decode(&body)
}
