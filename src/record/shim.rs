//! The `node` that a recorded command finds first on its `PATH`.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{PRELOAD_NAME, SETTINGS_NAME, Settings, flags};
use crate::error::{Error, Result};

pub(super) const FOLDER_NAME: &str = "v8prof-shim";
/// They only start the program that is wanted, and would often be the busier run.
const LAUNCHERS: [&str; 9] = ["npm", "npx", "npm-cli", "npx-cli", "npm-prefix", "yarn", "pnpm", "pnpx", "corepack"];

pub(super) fn install(executable: &Path, recording: &Path) -> io::Result<()> {
    let shim = recording.join(FOLDER_NAME).join("node").with_extension(env::consts::EXE_EXTENSION);
    std::fs::create_dir(recording.join(FOLDER_NAME))?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(executable, shim)?;
    #[cfg(not(unix))]
    std::fs::copy(executable, shim)?;
    Ok(())
}

/// If this process was started under the name `node`: the real Node's command, which it should become.
pub fn shim_command() -> Result<Option<Command>> {
    let mut arguments = env::args_os();
    if arguments.next().is_none_or(|name| Path::new(&name).file_stem() != Some("node".as_ref())) {
        return Ok(None);
    }
    let arguments: Vec<OsString> = arguments.collect();
    let path = env::var_os("PATH").unwrap_or_default();
    let (shims, others): (Vec<PathBuf>, _) = env::split_paths(&path).partition(|folder| folder.ends_with(FOLDER_NAME));
    let node = which::which_in("node", env::join_paths(others).ok(), ".");
    let node = node.map_err(|_| Error::file("run", "node")(io::Error::other("it is not on the PATH")))?;

    let script = arguments.first().and_then(|script| Path::new(script).file_stem()?.to_str());
    let is_launcher = script.is_some_and(|script| LAUNCHERS.contains(&script));
    let has_flags = arguments.iter().any(|argument| Path::new(argument).ends_with(PRELOAD_NAME));
    let recording = shims.first().and_then(|shim| shim.parent()).filter(|_| !is_launcher && !has_flags);
    let settings = recording.and_then(|folder| std::fs::read(folder.join(SETTINGS_NAME)).ok());
    let mut command = match recording.zip(settings.and_then(|json| serde_json::from_slice::<Settings>(&json).ok())) {
        Some((folder, settings)) => flags::node_command(&node, folder, &settings.options)?,
        None => Command::new(node),
    };
    command.args(arguments);
    Ok(Some(command))
}
