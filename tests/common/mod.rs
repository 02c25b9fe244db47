//! What the test programs share.
#![allow(dead_code, reason = "each test program uses a part")]

mod log_builder;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

#[allow(unused_imports, reason = "each test program uses a part")]
pub use log_builder::LogBuilder;
use v8prof::output::{self, Format, OutputOptions};
use v8prof::{ImportOptions, Store};

pub fn import(log: impl AsRef<[u8]>) -> Store {
    let mut store = Store::open_in_memory().unwrap();
    store.import(log.as_ref(), &ImportOptions::default()).unwrap();
    store
}

pub fn open(folder: &Path) -> Store {
    Store::open_read_only(folder.join("profile.db")).unwrap()
}

/// Asserts go through SQL, as a user's questions would.
pub trait Ask {
    /// With a header and LF line ends.
    fn csv(&mut self, sql: &str) -> String;
    fn number(&self, sql: &str) -> i64;
}

impl Ask for Store {
    fn csv(&mut self, sql: &str) -> String {
        let (mut bytes, mut options) = (Vec::new(), OutputOptions::from(Format::Csv));
        options.raw = true;
        self.query(sql, &[], &mut *output::writer(&mut bytes, &options)).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    fn number(&self, sql: &str) -> i64 {
        self.connection().query_row(sql, [], |row| row.get(0)).unwrap_or_else(|error| panic!("{sql}: {error}"))
    }
}

/// The command, run in `folder`, whose `profile.db` is then the store.
#[cfg(feature = "cli")]
pub fn v8prof(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_v8prof"));
    command.current_dir(folder).args(arguments).env_remove("V8PROF_DB").env("COLUMNS", "120");
    command
}

/// The stdout of a command that must succeed.
pub fn stdout_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8_lossy(&stdout).into()
}

/// Expects this exit code, and this text on stderr.
#[track_caller]
pub fn expect(command: &mut Command, code: i32, message: &str) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && stderr.contains(message), "{command:?}: {output:?}");
}

/// A file of this repository.
pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Something that `.ci/run` installs, such as `node-20/bin/node` or `node_modules/typescript`.
pub fn tool(path: &str) -> PathBuf {
    let folder = std::env::var_os("V8PROF_TOOLS")
        .expect("this test needs the tools that .ci/run installs and names in V8PROF_TOOLS");
    let path = Path::new(&folder).join(path);
    assert!(path.exists(), "{} is missing; .ci/run installs it", path.display());
    path
}

pub const NODE_MAJORS: [u32; 10] = [8, 10, 12, 14, 16, 18, 20, 22, 24, 26];

pub fn node(major: u32) -> PathBuf {
    tool(&format!("node-{major}/bin/node"))
}

/// Runs a program under `node --prof` with sources and deopts on, and returns its log, `folder/v8.log`.
/// `arguments` are further flags, the script and its arguments.
pub fn record_log(major: u32, folder: &Path, arguments: &[&str]) -> PathBuf {
    let mut command = Command::new(node(major));
    command.current_dir(folder).env("NODE_PATH", tool("node_modules"));
    command.args(["--prof", "--no-logfile-per-isolate", "--logfile=v8.log"]);
    command.arg(if major >= 16 { "--log-deopt" } else { "--log-source-code" });
    command.args(arguments);
    // Up to 12, Node sometimes dies of its own profiling signal while it exits.
    let output = (0..10).map(|_| command.output().unwrap()).find(|output| output.status.code().is_some());
    assert!(output.as_ref().is_some_and(|output| output.status.success()), "Node {major}: {output:?}");
    folder.join("v8.log")
}
