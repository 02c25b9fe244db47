//! Runs a command so that it gets each signal meant for it exactly once, and outlives it.

use std::io;
use std::process::{Command, ExitStatus};

pub struct Ending {
    /// As a shell would report it.
    pub code: u8,
    pub was_signalled: bool,
}

#[cfg(unix)]
pub fn run(command: &mut Command) -> io::Result<Ending> {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    // A signal to the whole process group, such as Ctrl-C, reaches the command by itself. A bystander
    // in the group dies of such a signal, and so tells it from one that was sent to us alone.
    let bystander =
        || Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    let mut signals =
        signal_hook::iterator::Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    let mut witness = bystander();
    let mut child = command.spawn()?;
    let mut was_signalled = false;
    let status: ExitStatus = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        let arrived: Vec<_> = signals.wait().filter(|signal| *signal != SIGCHLD).collect();
        if arrived.is_empty() {
            continue;
        }
        // Waiting closes its input, so it ends either way.
        let to_group = witness.take().and_then(|mut witness| witness.wait().ok()?.signal());
        witness = bystander();
        for signal in arrived {
            was_signalled |= matches!(signal, SIGINT | SIGTERM | SIGHUP | SIGQUIT);
            if let Some(signal) = Signal::from_named_raw(signal).filter(|_| to_group != Some(signal)) {
                // It may have ended meanwhile.
                kill_process(Pid::from_child(&child), signal).ok();
            }
        }
    };
    witness.map(|mut witness| witness.wait());
    let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
    Ok(Ending { code: code as u8, was_signalled: was_signalled || status.signal().is_some() })
}

/// A console's Ctrl-C reaches every process attached to it.
#[cfg(not(unix))]
pub fn run(command: &mut Command) -> io::Result<Ending> {
    let status: ExitStatus = command.status()?;
    Ok(Ending { code: status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1), was_signalled: false })
}

#[cfg(unix)]
pub fn is_running(pid: u32) -> bool {
    rustix::process::Pid::from_raw(pid as i32).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

#[cfg(not(unix))]
pub fn is_running(_: u32) -> bool {
    false
}
