//! Runs two jobs at once.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// Runs `here` on this thread and `there` on another; or after it, if no thread can be had.
pub(crate) fn join<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let job = Mutex::new(Some(there));
    let run = || job.lock().unwrap_or_else(PoisonError::into_inner).take().map(|job| job());
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, run);
        let first = here();
        let second = match worker {
            Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => run(),
        };
        (first, second.expect("exactly one of the two threads runs the job"))
    })
}
