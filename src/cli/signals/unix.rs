//! Runs a command so that it gets each signal meant for it exactly once, and outlives it.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::{Handle, Signals};

use super::Ending;
use crate::cli::interrupt;

const STOP_SIGNALS: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
const USER_SIGNALS: [c_int; 2] = [SIGUSR1, SIGUSR2];

/// Takes the place of [`interrupt::install`]. A signal never gets its default action back, so one
/// supervisor serves until the process ends.
pub struct Supervisor {
    arrivals: Signals,
    stop_signals: Vec<c_int>,
    /// Ends the thread that raises the interrupt while no command runs.
    interrupter: Handle,
}

impl Supervisor {
    pub fn install() -> io::Result<Self> {
        // A command inherits an ignored signal, as under `nohup`, only if we set no handler for it.
        let ignored = ignored_signals();
        let is_heeded = |signal: &c_int| ignored & (1 << (signal - 1)) == 0;
        let stop_signals: Vec<_> = STOP_SIGNALS.into_iter().filter(is_heeded).collect();
        let forwarded = STOP_SIGNALS.into_iter().chain(USER_SIGNALS).filter(is_heeded);
        let arrivals = Signals::new(forwarded.chain([SIGCHLD]))?;
        Ok(Self { arrivals, interrupter: interrupt_on(&stop_signals)?, stop_signals })
    }

    /// Returns `None`, and starts nothing, if a signal has asked us to stop since the last command.
    pub fn run(&mut self, command: &mut Command) -> io::Result<Option<Ending>> {
        self.interrupter.close();
        if self.take_stop_request() {
            return Ok(None);
        }
        let ending = self.run_forwarding(command);
        self.interrupter = interrupt_on(&self.stop_signals)?;
        let mut ending = ending?;
        // The command may have obeyed a signal before we came to look at it.
        ending.was_signalled |= self.take_stop_request();
        Ok(Some(ending))
    }

    fn take_stop_request(&mut self) -> bool {
        self.arrivals.pending().filter(|signal| STOP_SIGNALS.contains(signal)).count() > 0
    }

    fn run_forwarding(&mut self, command: &mut Command) -> io::Result<Ending> {
        let mut bystander = Bystander::start();
        let mut child = command.spawn()?;
        let mut was_signalled = false;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let arrived: Vec<_> = self.arrivals.wait().filter(|signal| *signal != SIGCHLD).collect();
            if arrived.is_empty() {
                continue;
            }
            let sent_to_group = bystander.finish();
            bystander = Bystander::start();
            for signal in arrived {
                was_signalled |= STOP_SIGNALS.contains(&signal);
                if let Some(signal) = Signal::from_named_raw(signal).filter(|_| sent_to_group != Some(signal)) {
                    // It may have ended meanwhile.
                    kill_process(Pid::from_child(&child), signal).ok();
                }
            }
        };
        bystander.finish();
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
        Ok(Ending { code, was_signalled: was_signalled || status.signal().is_some() })
    }
}

/// Raises the interrupt on any of these signals, until the handle is closed.
fn interrupt_on(signals: &[c_int]) -> io::Result<Handle> {
    let mut arrivals = Signals::new(signals)?;
    let handle = arrivals.handle();
    std::thread::Builder::new().spawn(move || {
        for _ in &mut arrivals {
            interrupt::raise();
        }
    })?;
    Ok(handle)
}

/// The signals that this process ignores, with signal 1 as the lowest bit. Asking `sigaction` takes
/// unsafe code, so without Linux's `/proc` none is found.
fn ignored_signals() -> u128 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

/// A signal to the whole process group, such as Ctrl-C, reaches the command by itself. A bystander
/// in the group dies of such a signal, and so tells it from one that was sent to us alone.
struct Bystander(Option<Child>);

impl Bystander {
    fn start() -> Self {
        Self(Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok())
    }

    /// The signal that it died of. Waiting closes its input, so it ends either way.
    fn finish(self) -> Option<c_int> {
        self.0?.wait().ok()?.signal()
    }
}
