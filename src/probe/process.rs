//! One worker process: starting it, exchanging calls with it, and ending it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use super::fault_log::FaultLog;
use super::options::Timeouts;
use super::worker_env::{Recorder, WorkerEnv};
use crate::protocol::{AnyAnswer, AnyCall, Call, Exit, Reply, Request};
use crate::snapshot::{Cause, Failure};
use crate::terminal::{decode_utf8, note, say};
use crate::{sys, worker};

/// Waiting is counted in ticks, so that time spent suspended counts as one tick at most.
const TICK: Duration = Duration::from_millis(50);
/// How long a call may be silent before the user is told of it.
const NOTICE_AFTER: Duration = Duration::from_secs(2);
/// How long a killed worker gets to go. One that is stuck in the kernel never will.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long the last of its output gets to arrive. A driver's own child may keep the pipe open.
const OUTPUT_GRACE: Duration = Duration::from_millis(200);
const MAX_OUTPUT_LINE: u64 = 1 << 16;

pub type AnyResult = Result<AnyAnswer, Failure>;

/// Gives a result the type that belongs to its call.
pub fn typed<C: Call>(result: AnyResult) -> Result<C::Answer, Failure> {
    Ok(C::unwrap(result?).expect("the worker is this binary, which pairs them by type"))
}

/// How the calls of a batch are made.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Sequential,
    Concurrent,
}

impl Mode {
    /// How many requests may be unanswered at once.
    fn window(self) -> usize {
        match self {
            // Few enough to fit in the pipe, so that writing never waits for a frozen worker.
            Mode::Sequential => 128,
            Mode::Concurrent => 16,
        }
    }
}

/// What a batch gave.
pub struct Outcome {
    /// An answer for each call that finished.
    pub answers: Vec<Option<AnyResult>>,
    /// If the worker died or fell silent, the calls that were running, by index.
    pub suspects: Vec<(usize, Failure)>,
}

struct Pending {
    id: usize,
    /// The step that it last announced.
    step: Option<String>,
}

impl Pending {
    fn action(&self, calls: &[AnyCall]) -> String {
        self.step.clone().unwrap_or_else(|| calls[self.id].action())
    }
}

pub struct WorkerProcess {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Reply>,
    /// Disconnects when all that the drivers printed has been passed on.
    driver_output: Receiver<()>,
    timeouts: Timeouts,
    quiet: bool,
    recorder: Option<Recorder>,
}

impl WorkerProcess {
    /// Of a `quiet` worker, neither long waits nor its drivers' output are shown.
    pub fn spawn(env: &WorkerEnv, timeouts: Timeouts, quiet: bool) -> io::Result<WorkerProcess> {
        let (quiet, recorder) = (quiet || env.is_experiment(), env.recorder.clone());
        let mut command = Command::new(own_path()?);
        command.arg(worker::ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        env.apply(&mut command);
        let mut child = command.spawn()?;
        let (Some(requests), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };

        let (reply_sender, replies) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let lines = BufReader::new(stdout).lines().map_while(Result::ok);
            let mut replies = lines.map_while(|line| serde_json::from_str(&line).ok());
            replies.try_for_each(|reply| reply_sender.send(reply))
        })?;
        let (output_sender, driver_output) = mpsc::channel();
        let listener = recorder.clone();
        thread::Builder::new().spawn(move || {
            relay(stderr, |line| match &listener {
                Some(recorder) => recorder.record_line(line),
                None if quiet => {}
                None => say(line),
            });
            drop(output_sender);
        })?;
        Ok(WorkerProcess { child, requests, replies, driver_output, timeouts, quiet, recorder })
    }

    /// Makes one call, taking the worker's loss as its failure.
    pub fn call<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        typed::<C>(self.call_any(call.into()))
    }

    pub fn call_any(&mut self, call: AnyCall) -> AnyResult {
        let mut outcome = self.run(&[call], Mode::Sequential, &mut FaultLog::default());
        let loss = outcome.suspects.pop().map(|(_, failure)| Err(failure));
        loss.or(outcome.answers.remove(0)).expect("a call is answered unless the worker is lost")
    }

    /// Makes the calls until all are answered or the worker is lost.
    ///
    /// The clock restarts at any reply, so calls that queue on a driver's lock do not time out.
    pub fn run(&mut self, calls: &[AnyCall], mode: Mode, faults: &mut FaultLog) -> Outcome {
        let mut answers = vec![None; calls.len()];
        let mut unsent = 0..calls.len();
        let mut pending = VecDeque::<Pending>::new();
        loop {
            if pending.is_empty() || mode == Mode::Concurrent {
                let ids: Vec<_> = unsent.by_ref().take(mode.window() - pending.len()).collect();
                let concurrent = mode == Mode::Concurrent;
                let request =
                    |&id: &usize| Request::Call { id, call: calls[id].clone(), concurrent };
                self.send(ids.iter().map(request));
                pending.extend(ids.into_iter().map(|id| Pending { id, step: None }));
            }
            let Some(first) = pending.front() else {
                return Outcome { answers, suspects: Vec::new() };
            };
            let running = 0..if mode == Mode::Sequential { 1 } else { pending.len() };
            let limit = self.timeouts.of(&calls[first.id]);
            let notify = || {
                let (who, seconds) =
                    (faults.culprit(calls[first.id].target()), limit.as_secs_f64());
                let (action, others) = (first.action(calls), running.len() - 1);
                let more = if others > 0 { format!(" (and {others} more)") } else { String::new() };
                note(format_args!("waiting up to {seconds} s for {who}: {action}{more}"));
            };
            match self.receive(limit, notify) {
                Ok(Reply::Step { id, action }) => {
                    if let Some(call) = pending.iter_mut().find(|call| call.id == id) {
                        call.step = Some(action);
                    }
                }
                Ok(Reply::Done { id, result }) => {
                    if let Some(index) = pending.iter().position(|call| call.id == id) {
                        pending.remove(index);
                        faults.observe(&calls[id], &result);
                        answers[id] = Some(result);
                    }
                }
                Err(cause) => {
                    let blame =
                        |call: &Pending| (call.id, Failure::new(call.action(calls), cause.clone()));
                    let suspects = pending.range(running).map(blame).collect();
                    return Outcome { answers, suspects };
                }
            }
        }
    }

    /// Ends a healthy worker. The OS is slow to unmap a driver's compiler, so we skip the wait if
    /// init will reap the worker. An experiment exits normally.
    pub fn shut_down(mut self) {
        if let Some(recorder) = self.recorder.clone() {
            recorder.record_libraries(self.child.id());
            let failure = self.call(Exit {}).err();
            let is_clean = self.child.try_wait().is_ok_and(|end| end.is_some_and(|e| e.success()));
            recorder.observed().exit_failure = failure.filter(|_| !is_clean);
            return;
        }
        self.send([Request::Quit].into_iter());
        if self.driver_output.recv_timeout(OUTPUT_GRACE) == Err(RecvTimeoutError::Disconnected)
            && sys::orphans_are_reaped()
        {
            _ = self.child.kill();
            mem::forget(self);
        }
    }

    fn send(&mut self, requests: impl Iterator<Item = Request>) {
        let mut lines = Vec::new();
        for request in requests {
            serde_json::to_writer(&mut lines, &request).expect("a request has only string keys");
            lines.push(b'\n');
        }
        // If the worker is gone, `receive` finds out how.
        _ = self.requests.write_all(&lines);
    }

    fn receive(&mut self, limit: Duration, notify: impl Fn()) -> Result<Reply, Cause> {
        let mut waited = Duration::ZERO;
        let mut exited = false;
        loop {
            let tick = TICK.min(limit - waited);
            match self.replies.recv_timeout(tick) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) if !exited => waited += tick,
                Err(_) => break,
            }
            // A driver's own child can keep the pipe open. One more tick drains what was sent.
            exited = matches!(self.child.try_wait(), Ok(Some(_)));
            if !exited && waited == limit {
                if let Some(recorder) = &self.recorder {
                    recorder.record_state(self.child.id());
                }
                return Err(Cause::TimedOut(limit));
            }
            if !exited && waited == NOTICE_AFTER && !self.quiet {
                notify();
            }
        }
        Err(Cause::Crashed(self.reap().map_or("broke its pipe".into(), sys::describe_exit)))
    }

    /// Waits a little for the process to end, but never blocks on it.
    fn reap(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if start.elapsed() < EXIT_GRACE => {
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
        _ = self.driver_output.recv_timeout(OUTPUT_GRACE);
    }
}

/// This binary's path. Without /proc, as in a bare chroot, that is the name that it was run by.
fn own_path() -> io::Result<PathBuf> {
    env::current_exe().or_else(|error| env::args_os().next().map(PathBuf::from).ok_or(error))
}

/// Passes on what drivers print, as text. The worker must not hold our stderr itself, or
/// `$(clinfo 2>&1)` would wait for a worker that cannot be killed.
fn relay(pipe: impl Read, record_line: impl Fn(String)) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while matches!(pipe.by_ref().take(MAX_OUTPUT_LINE).read_until(b'\n', &mut line), Ok(1..)) {
        record_line(decode_utf8(line.trim_ascii_end()).replace('\t', "    "));
        line.clear();
    }
}
