//! Turns errors into messages and exit codes.

use std::io;
use std::process::ExitCode;

use v8prof::Error;

use super::screen;

pub const INTERRUPTED: u8 = 130;

pub fn usage(message: impl Into<String>) -> anyhow::Error {
    Error::Usage(message.into()).into()
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    let is_closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    let is_closed_output = matches!(error.downcast_ref(), Some(Error::Output(cause)) if is_closed_pipe(cause));
    if is_closed_output || error.chain().any(|cause| cause.downcast_ref().is_some_and(is_closed_pipe)) {
        return ExitCode::SUCCESS;
    }
    screen::error(format!("{error:#}"));
    match error.downcast_ref() {
        Some(Error::Usage(_)) => ExitCode::from(2),
        _ if super::interrupt::is_raised() => ExitCode::from(INTERRUPTED),
        _ => ExitCode::FAILURE,
    }
}
