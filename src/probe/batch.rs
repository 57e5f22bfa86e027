//! Sending a list of calls to one worker, and collecting the replies.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::fault_log::FaultLog;
use super::process::WorkerProcess;
use crate::protocol::{AnyCall, AnyResult, Call, Reply, Request, typed};
use crate::snapshot::{Cause, Failure, Skip, Step};
use crate::streams::note;

/// How long a call may be silent before the user is told of it.
const NOTICE_AFTER: Duration = Duration::from_secs(2);
/// A step that began less than this before the deadline counts as not asked, and blames nobody.
const MIN_PENDING: Duration = Duration::from_millis(100);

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

pub enum End {
    Done,
    /// The first pending call has been silent for the given time, and may still answer.
    Stalled,
    /// The worker died or fell silent. These calls were running, by index.
    Lost(Vec<(usize, Failure)>),
}

pub struct Batch {
    pub calls: Vec<AnyCall>,
    /// One for each call that has finished.
    pub answers: Vec<Option<AnyResult>>,
    pub mode: Mode,
    unsent: Range<usize>,
    pending: VecDeque<Pending>,
    /// The time since the last reply to any call, so that those which queue on a driver's lock do
    /// not time out.
    silence: Duration,
}

struct Pending {
    id: usize,
    /// The step that it last announced, and when that began.
    step: Option<Step>,
    since: Instant,
}

impl Batch {
    pub fn new(calls: Vec<AnyCall>, mode: Mode) -> Batch {
        let (answers, unsent) = (vec![None; calls.len()], 0..calls.len());
        Batch { calls, answers, mode, unsent, pending: VecDeque::new(), silence: Duration::ZERO }
    }

    /// Makes the calls until all are answered, the worker is lost, or it is silent for `stall`.
    pub fn run(
        &mut self,
        worker: &mut WorkerProcess,
        log: &mut FaultLog,
        stall: Option<Duration>,
    ) -> End {
        loop {
            self.send_more(worker);
            let Some(first) = self.pending.front() else { return End::Done };
            let limit = worker.timeouts.of(&self.calls[first.id]);
            let marks = [Some(NOTICE_AFTER), stall].into_iter().flatten();
            let until = marks.filter(|&mark| mark > self.silence).fold(limit, Duration::min);
            match worker.receive(until - self.silence) {
                Ok(Some(reply)) => self.take(reply, log),
                Ok(None) if until == limit || worker.timeouts.is_expired() => {
                    worker.recorder.iter().for_each(|recorder| recorder.record_state(worker.id()));
                    return self.lose(|since| match since.elapsed() {
                        _ if !worker.timeouts.is_expired() => Cause::TimedOut(limit),
                        time if time < MIN_PENDING => Cause::Skipped(Skip::Deadline),
                        time => Cause::Deadline(time),
                    });
                }
                Ok(None) => {
                    self.silence = until;
                    if until == NOTICE_AFTER && !worker.quiet {
                        let left = worker.timeouts.remaining().unwrap_or(limit).as_secs_f64();
                        self.notify(
                            limit.as_secs_f64().min((left + until.as_secs_f64()).round()),
                            log,
                        );
                    }
                    if Some(until) == stall {
                        return End::Stalled;
                    }
                }
                Err(cause) => return self.lose(|_| cause.clone()),
            }
        }
    }

    /// Gives up all the calls after the stalled one, and returns its index.
    pub fn keep_stalled(&mut self) -> usize {
        self.unsent = 0..0;
        self.pending.truncate(1);
        self.pending[0].id
    }

    fn send_more(&mut self, worker: &mut WorkerProcess) {
        let concurrent = self.mode == Mode::Concurrent;
        if concurrent || self.pending.is_empty() {
            let ids =
                Vec::from_iter(self.unsent.by_ref().take(self.mode.window() - self.pending.len()));
            let request =
                |&id: &usize| Request::Call { id, call: self.calls[id].clone(), concurrent };
            if !worker.timeouts.is_expired() {
                worker.send(ids.iter().map(request));
            }
            let since = Instant::now();
            self.pending.extend(ids.into_iter().map(|id| Pending { id, step: None, since }));
        }
    }

    fn take(&mut self, reply: Reply, log: &mut FaultLog) {
        let (Reply::Step { id, .. } | Reply::Done { id, .. }) = reply else { return };
        let Some(index) = self.pending.iter().position(|call| call.id == id) else { return };
        self.silence = Duration::ZERO;
        if let Reply::Step { step, .. } = reply {
            self.pending[index] = Pending { id, step: Some(step), since: Instant::now() };
        } else if let Reply::Done { result, .. } = reply {
            log.observe(&self.calls[id], &result);
            self.answers[id] = Some(result);
            self.pending.remove(index);
            if let (Some(next), Mode::Sequential) = (self.pending.front_mut(), self.mode) {
                next.since = Instant::now();
            }
        }
    }

    fn running(&self) -> impl ExactSizeIterator<Item = &Pending> {
        self.pending.iter().take(if self.mode == Mode::Sequential { 1 } else { usize::MAX })
    }

    fn action(&self, call: &Pending) -> Step {
        call.step.clone().unwrap_or_else(|| self.calls[call.id].first_step())
    }

    fn lose(&self, cause: impl Fn(Instant) -> Cause) -> End {
        let suspect =
            |call: &Pending| (call.id, Failure::new(self.action(call), cause(call.since)));
        End::Lost(self.running().map(suspect).collect())
    }

    fn notify(&self, seconds: f64, log: &FaultLog) {
        let (first, others) = (&self.pending[0], self.running().len() - 1);
        let (who, action) = (log.culprit(self.calls[first.id].target()), self.action(first));
        let more = if others > 0 { format!(" (and {others} more)") } else { String::new() };
        note(format_args!("waiting up to {seconds} s for {who}: {action}{more}"));
    }
}

impl WorkerProcess {
    /// Makes one call, taking the worker's loss as its failure.
    pub fn call<C: Call>(&mut self, call: C) -> Result<C::Answer, Failure> {
        typed::<C>(self.call_any(call.into()))
    }

    pub fn call_any(&mut self, call: AnyCall) -> AnyResult {
        let mut batch = Batch::new(vec![call], Mode::Sequential);
        match batch.run(self, &mut FaultLog::default(), None) {
            End::Lost(mut suspects) => Err(suspects.remove(0).1),
            _ => batch.answers.remove(0).expect("a call is answered unless the worker is lost"),
        }
    }
}
