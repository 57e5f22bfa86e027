//! The parent's end of a worker's reply pipe.

use std::io;
use std::process::ChildStdout;
use std::thread;
use std::time::{Duration, Instant};

use super::worker_env::Output;
use crate::protocol::message::{self, HELLO, Reply};
use crate::sys::pipe::{Arrival, TimedPipe};
use crate::text::decode_utf8;

const EAGER_TIME: Duration = Duration::from_micros(100);

pub struct Replies {
    pipe: TimedPipe,
    buffer: Vec<u8>,
    /// How much of the buffer has been dealt with.
    done: usize,
}

/// The pipe holds something that the worker cannot have meant.
pub struct Broken;

impl Replies {
    pub fn new(pipe: ChildStdout) -> io::Result<Replies> {
        Ok(Replies { pipe: TimedPipe::new(pipe)?, buffer: Vec::new(), done: 0 })
    }

    /// The version that the worker greets with, once that has been read. What comes before is output.
    pub fn take_hello(&mut self, output: &Output) -> Option<String> {
        loop {
            let unread = &self.buffer[self.done..];
            let line = &unread[..unread.iter().position(|&byte| byte == b'\n')?];
            self.done += line.len() + 1;
            let text = decode_utf8(line);
            match text.split_once(HELLO) {
                Some(("", version)) => return Some(version.into()),
                Some((noise, version)) => {
                    output.pass_on(noise.as_bytes());
                    return Some(version.into());
                }
                None => output.pass_on(line),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.done == self.buffer.len()
    }

    /// The next reply, once all of it has been read.
    pub fn take(&mut self) -> Option<Result<Reply, Broken>> {
        loop {
            let (header, rest) = self.buffer[self.done..].split_first_chunk()?;
            let body = rest.get(..message::body_length(*header))?;
            self.done += header.len() + body.len();
            match message::decode(body) {
                Some(Reply::Heartbeat) => {}
                reply => return Some(reply.ok_or(Broken)),
            }
        }
    }

    /// Waits up to this long for more to read.
    pub fn read(&mut self, time: Duration) -> Arrival {
        self.buffer.drain(..self.done);
        self.done = 0;
        self.pipe.read_within(time, &mut self.buffer)
    }

    /// Looks for more for a moment, without going to sleep. A query takes about a microsecond, and
    /// waking this thread for its answer would cost the worker many times that.
    pub fn read_eagerly(&mut self) {
        let start = Instant::now();
        while self.read(Duration::ZERO) == Arrival::Nothing && start.elapsed() < EAGER_TIME {
            thread::yield_now();
        }
    }
}
