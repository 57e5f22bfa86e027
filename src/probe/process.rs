//! One worker process: starting it, exchanging calls with it, and being rid of it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use super::Timeouts;
use super::ledger::Ledger;
use super::setting::{Log, Setting};
use crate::snapshot::{Answer, Cause, Failure};
use crate::terminal::{decode_utf8, note, say};
use crate::worker::protocol::{Call, FAREWELL, Reply, Request};
use crate::{sys, worker};

/// Waiting is counted in ticks, so that time spent suspended counts as one tick at most.
const TICK: Duration = Duration::from_millis(50);
/// How long a call may be silent before the user is told of it.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long a killed worker gets to go. One that is stuck in the kernel never will.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long the last of its output gets to arrive. A driver's own child may keep the pipe open.
const CHATTER_GRACE: Duration = Duration::from_millis(200);
const MAX_CHATTER_LINE: u64 = 1 << 16;

/// How the calls of a batch are made.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    InTurn,
    Overlapped,
}

impl Pace {
    /// How many requests may be unanswered at once.
    fn window(self) -> usize {
        match self {
            // Few enough to fit in the pipe, so that writing never waits for a frozen worker.
            Pace::InTurn => 128,
            Pace::Overlapped => 16,
        }
    }
}

/// What a batch gave.
pub struct Outcome {
    /// An answer for each call that finished.
    pub answers: Vec<Option<Answer>>,
    /// The calls that were running, by place, if the worker died or fell silent. It is then spent.
    pub suspects: Vec<(usize, Failure)>,
}

struct Pending {
    ticket: usize,
    /// The step that it last announced.
    step: Option<String>,
}

impl Pending {
    fn action(&self, calls: &[Call]) -> String {
        self.step.clone().unwrap_or_else(|| calls[self.ticket].action())
    }
}

pub struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Reply>,
    /// Disconnects when all that the drivers printed has been passed on.
    chatter: Receiver<()>,
    timeouts: Timeouts,
    quiet: bool,
    log: Option<Log>,
}

impl Worker {
    /// A `quiet` worker is an experiment: neither its waits nor its drivers' output are shown.
    pub fn spawn(setting: &Setting, timeouts: Timeouts, quiet: bool) -> io::Result<Worker> {
        let (quiet, log) = (quiet || setting.is_trial(), setting.log.clone());
        let mut command = Command::new(own_path()?);
        command.arg(worker::ARGUMENT);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        setting.apply(&mut command);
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
        let (chatter_sender, chatter) = mpsc::channel();
        let listener = log.clone();
        thread::Builder::new().spawn(move || {
            relay(stderr, |line| match &listener {
                Some(log) => log.hear(line),
                None if quiet => {}
                None => say(line),
            });
            drop(chatter_sender);
        })?;
        Ok(Worker { child, requests, replies, chatter, timeouts, quiet, log })
    }

    /// Makes one call, taking the worker's loss as its failure.
    pub fn call(&mut self, call: Call) -> Answer {
        let mut outcome = self.run(&[call], Pace::InTurn, &mut Ledger::default());
        match outcome.suspects.pop() {
            Some((_, failure)) => Err(failure),
            None => {
                outcome.answers.remove(0).expect("a call is answered unless the worker is lost")
            }
        }
    }

    /// Makes the calls until all are answered or the worker is lost.
    ///
    /// The clock restarts at any reply, so calls that queue on a driver's lock do not time out.
    pub fn run(&mut self, calls: &[Call], pace: Pace, ledger: &mut Ledger) -> Outcome {
        let mut answers = vec![None; calls.len()];
        let mut unsent = 0..calls.len();
        let mut pending = VecDeque::<Pending>::new();
        loop {
            if pending.is_empty() || pace == Pace::Overlapped {
                let tickets: Vec<_> = unsent.by_ref().take(pace.window() - pending.len()).collect();
                self.send(calls, &tickets, pace);
                pending.extend(tickets.into_iter().map(|ticket| Pending { ticket, step: None }));
            }
            let Some(first) = pending.front() else {
                return Outcome { answers, suspects: Vec::new() };
            };
            let running = 0..if pace == Pace::InTurn { 1 } else { pending.len() };
            let limit = self.timeouts.of(calls[first.ticket]);
            let impatient = || {
                let (who, seconds) =
                    (ledger.culprit(calls[first.ticket].target()), limit.as_secs_f64());
                let (action, others) = (first.action(calls), running.len() - 1);
                let more = if others > 0 { format!(" (and {others} more)") } else { String::new() };
                note(format_args!("waiting up to {seconds} s for {who}: {action}{more}"));
            };
            match self.receive(limit, impatient) {
                Ok(Reply::Step { ticket, action }) => {
                    if let Some(call) = pending.iter_mut().find(|call| call.ticket == ticket) {
                        call.step = Some(action);
                    }
                }
                Ok(Reply::Done { ticket, answer }) => {
                    if let Some(place) = pending.iter().position(|call| call.ticket == ticket) {
                        pending.remove(place);
                        ledger.observe(calls[ticket], &answer);
                        answers[ticket] = Some(answer);
                    }
                }
                Err(cause) => {
                    let blame = |call: &Pending| {
                        (call.ticket, Failure::new(call.action(calls), cause.clone()))
                    };
                    return Outcome {
                        answers,
                        suspects: pending.range(running).map(blame).collect(),
                    };
                }
            }
        }
    }

    /// Ends a healthy worker. Unmapping a compiler takes the kernel a tenth of a whole report's
    /// time, so that is not waited for where someone else will collect the process.
    pub fn dismiss(mut self) {
        if let Some(log) = self.log.clone() {
            log.note_libraries(self.child.id());
            let failure = self.call(Call::Exit).err();
            let is_clean = self.child.try_wait().is_ok_and(|end| end.is_some_and(|e| e.success()));
            log.observed().exit_failure = failure.filter(|_| !is_clean);
            return;
        }
        _ = self.requests.write_all(FAREWELL);
        if self.chatter.recv_timeout(CHATTER_GRACE) == Err(RecvTimeoutError::Disconnected)
            && sys::orphans_are_reaped()
        {
            _ = self.child.kill();
            mem::forget(self);
        }
    }

    fn send(&mut self, calls: &[Call], tickets: &[usize], pace: Pace) {
        let mut lines = Vec::new();
        for &ticket in tickets {
            let request =
                Request { ticket, call: calls[ticket], overlap: pace == Pace::Overlapped };
            serde_json::to_writer(&mut lines, &request).expect("a request has only string keys");
            lines.push(b'\n');
        }
        // If the worker is gone, `receive` finds out how.
        _ = self.requests.write_all(&lines);
    }

    fn receive(&mut self, limit: Duration, impatient: impl Fn()) -> Result<Reply, Cause> {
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
                if let Some(log) = &self.log {
                    log.note_state(self.child.id());
                }
                return Err(Cause::TimedOut(limit));
            }
            if !exited && waited == PATIENCE && !self.quiet {
                impatient();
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

impl Drop for Worker {
    fn drop(&mut self) {
        // SIGKILL, because drivers catch SIGTERM and have destructors that crash.
        _ = self.child.kill();
        self.reap();
        _ = self.chatter.recv_timeout(CHATTER_GRACE);
    }
}

/// This binary. Without /proc, as in a bare chroot, the name that it was run by has to do.
fn own_path() -> io::Result<PathBuf> {
    env::current_exe().or_else(|error| env::args_os().next().map(PathBuf::from).ok_or(error))
}

/// Passes on what drivers print, as text. The worker must not hold our stderr itself, or
/// `$(clinfo 2>&1)` would wait for a worker that cannot be killed.
fn relay(pipe: impl Read, hear: impl Fn(String)) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while matches!(pipe.by_ref().take(MAX_CHATTER_LINE).read_until(b'\n', &mut line), Ok(1..)) {
        hear(decode_utf8(line.trim_ascii_end()).replace('\t', "    "));
        line.clear();
    }
}
