//! The JavaScript rows of `code_ticks` against each Node's own tick processor.
//!
//! The two agree tick for tick once the processor is kept from its known errors:
//!
//! - It never looks an address inside a library up in logged code. The builtins lie in one on most
//!   versions, so a tick in a bytecode handler stays with the library rather than going to the
//!   interpreted function. It is therefore given the log without its libraries.
//! - Node 20 runs a copy of the builtins that is not logged, where the processor finds nothing.
//!   `--no-short-builtin-calls` does without the copy.
//! - It loses a function with a comma in its name.
//!   The workload has no such names; `a_comma_in_a_name…` shows the difference.
//!
//! One difference is by design: a tick in the GC state goes to `(garbage collector)` whatever its
//! pc, so those are taken from the processor's log too.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;

use crate::common::{import, node, record_log, stdout_of};
use crate::program;

/// Self ticks by tier marker and `script:line:col`.
type Rows = BTreeMap<(char, String), i64>;

fn theirs(major: u32, folder: &Path, log: &[u8]) -> Rows {
    std::fs::write(folder.join("theirs.log"), log).unwrap();
    let report = stdout_of(Command::new(node(major)).current_dir(folder).args(["--prof-process", "theirs.log"]));
    let section = report.split_once("[JavaScript]:\n").unwrap().1.split("\n\n").next().unwrap();
    let mut rows = Rows::new();
    for line in section.lines().skip(1) {
        let (figures, name) = line.split_once(": ").unwrap();
        let words: Vec<_> = figures.split_whitespace().collect();
        let place = name.rsplit(' ').next().unwrap();
        if ["JS", "LazyCompile", "Function", "Script", "Eval"].contains(words.last().unwrap())
            && !place.starts_with(':')
        {
            let marker = name.chars().next().filter(|marker| "^+*".contains(*marker)).unwrap_or('~');
            *rows.entry((marker, place.into())).or_default() += words[0].parse::<i64>().unwrap();
        }
    }
    rows
}

fn ours(log: &[u8]) -> Rows {
    let store = import(log);
    let sql = "SELECT CASE tier WHEN 'baseline' THEN '^' WHEN 'maglev' THEN '+' WHEN 'turbofan' THEN '*' ELSE '~' END,
                      script || ':' || line || ':' || col, sum(self_ticks)
               FROM code_ticks WHERE category = 'js' AND self_ticks > 0 AND script <> '(eval)' GROUP BY 1, 2";
    let mut query = store.connection().prepare(sql).unwrap();
    let rows = query.query_map([], |row| {
        let place: String = row.get(1)?;
        let key = (row.get::<_, String>(0)?.remove(0), place.rsplit(' ').next().unwrap().into());
        Ok((key, row.get(2)?))
    });
    rows.unwrap().map(Result::unwrap).collect()
}

fn without_libraries_and_gc(log: &[u8]) -> Vec<u8> {
    let is_gc = |line: &[u8]| line.starts_with(b"tick,") && line.trim_end().split_str(",").nth(5) == Some(b"1");
    let lines = log.lines_with_terminator().filter(|line| !line.starts_with(b"shared-library,") && !is_gc(line));
    lines.collect::<Vec<_>>().concat()
}

#[test]
#[ignore = "needs Node 14 to 26"]
fn javascript_rows_agree_exactly() {
    for major in (14..=26).step_by(2) {
        let (folder, program) = (tempfile::tempdir().unwrap(), program("parser.js"));
        let flags: &[&str] = if major == 20 { &["--no-short-builtin-calls"] } else { &[] };
        let log = std::fs::read(record_log(major, folder.path(), &[flags, &[&program]].concat())).unwrap();
        let (ours, theirs) = (ours(&log), theirs(major, folder.path(), &without_libraries_and_gc(&log)));
        let differing = ours.keys().chain(theirs.keys()).filter(|key| ours.get(key) != theirs.get(key));
        let differing: Vec<_> = differing.map(|key| (key, ours.get(key), theirs.get(key))).collect();
        assert!(!ours.is_empty() && differing.is_empty(), "Node {major}: {differing:?}");
        println!("Node {major}: {} rows and {} ticks agree", ours.len(), ours.values().sum::<i64>());
    }
}

/// Left to its errors, the processor never has more ticks in a row than we do.
#[test]
#[ignore = "needs Node 14, 20 and 26"]
fn on_the_untouched_log_it_only_loses_ticks_of_bytecode_handlers() {
    for major in [14, 20, 26] {
        let folder = tempfile::tempdir().unwrap();
        let log = std::fs::read(record_log(major, folder.path(), &[&program("parser.js")])).unwrap();
        let (store, ours, theirs) = (import(&log), ours(&log), theirs(major, folder.path(), &log));
        let lost = ours.values().sum::<i64>() - theirs.values().sum::<i64>();
        let sql =
            "SELECT count(*) FROM ticks JOIN stacks AS s ON s.id = stack_id JOIN functions AS f ON f.id = s.function_id
                   WHERE f.category = 'js' AND pc_function_id IS NOT NULL";
        let in_handlers = crate::common::Ask::number(&store, sql);
        assert!(theirs.iter().all(|(key, ticks)| ours.get(key) >= Some(ticks)), "Node {major}: {ours:?} {theirs:?}");
        assert!(lost <= in_handlers, "Node {major}: {lost} lost, {in_handlers} in handlers");
        println!("Node {major}: {lost} lost, {in_handlers} in handlers");
    }
}

#[test]
#[ignore = "needs Node 22"]
fn a_comma_in_a_name_loses_the_function_only_there() {
    let folder = tempfile::tempdir().unwrap();
    let log = std::fs::read(record_log(22, folder.path(), &[&program("awkward_names.js"), "3000"])).unwrap();
    let has_line = |rows: &Rows, line: u32| rows.keys().any(|key| key.1.contains(&format!("b.js:{line}:")));
    let (ours, theirs) = (ours(&log), theirs(22, folder.path(), &without_libraries_and_gc(&log)));
    assert!(has_line(&ours, 2) && !has_line(&theirs, 2) && has_line(&theirs, 4), "{ours:?} {theirs:?}");
}
