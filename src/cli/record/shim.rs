//! What the executable does when it is started under the name `node`.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// Ends the shim's life as the real Node.
pub fn become_command(mut node: Command) -> Result<ExitCode> {
    replace_process(&mut node).with_context(|| format!("cannot run {}", node.get_program().display()))
}

#[cfg(unix)]
fn replace_process(node: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(node))
}

/// Without `exec`, the shim stays until Node has ended, through Ctrl-C too.
#[cfg(not(unix))]
fn replace_process(node: &mut Command) -> std::io::Result<ExitCode> {
    let ending = crate::cli::signals::Supervisor::install()?.run(node)?;
    Ok(ending.map_or(crate::cli::exit::INTERRUPTED.into(), |ending| ending.pass_on()))
}
