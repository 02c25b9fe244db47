//! Runs two jobs at once.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{iter, panic, thread};

/// Runs `here` on this thread and `there` on another or, if none can be had, afterwards.
/// Neither job may wait for the other.
pub(crate) fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, &there);
        (here(), worker.map_or_else(|_| there(), finish))
    })
}

/// Waits for a thread, and passes its panic on.
pub(crate) fn finish<T>(worker: thread::ScopedJoinHandle<'_, T>) -> T {
    worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Work that two threads take from its two ends, until they meet.
pub(crate) struct Ends<I>(Mutex<I>);

impl<I: DoubleEndedIterator> Ends<I> {
    pub fn new(work: I) -> Self {
        Self(Mutex::new(work))
    }

    pub fn left(&self) -> MutexGuard<'_, I> {
        locked(&self.0)
    }

    pub fn front(&self) -> impl Iterator<Item = I::Item> {
        iter::from_fn(|| self.left().next())
    }

    pub fn back(&self) -> impl Iterator<Item = I::Item> {
        iter::from_fn(|| self.left().next_back())
    }
}

/// A panic on the other thread is passed on when that is joined.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
