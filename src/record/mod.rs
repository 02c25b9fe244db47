//! Runs a program under the profiler.
//!
//! Node refuses `--prof` in `NODE_OPTIONS`, so a command that starts Node itself, such as `npm test`,
//! finds a shim first on its `PATH`. The shim is the recorder's own executable under the name `node`.

mod flags;
mod shim;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::error::{Error, Result};
pub use shim::shim_command;

const PRELOAD_NAME: &str = "v8prof-preload.js";
const SETTINGS_NAME: &str = "settings.json";

/// What to record beyond ticks, sources and deopts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordOptions {
    /// Log inline caches too.
    pub ics: bool,
    /// Write Turbolizer files too.
    pub turbo: Option<TurboTrace>,
    /// The sampling interval in microseconds.
    pub interval_us: Option<u32>,
    /// An executable that runs [`shim_command`] when it is started under the name `node`.
    /// Without one, only a command that is itself Node or Deno is profiled.
    #[serde(skip)]
    pub shim: Option<PathBuf>,
}

/// Which Turbolizer files to write, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TurboTrace {
    /// A function's name, in the syntax of V8's `--trace-turbo-filter`; `*` for all.
    pub filter: String,
    /// An existing folder. Make it absolute, as each process resolves it for itself.
    pub folder: PathBuf,
}

/// What the shim and the preload need to know.
#[derive(Serialize, Deserialize)]
struct Settings {
    recorder: u32,
    options: RecordOptions,
}

/// A temporary folder for the logs of one execution. It is removed when dropped.
#[derive(Debug)]
pub struct Recording {
    folder: TempDir,
    options: RecordOptions,
}

/// A log that a recording wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordedLog {
    /// Where it is.
    pub path: PathBuf,
    /// The process that wrote it, which may still be running.
    pub pid: Option<u32>,
}

impl Recording {
    /// Prepares the folder.
    pub fn new(options: &RecordOptions) -> Result<Self> {
        let prepare = || {
            let mut builder = tempfile::Builder::new();
            // Logs hold source text.
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix("v8prof-").tempdir_in(std::path::absolute(std::env::temp_dir())?)?;
            let settings = Settings { recorder: std::process::id(), options: options.clone() };
            fs::write(folder.path().join(SETTINGS_NAME), serde_json::to_vec(&settings)?)?;
            fs::write(folder.path().join(PRELOAD_NAME), include_str!("preload.js"))?;
            // Keeps a package.json further up from making the preload an ES module.
            fs::write(folder.path().join("package.json"), r#"{"type":"commonjs"}"#)?;
            if let Some(executable) = &options.shim {
                shim::install(executable, folder.path())?;
            }
            Ok(folder)
        };
        Ok(Self {
            folder: prepare().map_err(Error::file("create a folder in", std::env::temp_dir()))?,
            options: options.clone(),
        })
    }

    /// The command to run, with the profiler arranged for it and for every Node that it starts.
    pub fn command(&self, program: &OsStr, arguments: &[OsString]) -> Result<Command> {
        let folder = self.folder.path();
        let path = std::env::var_os("PATH").unwrap_or_default();
        // Looked up here because Windows would not find `npm.cmd` by the name `npm`.
        let found = which::which(program).unwrap_or_else(|_| program.into());
        let mut command = if let Some(node) = node_in_shebang(&found) {
            let mut command = flags::node_command(&node, folder, &self.options)?;
            command.arg(found);
            command
        } else if is_node(&found) {
            flags::node_command(&found, folder, &self.options)?
        } else {
            Command::new(found)
        };
        let path =
            std::env::join_paths([folder.join(shim::FOLDER_NAME)].into_iter().chain(std::env::split_paths(&path)));
        let path = path.map_err(|cause| Error::file("put on the PATH", folder)(std::io::Error::other(cause)))?;
        command.args(arguments).env("PATH", path).env("DENO_V8_FLAGS", flags::for_deno(folder, &self.options));
        Ok(command)
    }

    /// The logs so far, in the order that their isolates started.
    pub fn logs(&self) -> Result<Vec<RecordedLog>> {
        let entries = self.folder.path().read_dir().map_err(Error::file("read", self.folder.path()))?.flatten();
        let mut logs = Vec::new();
        // On Windows, the size in a folder's listing lags while the file is open.
        for entry in entries.filter(|entry| entry.path().metadata().is_ok_and(|metadata| metadata.len() > 0)) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let Some(stem) = name.strip_suffix(".log") else { continue };
            let mut numbers = stem.rsplit('-').map(|part| part.parse::<f64>().ok());
            let (started, pid) = (numbers.next().flatten(), numbers.next().flatten());
            logs.push((
                started.map(|time| time as u64),
                RecordedLog { path: entry.path(), pid: pid.map(|pid| pid as u32) },
            ));
        }
        logs.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
        Ok(logs.into_iter().map(|log| log.1).collect())
    }

    /// Where the logs are written.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Leaves the folder in place, and says where it is.
    pub fn keep(self) -> PathBuf {
        self.folder.keep()
    }
}

fn is_node(program: &Path) -> bool {
    let name = program.file_stem().and_then(OsStr::to_str).unwrap_or_default();
    matches!(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'), "node" | "nodejs")
}

/// The interpreter of a script that starts like `#!/usr/bin/node`, which bypasses the `PATH`.
fn node_in_shebang(script: &Path) -> Option<PathBuf> {
    let mut head = Vec::new();
    fs::File::open(script).ok()?.take(256).read_to_end(&mut head).ok()?;
    let line = str::from_utf8(head.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?).ok()?;
    Some(PathBuf::from(line.trim())).filter(|interpreter| !line.trim().contains(' ') && is_node(interpreter))
}
