//! The optimizer's story: attempts, deopts, bailouts and inline caches.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod attempts;
mod bailouts;
mod explain;
mod frames;
mod inline_caches;
mod public_logs;
mod real_nodes;
mod summary;

use common::{Ask, LogBuilder, stdout_of, v8prof};
use tempfile::TempDir;
use v8prof::Store;

/// The rows of a query as CSV, without the header.
fn rows(store: &mut Store, sql: &str) -> Vec<String> {
    store.csv(sql).lines().skip(1).map(String::from).collect()
}

/// A folder whose store holds this log.
fn imported(log: &LogBuilder) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("v8.log"), &log.text).unwrap();
    stdout_of(&mut v8prof(folder.path(), &["import", "v8.log"]));
    folder
}

/// Some columns of `report`, one string a row.
fn report(folder: &TempDir, arguments: &[&str], columns: &[&str]) -> Vec<String> {
    let json = stdout_of(v8prof(folder.path(), &["report", "--format", "json"]).args(arguments));
    let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    let cell = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    rows.iter().map(|row| columns.iter().map(|column| cell(&row[column])).collect::<Vec<_>>().join(",")).collect()
}

trait Optimizer {
    /// 256 bytes of TurboFan code for a function of /app/main.js.
    fn optimized(self, name: &str, address: u64) -> Self;
    /// At column 5 of a line of /app/main.js.
    fn deopt(self, address: u64, kind: &str, line: u32, reason: &str) -> Self;
}

impl Optimizer for LogBuilder {
    fn optimized(self, name: &str, address: u64) -> Self {
        self.function(&format!("{name} /app/main.js:1:10"), address..address + 256, "*")
    }

    fn deopt(self, address: u64, kind: &str, line: u32, reason: &str) -> Self {
        self.line(&format!("code-deopt,{{time}},320,{address:#x},-1,20,{kind},</app/main.js:{line}:5>,{reason}"))
    }
}
