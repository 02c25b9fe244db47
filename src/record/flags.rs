//! The profiling flags that each Node accepts. An unknown flag would stop it.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{PRELOAD_NAME, RecordOptions};
use crate::error::{Error, Result};

/// Deno's V8 takes the flags of a current Node.
const CURRENT_MAJOR: u32 = 24;

fn v8_flags(major: u32, folder: &Path, options: &RecordOptions) -> Vec<OsString> {
    let with_path = |flag: &str, path: &Path| [flag.as_ref(), path.as_os_str()].join("=".as_ref());
    let mut flags: Vec<OsString> = vec![
        "--prof".into(),
        // The time keeps a worker from overwriting the log of an earlier one at the same address.
        with_path("--logfile", &folder.join("%p-%t.log")),
        if major >= 15 { "--log-deopt" } else { "--log-source-code" }.into(),
        // Otherwise deopts are also printed on the program's stdout.
        "--redirect-code-traces".into(),
        with_path("--redirect-code-traces-to", &folder.join("traces.txt")),
    ];
    if options.ics {
        flags.push(if major >= 16 { "--log-ic" } else { "--trace-ic" }.into());
    }
    if let Some(interval) = options.interval_us {
        flags.push(format!("--prof-sampling-interval={interval}").into());
    }
    if let Some(turbo) = options.turbo.as_ref().filter(|_| major >= 10) {
        flags.extend([
            // The preload turns the tracing itself on.
            "--no-concurrent-recompilation".into(),
            format!("--trace-turbo-filter={}", turbo.filter).into(),
            with_path("--trace-turbo-path", &turbo.folder),
            with_path("--trace-turbo-cfg-file", &folder.join("turbo.cfg")),
        ]);
    }
    flags
}

/// `node` with our flags, to which the program's own arguments are still to be added.
pub(super) fn node_command(node: &Path, folder: &Path, options: &RecordOptions) -> Result<Command> {
    let answer = Command::new(node).arg("--version").env_remove("NODE_OPTIONS").stdin(Stdio::null()).output();
    let answer = answer.map_err(Error::file("run", node))?;
    let version = String::from_utf8_lossy(&answer.stdout);
    let major = version.strip_prefix('v').and_then(|version| version.split('.').next()?.parse().ok());
    let mut command = Command::new(node);
    // Something else of that name runs as it is, and writes no log.
    if let Some(major) = major {
        command.args(v8_flags(major, folder, options)).arg("--require").arg(folder.join(PRELOAD_NAME));
    }
    Ok(command)
}

/// The value of `DENO_V8_FLAGS`, with the user's own flags last.
pub(super) fn for_deno(folder: &Path, options: &RecordOptions) -> OsString {
    let mut flags = v8_flags(CURRENT_MAJOR, folder, options);
    if options.turbo.is_some() {
        flags.push("--trace-turbo".into());
    }
    flags.extend(std::env::var_os("DENO_V8_FLAGS").filter(|given| !given.is_empty()));
    flags.join(",".as_ref())
}
