//! One worker process: starting it, waiting for its replies, and ending it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{mem, slice, thread};

use super::options::Timeouts;
use super::worker::{Launcher, Worker};
use super::worker_env::{Output, WorkerEnv};
use crate::protocol::{AnyCall, AnyResult, Call, Exit, REPLY_MARK, Reply, Request, typed};
use crate::snapshot::{Cause, Culprit, Failure, Skip};
use crate::streams::note;
use crate::{sys, worker};

/// How often a wait looks at the deadline, and at whether the worker still lives.
const TICK: Duration = Duration::from_millis(10);
/// A tick that lasts longer was spent suspended, which does not count against a driver.
const LONGEST_TICK: Duration = Duration::from_millis(100);
/// How long a call may be silent before the user is told of it.
const NOTICE_AFTER: Duration = Duration::from_secs(2);
/// A step that began less than this before the deadline counts as not asked, and blames nobody.
const MIN_PENDING: Duration = Duration::from_millis(100);
/// How long a new worker gets to say hello. `--timeout` is for drivers, and it has called none.
const HELLO_LIMIT: Duration = Duration::from_secs(20);
/// How long a killed worker gets to go. One that is stuck in the kernel never will.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long the last of its output gets to arrive. A driver's own child may keep the pipes open.
const OUTPUT_GRACE: Duration = Duration::from_millis(200);
const MAX_OUTPUT_LINE: u64 = 1 << 16;

pub struct WorkerProcess {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Reply>,
    /// Disconnects when all that the drivers printed has been passed on.
    driver_output: Receiver<()>,
    output: Output,
    timeouts: Timeouts,
}

impl Launcher for WorkerEnv {
    fn launch(&self, timeouts: Timeouts) -> io::Result<Box<dyn Worker>> {
        Ok(Box::new(WorkerProcess::spawn(self, timeouts)?))
    }
}

impl WorkerProcess {
    pub fn spawn(env: &WorkerEnv, timeouts: Timeouts) -> io::Result<WorkerProcess> {
        let mut command = sys::own_command()?;
        command.arg(worker::ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        env.apply(&mut command);
        let (mut child, replies) = spawn_with_reader(command, env.output.clone())?;
        let requests = child.stdin.take().expect("it is piped");
        let stderr = child.stderr.take().expect("it is piped");

        let (output_sender, driver_output) = mpsc::channel();
        let output = env.output.clone();
        thread::Builder::new().spawn(move || {
            read_output(stderr, &output);
            drop(output_sender);
        })?;
        let output = env.output.clone();
        let mut worker =
            WorkerProcess { child, requests, replies, driver_output, output, timeouts };
        worker.await_hello().map_err(io::Error::other)?;
        Ok(worker)
    }

    fn await_hello(&mut self) -> Result<(), String> {
        match self.next_reply(Duration::ZERO, HELLO_LIMIT) {
            Ok(Reply::Hello { version }) if version == env!("CARGO_PKG_VERSION") => Ok(()),
            Ok(_) => Err("the program has been replaced by another version".into()),
            Err(Cause::TimedOut(_)) => {
                Err(format!("it was not ready after {} s", HELLO_LIMIT.as_secs()))
            }
            Err(Cause::Crashed(end)) => Err(format!("it ended before it called any driver: {end}")),
            // The run is over, so it will be sent no call.
            Err(_) => Ok(()),
        }
    }

    /// Makes one call outside any supervisor.
    pub fn call<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        let call = call.into();
        self.send(slice::from_ref(&call), self.timeouts);
        typed::<C>(self.receive(&call, &|| Culprit::Loader))
    }

    fn write(&mut self, request: &Request) {
        // The drivers are not started for an answer that nobody would wait for.
        if self.timeouts.is_expired() {
            return;
        }
        let mut line = serde_json::to_vec(request).expect("a request has only string keys");
        line.push(b'\n');
        // If the worker is gone, the wait for its reply finds out how.
        _ = self.requests.write_all(&line);
    }

    /// Waits for a worker that has been silent for `silence` already, until that reaches `limit`.
    fn next_reply(&mut self, mut silence: Duration, limit: Duration) -> Result<Reply, Cause> {
        loop {
            if self.timeouts.is_expired() {
                let was_pending = silence >= MIN_PENDING;
                return Err(if was_pending {
                    Cause::Deadline(silence)
                } else {
                    Cause::Skipped(Skip::Deadline)
                });
            }
            if sys::has_caught_interrupt() {
                return Err(Cause::Skipped(Skip::Interrupted));
            }
            if silence >= limit {
                return Err(Cause::TimedOut(limit));
            }
            let start = Instant::now();
            match self.replies.recv_timeout(TICK) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => silence += start.elapsed().min(LONGEST_TICK),
                Err(RecvTimeoutError::Disconnected) => return Err(self.cause_of_end()),
            }
            // The pipe does not close if the driver has forked, so the process is watched too.
            if matches!(self.child.try_wait(), Ok(Some(_))) {
                let last = self.replies.recv_timeout(self.timeouts.grace(OUTPUT_GRACE));
                return last.map_err(|_| self.cause_of_end());
            }
        }
    }

    fn cause_of_end(&mut self) -> Cause {
        let end = self.reap().map_or("broke its pipe".into(), sys::describe_exit);
        // Ctrl-C reaches the worker too, and that is no crash.
        while sys::is_ending() {
            thread::park();
        }
        if sys::has_caught_interrupt() {
            Cause::Skipped(Skip::Interrupted)
        } else {
            Cause::Crashed(end)
        }
    }

    /// Waits a little for the process to end, but never blocks on it.
    fn reap(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        let grace = self.timeouts.grace(EXIT_GRACE);
        loop {
            match self.child.try_wait() {
                Ok(None) if start.elapsed() < grace => {
                    thread::sleep(Duration::from_micros(100).max(start.elapsed() / 20));
                }
                status => return status.ok().flatten(),
            }
        }
    }

    fn has_exited_cleanly(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(Some(status)) if status.success())
    }
}

impl Worker for WorkerProcess {
    fn send(&mut self, calls: &[AnyCall], timeouts: Timeouts) {
        self.timeouts = timeouts;
        self.write(&Request::Calls(calls.into()));
    }

    fn receive(&mut self, call: &AnyCall, culprit: &dyn Fn() -> Culprit) -> AnyResult {
        // Each step has the whole limit.
        let limit = self.timeouts.of(call);
        let mut step = call.first_step();
        loop {
            let mut reply = self.next_reply(Duration::ZERO, limit.min(NOTICE_AFTER));
            if matches!(reply, Err(Cause::TimedOut(_))) && limit > NOTICE_AFTER {
                if matches!(self.output, Output::Shown) {
                    let left = self.timeouts.remaining().unwrap_or(limit).as_secs_f64();
                    let seconds =
                        limit.as_secs_f64().min((left + NOTICE_AFTER.as_secs_f64()).round());
                    note(format_args!("waiting up to {seconds} s for {}: {step}", culprit()));
                }
                reply = self.next_reply(NOTICE_AFTER, limit);
            }
            match reply {
                Ok(Reply::Done(result)) => return result,
                Ok(Reply::Step(next)) => step = next,
                Ok(Reply::Hello { .. }) => {}
                Err(cause) => {
                    if let Output::Recorded(recorder) = &self.output {
                        recorder.record_state(self.child.id());
                    }
                    return Err(Failure::new(step, cause));
                }
            }
        }
    }

    fn quit(mut self: Box<Self>) {
        if let Output::Recorded(recorder) = self.output.clone() {
            // An experiment exits as programs do, to see whether the drivers' destructors crash.
            recorder.record_libraries(self.child.id());
            let failure = self.call(Exit {}).err();
            if !self.has_exited_cleanly() {
                recorder.observed().exit_failure = failure;
            }
            return;
        }
        self.write(&Request::Quit);
        let output = self.driver_output.recv_timeout(self.timeouts.grace(OUTPUT_GRACE));
        // The OS is slow to unmap a driver's compiler, so we skip that wait if init will reap it.
        if output == Err(RecvTimeoutError::Disconnected) && sys::orphans_are_reaped() {
            _ = self.child.kill();
            mem::forget(self);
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

/// On Linux a worker is killed when the thread that started it ends. So it is started by the thread
/// that reads its replies, which lasts as long as it is of use.
fn spawn_with_reader(mut command: Command, output: Output) -> io::Result<(Child, Receiver<Reply>)> {
    let (child_sender, spawned) = mpsc::channel();
    let (reply_sender, replies) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut child = command.spawn();
        let stdout = child.as_mut().ok().and_then(|child| child.stdout.take());
        _ = child_sender.send(child);
        if let Some(stdout) = stdout {
            read_replies(stdout, &reply_sender, &output);
        }
    })?;
    let child = spawned.recv().expect("the thread sends it first")?;
    Ok((child, replies))
}

/// A preloaded library can print on the worker's stdout before the worker has taken it over.
fn read_replies(pipe: impl Read, replies: &Sender<Reply>, output: &Output) {
    let mark = REPLY_MARK.as_bytes();
    for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
        let start = line.windows(mark.len()).position(|bytes| bytes == mark);
        let (noise, reply) = line.split_at(start.unwrap_or(line.len()));
        if !noise.is_empty() {
            output.pass_on(noise);
        }
        let Some(json) = reply.strip_prefix(mark) else { continue };
        let Ok(reply) = serde_json::from_slice(json) else { return };
        if replies.send(reply).is_err() {
            return;
        }
    }
}

/// The worker must not hold our stderr itself, or `$(clinfo 2>&1)` would wait for a worker that
/// cannot be killed.
fn read_output(pipe: impl Read, output: &Output) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while matches!(pipe.by_ref().take(MAX_OUTPUT_LINE).read_until(b'\n', &mut line), Ok(1..)) {
        output.pass_on(&line);
        line.clear();
    }
}
