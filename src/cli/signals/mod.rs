//! Signals under `record`: they are the command's while it runs, and interrupt our own work after it.

#[cfg(not(unix))]
mod console;
#[cfg(unix)]
mod unix;

use std::process::ExitCode;

#[cfg(not(unix))]
pub use console::Supervisor;
#[cfg(unix)]
pub use unix::Supervisor;

/// How a command ended.
#[derive(Clone, Copy, Default)]
pub struct Ending {
    /// As a shell would report it.
    pub code: i32,
    pub was_signalled: bool,
}

impl Ending {
    /// The command's exit code as ours. Call it last: Windows has codes that [`ExitCode`] cannot
    /// hold, and for those the process ends here.
    pub fn pass_on(self) -> ExitCode {
        match u8::try_from(self.code) {
            Ok(code) => code.into(),
            Err(_) => std::process::exit(self.code),
        }
    }
}
