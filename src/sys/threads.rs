//! Waiting for several things at once.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

/// Maps `items` with a thread for each, or in this thread where none can be had.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |item| thread::Builder::new().spawn_scoped(scope, move || work(item)).ok();
        let threads: Vec<_> = items.iter().map(spawn).collect();
        let results = threads.into_iter().map(|thread| thread?.join().ok());
        results.zip(items).map(|(result, item)| result.unwrap_or_else(|| work(item))).collect()
    })
}

/// Runs both at once. `second` runs in this thread.
pub fn join<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, &first).ok();
        let second = second();
        (thread.and_then(|thread| thread.join().ok()).unwrap_or_else(&first), second)
    })
}

/// `None` if the work takes longer. Its thread is then left to itself.
pub fn within<R: Send + 'static>(
    time: Duration,
    work: impl FnOnce() -> R + Send + 'static,
) -> Option<R> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work())).ok()?;
    receiver.recv_timeout(time).ok()
}

/// Locks the mutex, even if a thread has panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deals the items into as few waves as keep those with equal keys apart.
pub fn deal<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut waves, mut counts) = (Vec::new(), BTreeMap::<K, usize>::new());
    for item in items {
        let count = counts.entry(key(&item)).or_default();
        waves.resize_with(waves.len().max(*count + 1), Vec::new);
        waves[*count].push(item);
        *count += 1;
    }
    waves
}
