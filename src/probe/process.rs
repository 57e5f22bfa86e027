//! One worker process: starting it, its pipes, and ending it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::options::Timeouts;
use super::worker_env::{Recorder, WorkerEnv};
use crate::protocol::{REPLY_MARK, Reply, Request};
use crate::snapshot::{Cause, Skip};
use crate::streams::say;
use crate::text::decode_utf8;
use crate::{sys, worker};

/// Waiting is counted in ticks, so that time spent suspended counts as one tick at most.
const TICK: Duration = Duration::from_millis(50);
/// How long a new worker gets to say hello. `--timeout` is for drivers, and it has called none.
const HELLO_LIMIT: Duration = Duration::from_secs(20);
/// How long a killed worker gets to go. One that is stuck in the kernel never will.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long the last of its output gets to arrive. A driver's own child may keep the pipe open.
const OUTPUT_GRACE: Duration = Duration::from_millis(200);
const MAX_OUTPUT_LINE: u64 = 1 << 16;

pub struct WorkerProcess {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Reply>,
    /// Disconnects when all that the drivers printed has been passed on.
    driver_output: Receiver<()>,
    pub timeouts: Timeouts,
    pub quiet: bool,
    pub recorder: Option<Recorder>,
}

impl WorkerProcess {
    /// Of a `quiet` worker, neither long waits nor its drivers' output are shown. An error here is
    /// never a driver's. On Linux the worker is killed when the thread that started it ends.
    pub fn spawn(env: &WorkerEnv, timeouts: Timeouts, quiet: bool) -> io::Result<WorkerProcess> {
        let (quiet, recorder) = (quiet || env.is_experiment(), env.recorder.clone());
        let mut command = sys::own_command()?;
        command.arg(worker::ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        env.apply(&mut command);
        let mut child = command.spawn()?;
        let (Some(requests), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };

        let listener = recorder.clone();
        let relay = move |line: &[u8]| {
            let line = decode_utf8(line.trim_ascii_end()).replace('\t', "    ");
            match &listener {
                Some(recorder) => recorder.record_line(line),
                None if quiet => {}
                None => say(line),
            }
        };
        let ((reply_sender, replies), relay_stdout) = (mpsc::channel(), relay.clone());
        thread::Builder::new().spawn(move || read_replies(stdout, &reply_sender, relay_stdout))?;
        let (output_sender, driver_output) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            read_output(stderr, relay);
            drop(output_sender);
        })?;
        WorkerProcess { child, requests, replies, driver_output, timeouts, quiet, recorder }
            .greeted()
    }

    fn greeted(mut self) -> io::Result<WorkerProcess> {
        Err(io::Error::other(match self.receive(HELLO_LIMIT) {
            Ok(Some(Reply::Hello { version })) if version == env!("CARGO_PKG_VERSION") => {
                return Ok(self);
            }
            // It will be sent no call.
            Ok(None) if self.timeouts.is_expired() => return Ok(self),
            Ok(None) => format!("it was not ready after {} s", HELLO_LIMIT.as_secs()),
            Ok(Some(_)) => "the program has been replaced by another version".into(),
            Err(cause) => format!("it ended before it called any driver: {}", cause.detail()),
        }))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_exited_cleanly(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|end| end.is_some_and(|end| end.success()))
    }

    pub fn send(&mut self, requests: impl Iterator<Item = Request>) {
        let mut lines = Vec::new();
        for request in requests {
            serde_json::to_writer(&mut lines, &request).expect("a request has only string keys");
            lines.push(b'\n');
        }
        // If the worker is gone, `receive` finds out how.
        _ = self.requests.write_all(&lines);
    }

    /// The next reply, `None` after `limit` or at the deadline, or else how the worker ended.
    pub fn receive(&mut self, limit: Duration) -> Result<Option<Reply>, Cause> {
        let (mut waited, mut exited) = (Duration::ZERO, false);
        loop {
            if !exited && (waited == limit || self.timeouts.is_expired()) {
                return Ok(None);
            }
            if sys::has_caught_interrupt() {
                return Err(Cause::Skipped(Skip::Interrupted));
            }
            let tick = if exited { TICK } else { TICK.min(limit - waited) };
            match self.replies.recv_timeout(tick) {
                Ok(reply) => return Ok(Some(reply)),
                Err(RecvTimeoutError::Timeout) if !exited => waited += tick,
                Err(_) => break,
            }
            // A driver's own child can keep the pipe open. One more tick drains what was sent.
            exited = matches!(self.child.try_wait(), Ok(Some(_)));
        }
        let end = self.reap().map_or("broke its pipe".into(), sys::describe_exit);
        // Ctrl-C reaches the worker too, and that is no crash.
        while sys::is_ending() {
            thread::park();
        }
        Err(if sys::has_caught_interrupt() {
            Cause::Skipped(Skip::Interrupted)
        } else {
            Cause::Crashed(end)
        })
    }

    /// Ends a healthy worker. The OS is slow to unmap a driver's compiler, so we skip the wait if
    /// init will reap the worker.
    pub fn quit(mut self) {
        self.send([Request::Quit].into_iter());
        let output = self.driver_output.recv_timeout(self.timeouts.grace(OUTPUT_GRACE));
        if output == Err(RecvTimeoutError::Disconnected) && sys::orphans_are_reaped() {
            _ = self.child.kill();
            mem::forget(self);
        }
    }

    /// Waits a little for the process to end, but never blocks on it.
    fn reap(&mut self) -> Option<ExitStatus> {
        let (start, grace) = (Instant::now(), self.timeouts.grace(EXIT_GRACE));
        loop {
            match self.child.try_wait() {
                Ok(None) if start.elapsed() < grace => {
                    thread::sleep(Duration::from_micros(100).max(start.elapsed() / 20));
                }
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        // SIGKILL, because drivers catch SIGTERM and have destructors that crash.
        _ = self.child.kill();
        self.reap();
        _ = self.driver_output.recv_timeout(self.timeouts.grace(OUTPUT_GRACE));
    }
}

/// A preloaded library can print on the worker's stdout before the worker has taken it over.
fn read_replies(pipe: impl Read, replies: &Sender<Reply>, relay: impl Fn(&[u8])) {
    let mark = REPLY_MARK.as_bytes();
    for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
        let start = line.windows(mark.len()).position(|bytes| bytes == mark);
        let (noise, reply) = line.split_at(start.unwrap_or(line.len()));
        if !noise.is_empty() {
            relay(noise);
        }
        let Some(json) = reply.strip_prefix(mark) else { continue };
        if !serde_json::from_slice(json).is_ok_and(|reply| replies.send(reply).is_ok()) {
            return;
        }
    }
}

/// The worker must not hold our stderr itself, or `$(clinfo 2>&1)` would wait for a worker that
/// cannot be killed.
fn read_output(pipe: impl Read, relay: impl Fn(&[u8])) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while matches!(pipe.by_ref().take(MAX_OUTPUT_LINE).read_until(b'\n', &mut line), Ok(1..)) {
        relay(&line);
        line.clear();
    }
}
