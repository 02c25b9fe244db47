//! Runs two jobs at once.

use std::{io, panic, thread};

/// Runs `here` on this thread and `there` on another. Fails only if no thread can be had.
pub(crate) fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> io::Result<(A, B)> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, there)?;
        Ok((here(), worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))))
    })
}
