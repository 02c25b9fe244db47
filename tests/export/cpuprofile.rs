//! `.cpuprofile` as input.

use std::process::Command;

use serde_json::{Value as Json, json};
use v8prof::Store;

use crate::common::{Ask, import, node, project_file, stdout_of};
use crate::{BAILOUT, Counts, Folder, counts, items, self_ticks, text};

fn small() -> Json {
    let frame = |name, url, line| json!({ "functionName": name, "url": url, "lineNumber": line, "columnNumber": line });
    json!({
        "nodes": [
            { "id": 1, "callFrame": frame("(root)", "", -1), "children": [2, 3, 4] },
            { "id": 2, "callFrame": frame("(idle)", "", -1) },
            { "id": 3, "callFrame": frame("(garbage collector)", "", -1) },
            { "id": 4, "callFrame": frame("work", "/app/a.js", 4), "deoptReason": BAILOUT,
              "positionTicks": [{ "line": 6, "ticks": 2 }, { "line": 8, "ticks": 1 }] },
        ],
        "startTime": 5000, "endTime": 13_000, "samples": [4, 4, 3, 4, 2, 2, 2, 2], "timeDeltas": vec![1000; 8],
    })
}

fn stored_self_ticks(store: &Store) -> Counts {
    let mut query = store.connection().prepare("SELECT name, self_ticks FROM function_ticks").unwrap();
    counts(query.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get(1)?))).unwrap().map(Result::unwrap))
}

#[test]
fn bailouts_lines_and_states_carry_over() {
    let mut store = import(small().to_string());
    assert_eq!(
        store.csv("SELECT name, line, col, reason FROM bailouts"),
        format!("name,line,col,reason\nwork,5,5,{BAILOUT}\n")
    );
    assert_eq!(store.csv("SELECT line, ticks FROM line_ticks ORDER BY 1"), "line,ticks\n6,2\n8,1\n");
    assert_eq!(
        store.csv("SELECT vm_state, ticks FROM vm_state_ticks ORDER BY 1"),
        "vm_state,ticks\ngc,1\nidle,4\njs,3\n"
    );
    assert_eq!(store.number("SELECT sum(own_ticks) FROM function_ticks WHERE name = '(idle)'"), 0);
}

#[test]
fn what_the_format_lacks_is_null() {
    let mut store = import(small().to_string());
    for sql in [
        "SELECT coalesce(v8_version, machine_code_bytes, bytecode_bytes) AS lacking FROM run_summary",
        "SELECT coalesce(optimizations, optimized_functions, eager_deopts, lazy_deopts) AS lacking FROM opt_summary",
        "SELECT coalesce(machine_code_bytes, optimizations, deopts) AS lacking FROM segments",
        "SELECT tier AS lacking FROM code_ticks",
    ] {
        assert_eq!(store.csv(&format!("SELECT * FROM ({sql}) WHERE lacking NOT NULL")), "lacking\n", "{sql}");
    }
}

#[test]
fn ours_survives_export_and_import() {
    let mut store = import(Folder::sample().run(&["export", "cpuprofile"]));
    assert_eq!(stored_self_ticks(&store), self_ticks());
    assert_eq!(store.csv("SELECT name, line, ticks FROM line_ticks WHERE line"), "name,line,ticks\nparse,2,50\n");

    let log = std::fs::read(project_file("tests/fixtures/node-26.log.gz")).unwrap();
    let again = import(Folder::imported(&log).run(&["export", "cpuprofile"]));
    assert_eq!(stored_self_ticks(&again), stored_self_ticks(&import(&log)));
}

#[test]
fn reports_exports_and_diff_work_on_it() {
    let folder = Folder::imported(small().to_string());
    folder.write("other", Folder::sample().run(&["export", "cpuprofile"]));
    assert!(folder.run(&["explain", "work"]).contains(BAILOUT));
    for format in ["html", "flamegraph", "csv", "xlsx", "parquet", "pprof", "speedscope", "cpuprofile"] {
        folder.run(&["export", format, "-o", format]);
    }
    folder.run(&["import", "other"]);
    assert!(folder.run(&["diff", "1", "2"]).contains("parse"));
}

#[test]
fn a_broken_one_is_refused() {
    let with = |pointer: &str, value: Json| {
        let mut profile = small();
        *profile.pointer_mut(pointer).unwrap() = value;
        profile.to_string()
    };
    for broken in [
        small().to_string()[..200].into(),
        r#"{"traceEvents":[]}"#.into(),
        with("/samples/0", json!(99)),
        with("/timeDeltas", json!([1])),
        with("/nodes/0/children", json!([2, 99])),
        with("/nodes/0/children", json!([1, 2, 3, 4])),
    ] {
        let said = Folder::holding(&broken).refused(1, &["import", "v8.log"]);
        assert!(said.contains("v8.log"), "{broken}: {said}");
    }
}

#[test]
fn odd_times_lose_no_sample() {
    for deltas in [[1000.0, -300.0, 0.0, 5.0, 5.0, 5.0, 5.0, 5.0], [-1000.0; 8], [0.0; 8], [1e300; 8]] {
        let mut profile = small();
        profile["timeDeltas"] = json!(deltas);
        let folder = Folder::imported(profile.to_string());
        assert_eq!(items(&folder.json(&["export", "cpuprofile"])["samples"]).len(), 8, "{deltas:?}");
        folder.run(&["export", "html"]);
    }
}

#[test]
#[ignore = "needs Node 20 and 26"]
fn every_sample_of_node_cpu_prof_is_imported() {
    for major in [20, 26] {
        let folder = Folder::holding("");
        let mut command = Command::new(node(major));
        command.current_dir(folder.path()).args(["--cpu-prof", "--cpu-prof-name=real"]);
        stdout_of(command.arg(project_file("examples/slow-app/after.js")));
        let file: Json = serde_json::from_slice(&folder.bytes("real")).unwrap();
        let theirs = counts(items(&file["samples"]).iter().map(|id| {
            let node = items(&file["nodes"]).iter().find(|node| node["id"] == *id).unwrap();
            let name = text(&node["callFrame"]["functionName"]);
            (if name.is_empty() { "(anonymous)" } else { name.trim_start_matches("RegExp: ") }, 1)
        }));
        assert_eq!(stored_self_ticks(&import(folder.bytes("real"))), theirs, "Node {major}");
        println!("Node {major}: {} samples", theirs.values().sum::<i64>());
    }
}
