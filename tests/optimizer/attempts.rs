//! Each optimization apart, deopt loops, and Turbolizer's files.

use std::fs;

use serde_json::json;
use v8prof::{ImportOptions, Store};

use crate::common::{LogBuilder, stdout_of, v8prof};
use crate::{Optimizer, imported, report, rows};

#[test]
fn attempts_are_numbered_and_kept_apart_at_one_address() {
    let mut log = LogBuilder::new()
        .function("f /app/main.js:1:10", 0x1000..0x1080, "o+")
        .ticks(2, 0, &[0x1000])
        .deopt(0x1000, "deopt-eager", 2, "not a Smi")
        .function("f /app/main.js:1:10", 0x1000..0x1100, "*'")
        .ticks(3, 0, &[0x1000]);
    log.text = log.text.replace("12,4,254", "14,6,202");
    let sql = "SELECT attempt, tier, osr, size_bytes, ticks, CAST(created_ms AS INTEGER), CAST(deopt_ms AS INTEGER),
               deopt_reason FROM opt_attempts ORDER BY attempt";
    assert_eq!(rows(&mut log.import(), sql), ["1,maglev,1,128,2,0,2,not a Smi", "2,turbofan,0,256,3,2,,"]);
}

/// Optimizes a function anew before each deopt.
fn losing(log: LogBuilder, name: &str, deopts: &[(u32, &str)]) -> LogBuilder {
    deopts
        .iter()
        .fold(log, |log, (line, reason)| log.optimized(name, 0x1000).deopt(0x1000, "deopt-eager", *line, reason))
}

#[test]
fn a_loop_is_three_losses_at_one_site_for_one_reason() {
    let is_loop = |log: LogBuilder| rows(&mut log.import(), "SELECT deopt_loop FROM function_opts") == ["1"];
    let of = |deopts: &[(u32, &str)]| losing(LogBuilder::new(), "f", deopts);
    assert!(is_loop(of(&[(2, "wrong map"); 3])));
    assert!(!is_loop(of(&[(2, "wrong map"); 2])));
    assert!(!is_loop(of(&[(2, "wrong map"), (3, "wrong map"), (4, "wrong map")])));
    assert!(!is_loop(of(&[(2, "wrong map"), (2, "not a Smi"), (2, "wrong map")])));
    assert!(!is_loop(of(&[(2, "exit from OSR'd inner loop"); 3])));
    let repeats = (0..3).fold(of(&[(2, "wrong map")]), |log, _| log.deopt(0x1000, "deopt-eager", 2, "wrong map"));
    assert!(!is_loop(repeats));
}

#[test]
fn loops_rank_by_the_ticks_that_they_cost() {
    let log =
        LogBuilder::new().code("cheap", 0x100..0x200).code("costly", 0x200..0x300).tick(0x100).ticks(5, 0, &[0x200]);
    let folder = imported(&losing(losing(log, "cheap", &[(2, "wrong map"); 5]), "costly", &[(3, "wrong map"); 3]));
    assert_eq!(report(&folder, &["function_opts"], &["name", "lost_code"]), ["costly,3", "cheap,5"]);
    assert!(stdout_of(&mut v8prof(folder.path(), &["report"])).contains("costly lost 3 versions"));
}

fn turbo_file(name: &str, address: u64, size: u64) -> String {
    let listing = format!("address = 0x999\nInstructions (size = {size})\n{address:#x}     0  55   push rbp\n");
    json!({"function": {"functionName": name}, "phases": [{"name": "disassembly", "data": listing}]}).to_string()
}

#[test]
fn turbo_files_link_by_address_size_and_name() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("turbo-f-1.json", turbo_file("f", 0x2000, 256)),
        // The same address twice: ids decide, as numbers.
        ("turbo-f-9.json", turbo_file("f", 0x1000, 256)),
        ("turbo-f-10.json", turbo_file("f", 0x1000, 256)),
        ("turbo-f-2.json", turbo_file("f", 0x3000, 255)),
        ("turbo-g-3.json", turbo_file("g", 0x3000, 256)),
        ("turbo-f-4.json", turbo_file("f", 0x3000, 256)[..60].into()),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let log = [0x1000, 0x2000, 0x1000, 0x3000].into_iter().fold(LogBuilder::new(), |log, at| log.optimized("f", at));
    let (mut store, mut options) = (Store::open_in_memory().unwrap(), ImportOptions::default());
    options.turbo_folder = Some(folder.path().into());
    store.import(log.text.as_bytes(), &options).unwrap();

    let sql = "SELECT attempt, substr(turbo_file, instr(turbo_file, 'turbo-f')) FROM opt_attempts ORDER BY attempt";
    assert_eq!(rows(&mut store, sql), ["1,turbo-f-9.json", "2,turbo-f-1.json", "3,turbo-f-10.json", "4,"]);
    let note = rows(&mut store, "SELECT message FROM import_notes WHERE kind = 'turbo_file'").concat();
    for fault in ["f-2.json matches no", "g-3.json matches no", "f-4.json is truncated"] {
        assert!(note.contains(fault), "{note}");
    }
}
