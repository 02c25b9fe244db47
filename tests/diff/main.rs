//! Comparing runs.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

use common::{Ask, LogBuilder, open, stdout_of, v8prof};
use tempfile::TempDir;

/// A log in which each function, given as `NAME SCRIPT:LINE:COLUMN`, has so many ticks.
fn log(interval_us: u64, functions: &[(&str, usize)]) -> LogBuilder {
    functions.iter().zip(1..).fold(LogBuilder::with_interval(interval_us), |log, ((field, ticks), slot)| {
        log.function(field, slot << 12..(slot << 12) + 64, "~").ticks(*ticks, 0, &[slot << 12])
    })
}

fn store(runs: &[(&str, &str, LogBuilder)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (index, (label, file, log)) in runs.iter().enumerate() {
        // Equal logs would be one run.
        std::fs::write(folder.path().join(file), format!("{}new,MemoryChunk,{index:#x},1\n", log.text)).unwrap();
        stdout_of(&mut v8prof(folder.path(), &["import", "--label", label, file]));
    }
    folder
}

fn rows(folder: &TempDir) -> Vec<serde_json::Value> {
    serde_json::from_str(&stdout_of(&mut v8prof(folder.path(), &["diff", "base", "new", "--format", "json"]))).unwrap()
}

fn gate(folder: &TempDir, flags: &[&str]) -> (i32, String) {
    let output = v8prof(folder.path(), &["diff", "base", "new"]).args(flags).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn two_functions(hot: usize, other: usize) -> LogBuilder {
    log(1000, &[("hot /app/a.js:1:9", hot), ("other /app/a.js:9:9", other)])
}

#[test]
fn functions_are_followed_across_lines_folders_versions_and_hashes() {
    let base = [
        (" /old/src/a.js:1:1", 1),
        ("first /old/src/a.js:3:15", 2),
        (" /old/src/a.js:5:9", 3),
        (" /old/src/a.js:7:9", 4),
        ("run /old/src/a.js:20:6", 5),
        ("run /old/src/a.js:40:6", 6),
        ("run /old/src/x/index.js:2:6", 7),
        ("run /old/src/y/index.js:2:6", 8),
        ("get /old/node_modules/.pnpm/kit@1.0.0/node_modules/kit/get.js:4:13", 9),
        ("boot /old/dist/main.3f9a1c2b.js:1:50", 10),
        ("readFile fs.js:100:18", 0),
    ];
    let new = [
        (" /ci/7/src/a.js:1:1", 1),
        ("first /ci/7/src/a.js:33:15", 2),
        (" /ci/7/src/a.js:34:30", 0),
        (" /ci/7/src/a.js:35:9", 3),
        (" /ci/7/src/a.js:37:9", 4),
        ("run /ci/7/src/a.js:50:6", 5),
        ("run /ci/7/src/a.js:75:6", 6),
        ("run /ci/7/src/y/index.js:2:6", 8),
        ("run /ci/7/src/x/index.js:2:6", 7),
        ("get /ci/7/node_modules/.pnpm/kit@1.2.0/node_modules/kit/get.js:6:13", 9),
        ("boot /ci/7/dist/main.77e0d4aa.js:1:90", 10),
    ];
    let rows = rows(&store(&[("base", "a.log", log(1000, &base)), ("new", "b.log", log(1000, &new))]));
    assert_eq!(rows.len(), 10);
    for row in rows {
        assert_eq!((&row["presence"], &row["change_ms"]), (&"both".into(), &0.0.into()), "{row}");
    }
}

#[test]
fn runs_with_different_intervals_compare_in_time() {
    let folder = store(&[
        ("base", "a.log", log(1000, &[("f /a.js:1:9", 200)])),
        ("new", "b.log", log(250, &[("f /a.js:1:9", 800)])),
    ]);
    assert_eq!((&rows(&folder)[0]["base_own_ms"], &rows(&folder)[0]["new_own_ms"]), (&200.0.into(), &200.0.into()));
    assert_eq!(
        open(folder.path())
            .csv("SELECT name, base_own_ms, change_ms FROM function_diff WHERE base_run_id = 1 AND run_id = 2"),
        "name,base_own_ms,change_ms\nf,200.0,0.0\n"
    );
}

#[test]
fn a_slowdown_fails_the_gate_and_is_named_but_the_same_change_amid_noise_does_not() {
    let sides = |base: [usize; 3], new: [usize; 3]| {
        let runs = base.map(|hot| ("base", hot)).into_iter().chain(new.map(|hot| ("new", hot)));
        store(&runs.map(|(label, hot)| (label, "v8.log", two_functions(hot, 1600))).collect::<Vec<_>>())
    };
    let steady = sides([390, 400, 410], [590, 600, 610]);
    let (code, text) = gate(&steady, &["--fail-over", "10"]);
    assert_eq!(code, 3);
    assert!(text.contains("Regression: hot (/app/a.js:1:9) went from 400 ms to 600 ms (+50.0%)"), "{text}");
    // 50% was seen, but the noise allows for less than 48%.
    assert_eq!(gate(&steady, &["--fail-over", "48"]).0, 0);
    assert_eq!(gate(&steady, &["--fail-over", "60"]).0, 0);
    assert_eq!(gate(&sides([100, 400, 700], [250, 600, 950]), &["--fail-over", "10"]).0, 0);
}

#[test]
fn the_isolates_of_one_process_add_up() {
    let folder = store(&[
        ("base", "isolate-0x1-77-v8.log", two_functions(100, 0)),
        ("base", "isolate-0x2-77-v8.log", two_functions(200, 0)),
        ("new", "isolate-0x1-78-v8.log", two_functions(300, 0)),
    ]);
    assert_eq!(rows(&folder)[0]["base_own_ms"], 300.0);
    assert!(gate(&folder, &[]).1.contains("understates the noise"));
}

#[test]
fn executions_that_got_the_same_pid_are_repeats() {
    let loaded_at =
        |start: u64| two_functions(100, 0).line(&format!("shared-library,[vdso],{start:#x},{:#x},0", start + 16));
    let file = "isolate-0x1-7-v8.log";
    let folder = store(&[
        ("base", file, loaded_at(1 << 40)),
        ("base", file, loaded_at(1 << 41)),
        ("new", file, loaded_at(1 << 42)),
    ]);
    assert_eq!(rows(&folder)[0]["base_own_ms"], 100.0);
}

#[test]
fn too_few_ticks_neither_pass_the_gate_nor_count_as_noise() {
    let folder = store(&[("base", "a.log", two_functions(45, 5)), ("new", "b.log", two_functions(4995, 5))]);
    let (code, text) = gate(&folder, &[]);
    assert!(code == 0 && text.contains("(+9900.0%), not judged.") && text.contains("Too few ticks"), "{text}");
    for format in ["table", "json"] {
        let (code, text) = gate(&folder, &["--fail-over", "10", "--format", format]);
        assert!(code == 1 && text.contains("--fail-over cannot be judged"), "{text}");
    }
}

#[test]
fn a_deopt_loop_fails_only_if_every_new_run_and_no_base_run_has_it() {
    let losing = |times: u64| {
        (0..times).fold(two_functions(100, 100), |log, attempt| {
            let address = 0x10_0000 + attempt * 0x100;
            log.function("hot /app/a.js:1:9", address..address + 64, "*")
                .line(&format!("code-deopt,{{time}},64,{address:#x},-1,5,deopt-eager,</app/a.js:2:5>,wrong map"))
        })
    };
    for (base, new, code) in [([1, 2], [3, 4], 3), ([1, 3], [3, 4], 0), ([1, 2], [2, 4], 0), ([0, 0], [3, 3], 1)] {
        let runs = base.map(|times| ("base", times)).into_iter().chain(new.map(|times| ("new", times)));
        let folder = store(&runs.map(|(label, times)| (label, "v8.log", losing(times))).collect::<Vec<_>>());
        let (found, text) = gate(&folder, &["--fail-on-deopt-loop"]);
        assert_eq!((found, text.contains("hot (/app/a.js:1:9) is in a new deopt loop")), (code, code == 3), "{text}");
    }
}

#[test]
fn markdown_keeps_names_as_text() {
    let runs = ["base", "new"].map(|label| (label, "v8.log", log(1000, &[("<b>a|b</b> /a.js:1:9", 200)])));
    assert!(gate(&store(&runs), &["--format", "markdown"]).1.contains(r"| &lt;b&gt;a\|b&lt;/b&gt; | 200.0 | 200.0 |"));
}

#[test]
#[ignore = "needs Node"]
fn a_moved_checkout_with_shifted_lines_has_no_new_or_vanished_functions() {
    let folder = tempfile::tempdir().unwrap();
    let parser = std::fs::read_to_string(common::tool("node_modules/acorn/dist/acorn.js")).unwrap();
    let driver = "const text = require('fs').readFileSync(__filename, 'utf8');
                  for (let i = 0; i < 60; i++) exports.parse(text, { ecmaVersion: 2020 });";
    for (label, major, added) in [("base", 20, 0), ("new", 26, 30)] {
        let checkout = folder.path().join(label);
        std::fs::create_dir(&checkout).unwrap();
        std::fs::write(checkout.join("parser.js"), format!("{}{parser}\n{driver}", "// added\n".repeat(added)))
            .unwrap();
        let node = common::node(major);
        stdout_of(v8prof(folder.path(), &["record", "--label", label, "--"]).arg(node).arg(checkout.join("parser.js")));
    }
    let rows = rows(&folder);
    let ours: Vec<_> =
        rows.iter().filter(|row| row["script"].as_str().is_some_and(|script| script.ends_with("parser.js"))).collect();
    assert!(ours.len() > 50);
    assert_eq!(ours.iter().find(|row| row["presence"] != "both"), None);
}

#[test]
fn a_run_compared_without_the_other_isolates_of_its_recording_says_so() {
    let folder = store(&[
        ("base", "isolate-0x1-7-v8.log", two_functions(200, 1)),
        ("base", "isolate-0x2-7-v8.log", two_functions(900, 1)),
        ("new", "isolate-0x1-8-v8.log", two_functions(200, 2)),
    ]);
    let diff = |base, new| stdout_of(&mut v8prof(folder.path(), &["diff", base, new]));
    assert!(diff("1", "3").contains("Left out: run 2,"));
    assert!(!diff("base", "new").contains("Left out") && !diff("1", "2").contains("Left out"));
}

#[test]
fn the_report_of_pairs_sets_each_run_against_the_one_before() {
    let runs = [100, 200, 450].map(|ticks| ("run", "v8.log", log(1000, &[("f /a.js:1:9", ticks)])));
    let folder = store(&runs);
    let report = |run| {
        let json =
            stdout_of(&mut v8prof(folder.path(), &["report", "function_diff", "--format", "json", "--run", run]));
        let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
        rows.iter()
            .map(|row| format!("{} {} {}", row["base_run_id"], row["run_id"], row["change_ms"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(report("2"), ["1 2 100.0"]);
    assert_eq!(report("all"), ["1 2 100.0", "2 3 250.0"]);
    assert_eq!(report("1"), [""; 0]);
}
