//! Reading a child's pipe with a time limit, which the standard library does not offer.

use std::io::{self, Read};
use std::process::ChildStdout;
use std::time::Duration;

const CHUNK_BYTES: usize = 1 << 16;

/// What a wait has brought.
#[derive(PartialEq)]
pub enum Arrival {
    Bytes,
    Nothing,
    /// The other end is closed.
    End,
}

#[cfg(unix)]
pub struct TimedPipe {
    pipe: ChildStdout,
    chunk: Vec<u8>,
}

#[cfg(unix)]
impl TimedPipe {
    pub fn new(pipe: ChildStdout) -> io::Result<TimedPipe> {
        Ok(TimedPipe { pipe, chunk: vec![0; CHUNK_BYTES] })
    }

    /// Adds what arrives within `time` to the buffer.
    pub fn read_within(&mut self, time: Duration, buffer: &mut Vec<u8>) -> Arrival {
        use std::os::fd::AsRawFd;
        let mut request =
            libc::pollfd { fd: self.pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: poll is given one valid struct, and told that there is one.
        if unsafe { libc::poll(&raw mut request, 1, time.as_millis() as libc::c_int) } <= 0 {
            return Arrival::Nothing;
        }
        match self.pipe.read(&mut self.chunk) {
            Ok(0) | Err(_) => Arrival::End,
            Ok(count) => {
                buffer.extend(&self.chunk[..count]);
                Arrival::Bytes
            }
        }
    }
}

/// Windows cannot wait for such a pipe, so a thread reads it.
#[cfg(windows)]
pub struct TimedPipe(std::sync::mpsc::Receiver<Vec<u8>>);

#[cfg(windows)]
impl TimedPipe {
    pub fn new(mut pipe: ChildStdout) -> io::Result<TimedPipe> {
        let (sender, chunks) = std::sync::mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            while let Ok(count @ 1..) = pipe.read(&mut chunk) {
                _ = sender.send(chunk[..count].to_vec());
            }
        })?;
        Ok(TimedPipe(chunks))
    }

    /// Adds what arrives within `time` to the buffer.
    pub fn read_within(&mut self, time: Duration, buffer: &mut Vec<u8>) -> Arrival {
        use std::sync::mpsc::RecvTimeoutError;
        match self.0.recv_timeout(time) {
            Ok(chunk) => {
                buffer.extend(chunk);
                Arrival::Bytes
            }
            Err(RecvTimeoutError::Timeout) => Arrival::Nothing,
            Err(RecvTimeoutError::Disconnected) => Arrival::End,
        }
    }
}
