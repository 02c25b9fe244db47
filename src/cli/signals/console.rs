//! Outlives a command on Windows, where a console's Ctrl-C reaches every process attached to it.

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Ending;
use crate::cli::interrupt;

/// Takes the place of [`interrupt::install`]. One supervisor serves until the process ends.
pub struct Supervisor(Arc<State>);

#[derive(Default)]
struct State {
    command_is_running: AtomicBool,
    was_signalled: AtomicBool,
}

impl Supervisor {
    pub fn install() -> io::Result<Self> {
        let state = Arc::new(State::default());
        let supervisor = Self(state.clone());
        let handler = move || {
            state.was_signalled.store(true, Ordering::SeqCst);
            if !state.command_is_running.load(Ordering::SeqCst) {
                interrupt::raise();
            }
        };
        ctrlc::set_handler(handler).map_err(io::Error::other)?;
        Ok(supervisor)
    }

    /// Returns `None`, and starts nothing, if Ctrl-C has asked us to stop.
    pub fn run(&mut self, command: &mut Command) -> io::Result<Option<Ending>> {
        let State { command_is_running, was_signalled } = &*self.0;
        if was_signalled.load(Ordering::SeqCst) {
            return Ok(None);
        }
        command_is_running.store(true, Ordering::SeqCst);
        let status = command.status();
        command_is_running.store(false, Ordering::SeqCst);
        Ok(Some(Ending { code: status?.code().unwrap_or(1), was_signalled: was_signalled.load(Ordering::SeqCst) }))
    }
}
