//! `process` in place of `node --prof-process`.

use std::process::Command;

use crate::common::{node, project_file, record_log, stdout_of};
use crate::{Counts, Folder, TICKS, counts, index, items, sample_log, text};

fn process(flags: &[&str]) -> String {
    let folder = Folder::holding(sample_log().text);
    let report = folder.run(&[&["process"], flags, &["v8.log"]].concat());
    assert!(!folder.path().join("profile.db").exists());
    report
}

/// Ticks by name in a flat section.
fn section(report: &str, title: &str) -> Counts {
    let rows = report.split_once(&format!(" [{title}]:\n")).unwrap().1.split("\n\n").next().unwrap();
    counts(rows.lines().skip(1).map(|row| (&row[25..], row[..7].trim().parse().unwrap())))
}

fn headings(report: &str) -> Vec<&str> {
    report.lines().filter(|line| line.starts_with(" [") || line.starts_with("   ticks")).collect()
}

#[test]
fn the_sections_add_up() {
    let report = process(&[]);
    assert!(report.starts_with("Statistical profiling result from v8.log, (100 ticks, 10 unaccounted, 0 excluded)."));
    assert!(report.contains("\n     50   50.0%   50.0%  JS: ~parse /app/main.js:1:10\n"), "{report}");
    assert_eq!(section(&report, "JavaScript").values().sum::<i64>(), 90);
    assert_eq!(section(&report, "Summary"), counts([("JavaScript", 90), ("GC", 10), ("Unaccounted", 10)]));
}

#[test]
fn the_flags_do_what_theirs_do() {
    for (flag, excluded) in [("-j", 10), ("-g", 90), ("-c", 100), ("-o", 100), ("-e", 100), ("-p", 100), ("-b", 100)] {
        assert!(process(&[flag]).contains(&format!(" {excluded} excluded")), "{flag}");
    }
    assert!(process(&["--range=10,40"]).contains("(31 ticks"));
    assert!(process(&["--range=90.5,auto"]).contains("(10 ticks"));
    assert!(process(&["--ignore-unknown"]).contains("     50   55.6%"));
    assert_eq!(headings(&process(&["--only-summary"]))[0], " [Summary]:");
    let grandparent = "     12  100.0%      JS: ~main";
    assert!(process(&[]).contains(grandparent) && !process(&["--call-graph-size=1"]).contains(grandparent));
}

#[test]
fn their_other_flags_are_refused_with_what_to_do_instead() {
    let folder = Folder::holding(sample_log().text);
    let cases: [(&[&str], &str, &str); 6] = [
        (&["--mac"], "--mac", "leave it out"),
        (&["--nm=/bin/nm"], "--nm", "leave it out"),
        (&["--target", "root"], "--target", "--symbols DIR"),
        (&["--source-map=app.js.map"], "--source-map", "v8prof import"),
        (&["--timed-range"], "--timed-range", "--segment"),
        (&["--separate-ic=false"], "--separate-ic", "no equivalent"),
    ];
    for (arguments, flag, advice) in cases {
        let said = folder.refused(2, &[&["process"], arguments, &["v8.log"]].concat());
        assert!(said.contains(flag) && said.contains(advice), "{said}");
    }
}

#[test]
fn preprocessed_ticks_point_at_their_code() {
    let file: serde_json::Value = serde_json::from_str(&process(&["--preprocess"])).unwrap();
    let ticks = items(&file["ticks"]);
    let name = |code| text(&file["code"][index(code)]["name"]);
    let names: Vec<_> = items(&ticks[70]["s"]).iter().step_by(2).map(name).collect();
    assert_eq!(names, ["ArrayJoin", "render /app/view.js:7:3", "main /app/start.js:1:1"]);
    assert_eq!((ticks.len() as i64, index(&ticks[70]["tm"]), index(&ticks[99]["vm"])), (TICKS, 71_000, 1));
}

#[test]
#[ignore = "needs Node 20, 22 and 26"]
fn where_every_name_is_in_the_log_the_text_is_theirs() {
    let folder = Folder::holding(sample_log().text);
    let flag_sets: [&[&str]; 7] = [
        &[],
        &["-j"],
        &["-g"],
        &["--range=10,40"],
        &["--ignore-unknown"],
        &["--call-graph-size=1"],
        &["--only-summary"],
    ];
    for (major, flags) in [20, 22, 26].into_iter().flat_map(|major| flag_sets.map(|flags| (major, flags))) {
        let mut command = Command::new(node(major));
        let theirs = stdout_of(command.current_dir(folder.path()).arg("--prof-process").args(flags).arg("v8.log"));
        // It warns of the log's V8 version first.
        let theirs = &theirs[theirs.find("Statistical").unwrap()..];
        assert_eq!(folder.run(&[&["process"], flags].concat()), theirs, "Node {major} {flags:?}");
    }
}

#[test]
#[ignore = "needs Node 20, 22 and 26"]
fn on_real_logs_it_names_what_theirs_leaves_to_libraries() {
    for major in [20, 22, 26] {
        let folder = Folder::holding("");
        record_log(major, folder.path(), &[project_file("examples/slow-app/after.js").to_str().unwrap()]);
        let theirs = stdout_of(Command::new(node(major)).current_dir(folder.path()).args(["--prof-process", "v8.log"]));
        let ours = folder.run(&["process"]);
        assert_eq!(headings(&ours), headings(&theirs));
        assert_eq!(ours.split(" ticks").next(), theirs.split(" ticks").next());
        let [our_sums, their_sums] = [&ours, &theirs].map(|report| section(report, "Summary"));
        assert_eq!(our_sums.get("GC"), their_sums.get("GC"));
        assert!(our_sums.get("Shared libraries") <= their_sums.get("Shared libraries"));
        let optimized = |report| {
            counts(
                section(report, "JavaScript")
                    .into_iter()
                    .filter(|row| row.0.contains(": *") && row.0.contains("after.js")),
            )
        };
        assert!(!optimized(&theirs).is_empty());
        assert_eq!(optimized(&ours), optimized(&theirs), "Node {major}");
    }
}
