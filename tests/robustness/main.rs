//! Logs from killed processes, other machines and other people, and stores under stress.
#![cfg(all(feature = "cli", unix))]

#[path = "../common/mod.rs"]
mod common;
mod damaged;
mod equivalent;
mod foreign;
mod interrupted;
mod model;
mod refused;
mod store;

use std::io::Write;
use std::path::Path;
use std::process::Command;

use common::{Ask, LogBuilder, expect};
use v8prof::Store;

/// Ten ticks: 6 in `parse`, then a mark, 3 in `größe` and 1 in the collector.
fn sample() -> LogBuilder {
    LogBuilder::new()
        .line("script-source,1,/app/main.js,let secretText;")
        .code("main", 0x1000..0x1100)
        .line("code-source-info,0x1000,1,0,15,C0O0,,")
        .code("parse", 0x2000..0x2100)
        .ticks(6, 0, &[0x2010, 0x1010])
        .mark("late")
        .code("größe", 0x3000..0x3100)
        .ticks(3, 0, &[0x3010, 0x1010])
        .ticks(1, 1, &[0x9999])
}

const SAMPLE_PROFILE: &str = "name,self_ticks,total_ticks\n(garbage collector),1,1\ngröße,3,3\nmain,0,9\nparse,6,6\n";

fn profile(store: &mut Store, run: u32) -> String {
    store.csv(&format!("SELECT name, self_ticks, total_ticks FROM function_ticks WHERE run_id = {run} ORDER BY name"))
}

/// A log whose rows fill many pages.
fn large_log(name: &str, ticks: u64) -> String {
    let log = (1..=64).fold(LogBuilder::new(), |log, n| log.code(&format!("{name}{n}"), n << 12..(n << 12) + 256));
    let stack = |tick: u64| [tick % 64, tick / 64 % 64, tick / 4096 % 64].map(|n| ((n + 1) << 12) + 16);
    (0..ticks).fold(log, |log, tick| log.ticks(1, 0, &stack(tick))).text
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A folder with the sample as `a.log` and as run 1 of `profile.db`.
fn folder_with_store() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.log"), sample().text).unwrap();
    succeed(folder.path(), &["import", "a.log"]);
    folder
}

fn succeed(folder: &Path, arguments: &[&str]) -> String {
    common::stdout_of(&mut common::v8prof(folder, arguments))
}

/// A shell script in which `"$0"` is the command.
fn shell(folder: &Path, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(folder).env_remove("V8PROF_DB").args(["-c", script, env!("CARGO_BIN_EXE_v8prof")]);
    command
}
