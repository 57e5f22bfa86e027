//! Doing several things at once.
//!
//! Where the system refuses another thread, the work is done in the calling one.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// Compilers recurse deeply, and expect the stack of a C program's main thread.
const DRIVER_STACK_BYTES: usize = 16 << 20;

/// Locks the mutex, even if a thread has panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Work that either a new thread or the calling one will do. A thread that cannot be started drops
/// its closure, so the work waits here.
struct Pending<F>(Mutex<Option<F>>);

impl<R, F: FnOnce() -> R> Pending<F> {
    fn new(work: F) -> Pending<F> {
        Pending(Mutex::new(Some(work)))
    }

    fn run(&self) -> R {
        let work = lock(&self.0).take().expect("only one thread runs it");
        work()
    }
}

/// Runs both at once. `second` runs in this thread.
pub fn alongside<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    let first = Pending::new(first);
    thread::scope(|scope| {
        let spawned = thread::Builder::new().spawn_scoped(scope, || first.run());
        let second = second();
        match spawned {
            Ok(thread) => (thread.join().expect("it does not panic"), second),
            Err(_) => (first.run(), second),
        }
    })
}

/// Maps all the items at once.
pub fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let jobs: Vec<_> = items.into_iter().map(|item| Pending::new(|| work(item))).collect();
    let Some((first, others)) = jobs.split_first() else { return Vec::new() };
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for job in others {
            threads.push(thread::Builder::new().spawn_scoped(scope, || job.run()));
        }
        let mut results = vec![first.run()];
        for (job, spawned) in others.iter().zip(threads) {
            results.push(match spawned {
                Ok(thread) => thread.join().expect("it does not panic"),
                Err(_) => job.run(),
            });
        }
        results
    })
}

/// Does the work in a thread that nobody waits for.
pub fn spawn_or_run(work: impl FnOnce() + Send + 'static) {
    spawn_with(thread::Builder::new(), work);
}

fn spawn_with(builder: thread::Builder, work: impl FnOnce() + Send + 'static) {
    let work = Arc::new(Pending::new(work));
    let own = work.clone();
    if builder.spawn(move || own.run()).is_err() {
        work.run();
    }
}

/// `None` at `until`, or when all senders are gone.
pub fn receive_until<T>(receiver: &Receiver<T>, until: Option<Instant>) -> Option<T> {
    match until {
        Some(time) => receiver.recv_timeout(time.saturating_duration_since(Instant::now())).ok(),
        None => receiver.recv().ok(),
    }
}

/// A value that a thread may still be working on. The thread may call a driver.
pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = mpsc::channel();
        let builder = thread::Builder::new().stack_size(DRIVER_STACK_BYTES);
        spawn_with(builder, move || _ = sender.send(work()));
        Task(receiver)
    }

    pub fn done(value: T) -> Task<T> {
        let (sender, receiver) = mpsc::channel();
        _ = sender.send(value);
        Task(receiver)
    }

    /// The value, or the task itself if it is still running at `until`.
    pub fn wait_until(self, until: Option<Instant>) -> Result<T, Task<T>> {
        receive_until(&self.0, until).ok_or(self)
    }

    pub fn wait(self) -> T {
        self.0.recv().expect("it does not panic")
    }
}

/// `None` if the work takes longer, or has no thread. One that takes longer is left to itself.
pub fn within<R: Send + 'static>(
    time: Duration,
    work: impl FnOnce() -> R + Send + 'static,
) -> Option<R> {
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().spawn(move || _ = sender.send(work())).ok()?;
    let result = receiver.recv_timeout(time).ok()?;
    _ = thread.join();
    Some(result)
}

/// Does the work, and says whether this whole process stood still for a second meanwhile, as after
/// Ctrl-Z or when a virtual machine is moved.
pub fn noting_pause<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let (is_working, ended) = mpsc::channel::<()>();
    let watch = move || {
        let mut has_paused = false;
        loop {
            let start = Instant::now();
            let tick = ended.recv_timeout(Duration::from_millis(100));
            has_paused |= start.elapsed() > Duration::from_secs(1);
            if tick != Err(RecvTimeoutError::Timeout) {
                return has_paused;
            }
        }
    };
    let (has_paused, result) = alongside(watch, move || {
        let _until_it_ends = is_working;
        work()
    });
    (result, has_paused)
}
