//! Waits for children that are still shutting down when the command has ended.

use std::time::{Duration, Instant};

use v8prof::record::RecordedLog;

use crate::cli::interrupt;

const TIMEOUT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub fn wait_for_writers(logs: &[RecordedLog]) {
    let start = Instant::now();
    while logs.iter().any(has_writer) && start.elapsed() < TIMEOUT && !interrupt::is_raised() {
        std::thread::sleep(POLL_INTERVAL);
    }
}

#[cfg(unix)]
fn has_writer(log: &RecordedLog) -> bool {
    let pid = log.pid.and_then(|pid| rustix::process::Pid::from_raw(pid.try_into().ok()?));
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// Windows refuses to open a file for readers alone while someone has it open for writing.
#[cfg(windows)]
fn has_writer(log: &RecordedLog) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened = std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(&log.path);
    opened.is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}
