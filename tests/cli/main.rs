//! The command, as a user or a script sees it.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod import;
mod output;
mod reports;
mod sql;

use std::path::{Path, PathBuf};

use common::LogBuilder;

/// `parse` has 6 ticks under `main`; after the mark, `=1+1` has 3 and the collector 1.
fn sample() -> LogBuilder {
    LogBuilder::new()
        .line("script-source,1,/app/main.js,let secretText;")
        .code("main", 0x1000..0x1100)
        .line("code-source-info,0x1000,1,0,15,C0O0,,")
        .code("parse", 0x2000..0x2100)
        .code("=1+1", 0x3000..0x3100)
        .ticks(6, 0, &[0x2010, 0x1010])
        .mark("late")
        .ticks(3, 0, &[0x3010, 0x1010])
        .ticks(1, 1, &[0x9999])
}

fn other_log(name: &str, ticks: usize) -> String {
    LogBuilder::new().code(name, 0x1000..0x1100).ticks(ticks, 0, &[0x1010]).text
}

/// A working folder that holds the sample as `a.log`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("a.log", sample().text);
        folder
    }

    fn imported() -> Self {
        let folder = Self::new();
        folder.stdout(&["import", "a.log"]);
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.file(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.file(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = self.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn stdout(&self, arguments: &[&str]) -> String {
        common::stdout_of(&mut common::v8prof(self.path(), arguments))
    }

    #[track_caller]
    fn expect(&self, arguments: &[&str], code: i32, message: &str) {
        common::expect(&mut common::v8prof(self.path(), arguments), code, message);
    }

    /// These fields of each row, as `a b; a b`.
    fn rows(&self, arguments: &[&str], fields: &[&str]) -> String {
        let json = self.stdout(&[arguments, &["--format", "json"]].concat());
        let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
        let cell = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let row = |row: &serde_json::Value| fields.iter().map(|field| cell(&row[field])).collect::<Vec<_>>().join(" ");
        rows.iter().map(row).collect::<Vec<_>>().join("; ")
    }
}
