//! Runs two jobs at once.

use std::{panic, thread};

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
