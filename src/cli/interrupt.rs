//! Ctrl-C asks the work to stop, so that it can undo what it began.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Work that is blocked, say on a pipe or a lock, cannot see the flag.
const GRACE: Duration = Duration::from_secs(1);

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Ctrl-C is meant for the program being recorded.
static IS_HELD: AtomicBool = AtomicBool::new(false);

pub fn hold(is_held: bool) {
    IS_HELD.store(is_held, Ordering::Relaxed);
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

pub fn install() {
    let handler = || {
        if IS_HELD.load(Ordering::Relaxed) {
            return;
        }
        FLAG.store(true, Ordering::Relaxed);
        std::thread::sleep(GRACE);
        if is_raised() {
            std::process::exit(super::exit::INTERRUPTED.into());
        }
    };
    // Without a handler Ctrl-C ends the process at once, which the store survives too.
    ctrlc::set_handler(handler).ok();
}
