//! Ctrl-C asks the work to stop, so that it can undo what it began.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

/// Work that is blocked, say on a pipe or a lock, cannot see the flag.
const GRACE: Duration = Duration::from_secs(1);

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

static LAST_WORDS: Mutex<Option<String>> = Mutex::new(None);

/// Sets the error to show if the work does not stop in time, and so cannot report for itself.
pub fn set_last_words(message: Option<String>) {
    *LAST_WORDS.lock().unwrap_or_else(PoisonError::into_inner) = message;
}

pub fn flag() -> Arc<AtomicBool> {
    FLAG.clone()
}

pub fn is_raised() -> bool {
    FLAG.load(Ordering::Relaxed)
}

/// Says that the interruption has been dealt with, and the program goes on.
pub fn clear() {
    FLAG.store(false, Ordering::Relaxed);
}

/// Asks the work to stop, and ends the process if it does not. It blocks, so call it on a thread of its own.
pub fn raise() {
    FLAG.store(true, Ordering::Relaxed);
    std::thread::sleep(GRACE);
    if is_raised() {
        if let Some(message) = &*LAST_WORDS.lock().unwrap_or_else(PoisonError::into_inner) {
            super::screen::error(message);
        }
        std::process::exit(super::exit::INTERRUPTED.into());
    }
}

pub fn install() {
    // Without a handler Ctrl-C ends the process at once, which the store survives too.
    ctrlc::set_handler(raise).ok();
}
