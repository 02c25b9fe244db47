//! Other people's programs read our files.

use std::process::Command;

use serde_json::json;

use crate::common::{project_file, stdout_of, tool};
use crate::{Counts, Folder, TICKS, counts, items, sample_log, self_ticks, text};

#[test]
#[ignore = "needs openpyxl"]
fn openpyxl_reads_typed_cells_and_no_formula() {
    let folder = Folder::sample();
    folder.run(&["export", "xlsx", "-o", "all.xlsx"]);
    let book = folder.reader("workbook.py", &["all.xlsx"]);
    for (name, sheet) in book.as_object().unwrap() {
        assert!(sheet["frozen"] == "A2" && sheet["formulas"] == 0 && sheet["filter"].is_string(), "{name}: {sheet}");
    }
    let (header, rows) = items(&book["function_ticks"]["rows"]).split_first().unwrap();
    let [name, ticks] = ["name", "self_ticks"].map(|name| items(header).iter().position(|cell| cell == name).unwrap());
    assert_eq!(counts(rows.iter().map(|row| (text(&row[name]), row[ticks].as_i64().unwrap()))), self_ticks());
    assert_eq!(rows[0][name], "parse");

    let sql = "SELECT 1 AS a, 0.5 AS b, NULL AS c, '007' AS d, 9007199254740993 AS e, '{=1}' AS f";
    folder.run(&["sql", sql, "--format", "xlsx", "-o", "one.xlsx"]);
    let book = folder.reader("workbook.py", &["one.xlsx"]);
    assert_eq!(book["rows"]["rows"][1], json!([1, 0.5, null, "007", "9007199254740993", "{=1}"]));
}

#[test]
#[ignore = "needs DuckDB"]
fn the_documented_fleet_query_adds_up_two_stores() {
    let first = Folder::sample();
    let second = Folder::imported(sample_log().ticks(100, 0, &[0x3010, 0x1010]).text);
    let fleet = first.path().join("fleet");
    // Both are run 1 of their stores, and exporting again must not count twice.
    for host in [&first, &second, &second] {
        host.run(&["export", "parquet", "-o", fleet.to_str().unwrap()]);
    }
    let manual = std::fs::read_to_string(project_file("docs/exports.md")).unwrap();
    let script: String = manual.split("```sql").skip(1).map(|block| block.split_once("```").unwrap().0).collect();
    let count = |name: &str| format!("SELECT count(*), count(DISTINCT run_key) FROM 'fleet/{name}/*/*.parquet'");
    let mut scripts = vec![script, count("ticks")];
    scripts.extend(fleet.read_dir().unwrap().map(|entry| count(entry.unwrap().file_name().to_str().unwrap())));
    let answers = first.reader("query.py", &scripts.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(answers[0][0], json!(["render", "/app/view.js", 7, 2, 32.0 + 132.0]));
    assert_eq!(answers[0][1], json!(["parse", "/app/main.js", 1, 2, 100.0]));
    assert_eq!(answers[1], json!([[2 * TICKS + 100, 2]]));
}

#[test]
#[ignore = "needs Go"]
fn go_tool_pprof_reads_ticks_labels_and_lines() {
    let folder = Folder::sample();
    folder.run(&["export", "pprof", "-o", "cpu.pb.gz"]);
    let top = |flags: &[&str]| {
        let mut go = Command::new(tool("go/bin/go"));
        go.current_dir(folder.path()).env_remove("GOROOT").args(["tool", "pprof", "-top", "-sample_index=samples"]);
        let report = stdout_of(go.args(flags).arg("cpu.pb.gz"));
        counts(report.split_once("cum%\n").unwrap().1.lines().map(|line| {
            let words: Vec<_> = line.split_whitespace().collect();
            (words[5..].join(" "), words[0].parse().unwrap())
        }))
    };
    assert_eq!(top(&[]), self_ticks());
    assert_eq!(top(&["-tagfocus=vm_state=gc"]), counts([("(garbage collector)", 10)]));
    assert_eq!(top(&["-tagfocus=segment=load", "-lines"]), counts([("parse /app/main.js:2", 50)]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and speedscope"]
fn speedscope_reads_all_three_formats() {
    let folder = Folder::sample();
    let ticks_in = |file: &str, arguments: &[&str]| {
        folder.write(file, folder.run(arguments));
        let self_us: Counts = serde_json::from_value(folder.reader("speedscope.js", &[file])).unwrap();
        counts(self_us.into_iter().map(|(name, us)| (name, us / 1000)))
    };
    assert_eq!(ticks_in("a.speedscope.json", &["export", "speedscope"]), self_ticks());
    // It ignores `endTime`, so the last sample of any cpuprofile gets no time.
    let but_last = counts(self_ticks().into_iter().chain([("(garbage collector)".into(), -1)]));
    assert_eq!(ticks_in("a.cpuprofile", &["export", "cpuprofile"]), but_last);
    let ticks = ticks_in("a.v8log.json", &["process", "--preprocess", "v8.log"]);
    // It draws nothing for the GC ticks, whose address is unknown.
    assert_eq!((ticks.values().sum::<i64>(), ticks["parse"], ticks["render"]), (TICKS - 10, 50, 20), "{ticks:?}");
}
