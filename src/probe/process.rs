//! One worker process: starting it, waiting for its replies, and ending it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{mem, slice, thread};

use super::options::Timeouts;
use super::replies::{Broken, Replies};
use super::worker::{Launcher, Worker};
use super::worker_env::{Output, WorkerEnv};
use crate::protocol::message::{self, Reply, Request};
use crate::protocol::{AnyCall, AnyResult, Call, Exit, typed};
use crate::snapshot::{Cause, Culprit, Failure, Skip};
use crate::streams::note;
use crate::sys::pipe::Arrival;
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
    replies: Replies,
    /// Disconnects when all that the drivers printed has been passed on.
    driver_output: Receiver<()>,
    /// Keeps the thread that started the worker from ending.
    _in_use: Sender<()>,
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

        // On Linux a worker is killed when the thread that started it ends. So it is started by the
        // thread that passes on its output, and that stays for as long as the worker is in use.
        let (child_sender, spawned) = mpsc::channel();
        let (output_sender, driver_output) = mpsc::channel();
        let (_in_use, is_in_use) = mpsc::channel::<()>();
        let output = env.output.clone();
        thread::Builder::new().spawn(move || {
            let mut child = command.spawn();
            let stderr = child.as_mut().ok().and_then(|child| child.stderr.take());
            _ = child_sender.send(child);
            if let Some(stderr) = stderr {
                read_output(stderr, &output);
            }
            drop(output_sender);
            _ = is_in_use.recv();
        })?;
        let mut child = spawned.recv().expect("the thread sends it first")?;

        let requests = child.stdin.take().expect("it is piped");
        let replies = Replies::new(child.stdout.take().expect("it is piped"))?;
        let output = env.output.clone();
        let mut worker =
            WorkerProcess { child, requests, replies, driver_output, _in_use, output, timeouts };
        worker.await_hello().map_err(io::Error::other)?;
        Ok(worker)
    }

    fn await_hello(&mut self) -> Result<(), String> {
        let output = self.output.clone();
        match self.wait(Duration::ZERO, HELLO_LIMIT, |replies| replies.take_hello(&output)) {
            Ok(version) if version == env!("CARGO_PKG_VERSION") => Ok(()),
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
        // If the worker is gone, the wait for its reply finds out how.
        _ = self.requests.write_all(&message::encode(request));
    }

    fn next_reply(&mut self, silence: Duration, limit: Duration) -> Result<Reply, Cause> {
        self.wait(silence, limit, Replies::take)?.map_err(|Broken| self.cause_of_end())
    }

    /// Reads until `take` finds what it wants, or the worker's `silence` so far grows to `limit`.
    fn wait<T>(
        &mut self,
        mut silence: Duration,
        limit: Duration,
        take: impl Fn(&mut Replies) -> Option<T>,
    ) -> Result<T, Cause> {
        let mut has_exited = false;
        loop {
            if let Some(found) = take(&mut self.replies) {
                return Ok(found);
            }
            if !has_exited && let Some(cause) = self.reason_to_stop(silence, limit) {
                return Err(cause);
            }
            let start = Instant::now();
            match self.replies.read(TICK) {
                Arrival::Bytes => {}
                // The pipe stays open if the driver has forked, so the process is watched too.
                Arrival::Nothing if !has_exited => {
                    has_exited = matches!(self.child.try_wait(), Ok(Some(_)))
                }
                Arrival::Nothing | Arrival::End => return Err(self.cause_of_end()),
            }
            silence += start.elapsed().min(LONGEST_TICK);
        }
    }

    fn reason_to_stop(&self, silence: Duration, limit: Duration) -> Option<Cause> {
        if self.timeouts.is_expired() && silence >= MIN_PENDING {
            Some(Cause::Deadline(silence))
        } else if self.timeouts.is_expired() {
            Some(Cause::Skipped(Skip::Deadline))
        } else if sys::has_caught_interrupt() {
            Some(Cause::Skipped(Skip::Interrupted))
        } else if silence >= limit {
            Some(Cause::TimedOut(limit))
        } else {
            None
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
        // No driver is called for an answer that nobody would wait for.
        if !timeouts.is_expired() {
            self.write(&Request::Calls(calls.into()));
        }
    }

    fn receive(&mut self, call: &AnyCall, culprit: &dyn Fn() -> Culprit) -> AnyResult {
        // Each step has the whole limit.
        let limit = self.timeouts.of(call);
        let mut announced = None;
        loop {
            if self.replies.is_empty() && !call.gets_long_timeout() {
                self.replies.read_eagerly();
            }
            let step = || announced.clone().unwrap_or_else(|| call.first_step());
            let mut reply = self.next_reply(Duration::ZERO, limit.min(NOTICE_AFTER));
            if matches!(reply, Err(Cause::TimedOut(_))) && limit > NOTICE_AFTER {
                if matches!(self.output, Output::Shown) {
                    let left = self.timeouts.remaining().unwrap_or(limit).as_secs_f64();
                    let seconds =
                        limit.as_secs_f64().min((left + NOTICE_AFTER.as_secs_f64()).round());
                    note(format_args!("waiting up to {seconds} s for {}: {}", culprit(), step()));
                }
                reply = self.next_reply(NOTICE_AFTER, limit);
            }
            match reply {
                Ok(Reply::Done(result)) => return result,
                Ok(Reply::Step(next)) => announced = Some(next),
                Ok(Reply::Heartbeat) => {}
                Err(cause) => {
                    if let Output::Recorded(recorder) = &self.output {
                        recorder.record_state(self.child.id());
                    }
                    return Err(Failure::new(step(), cause));
                }
            }
        }
    }

    fn quit(mut self: Box<Self>, timeouts: Timeouts) {
        self.timeouts = timeouts;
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
