//! Programs of known outcome, on every Node.

use std::collections::HashSet;
use std::fs;

use tempfile::tempdir;

use crate::common::{Ask, NODE_MAJORS, import, open, project_file, record_log, stdout_of, v8prof};
use crate::rows;

fn program(path: &str) -> String {
    project_file(path).to_str().unwrap().into()
}

#[test]
#[ignore = "needs Node"]
fn known_outcomes_show_on_every_node() {
    for major in NODE_MAJORS {
        println!("Node {major}");
        let (folder, caches) = (tempdir().unwrap(), if major >= 16 { "--log-ic" } else { "--trace-ic" });
        let arguments = ["--allow-natives-syntax", caches, &program("tests/optimizer/programs/known.js")];
        let mut store = import(fs::read(record_log(major, folder.path(), &arguments)).unwrap());
        let mut ask = |sql| rows(&mut store, sql);
        assert_eq!(
            ask("SELECT optimizations, eager_deopts, deopt_loop FROM function_opts WHERE name = 'fourTimes'"),
            ["4,3,1"]
        );
        assert_eq!(
            ask("SELECT attempt, deopt_reason FROM opt_attempts WHERE name = 'fourTimes' ORDER BY attempt"),
            ["1,wrong map", "2,wrong map", "3,wrong map", "4,"]
        );
        assert_eq!(
            ask(
                "SELECT depth, name, line FROM deopt_stacks WHERE script LIKE '%known.js' AND line BETWEEN 16 AND 24 ORDER BY depth"
            ),
            ["0,inner,17", "1,middle,20", "2,outer,23"]
        );
        assert_eq!(
            ask("SELECT line, bailout_reason IS NOT NULL FROM functions WHERE name = 'twin' ORDER BY line"),
            ["1,0", "32,1"]
        );
        assert_eq!(
            ask(
                "SELECT line, property, worst_state, maps FROM ic_sites WHERE name = 'load' AND script LIKE '%known.js'"
            ),
            ["40,value,megamorphic,12"]
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn the_summary_of_a_compile_equals_counts_from_the_raw_log() {
    for major in [16, 20, 26] {
        let folder = tempdir().unwrap();
        let log = fs::read(record_log(major, folder.path(), &[&program("tests/naming/programs/compile.js")])).unwrap();
        let text = String::from_utf8_lossy(&log);
        let records = |kind: &'static str| {
            text.lines().filter(move |line| line.starts_with(kind)).map(|line| line.split(',').collect::<Vec<_>>())
        };
        let optimized: Vec<_> = records("code-creation,")
            .filter(|fields| fields.len() == 9 && fields[8].contains(['*', '+']) && fields[6].contains(':'))
            .collect();
        let functions: HashSet<_> = optimized.iter().map(|fields| fields[6]).collect();
        let deopts = |kind: &str| {
            let is_failure = |reason: &str| !reason.contains("OSR") && !reason.contains("weak objects");
            records("code-deopt,").filter(|fields| fields[6] == kind && is_failure(fields[8])).count()
        };
        let [eager, soft, lazy, invalidated] =
            ["deopt-eager", "deopt-soft", "deopt-lazy", "dependency-change"].map(deopts);
        let expected = format!("{},{},{eager},{soft},{lazy},{invalidated}", functions.len(), optimized.len());
        println!("Node {major}: {expected}");

        let mut store = import(&log);
        let sql = "SELECT optimized_functions, optimizations, eager_deopts, soft_deopts, lazy_deopts, invalidations FROM opt_summary";
        assert_eq!(rows(&mut store, sql), [expected]);
        assert_eq!(store.number("SELECT count(*) FROM deopts"), records("code-deopt,").count() as i64);
    }
}

#[test]
#[ignore = "needs Node"]
fn each_turbo_file_of_a_deopt_loop_links_to_its_own_attempt() {
    for major in [20, 22, 26] {
        let folder = tempdir().unwrap();
        let arguments = ["--allow-natives-syntax", "--trace-turbo", &program("tests/optimizer/programs/loop.js")];
        record_log(major, folder.path(), &arguments);
        stdout_of(&mut v8prof(folder.path(), &["import", "--turbo", ".", "v8.log"]));

        // The program optimizes on its main thread, so the files' ids are in the order of attempts.
        let files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut ids: Vec<u32> =
            files.filter_map(|name| name.strip_prefix("turbo-run-")?.strip_suffix(".json")?.parse().ok()).collect();
        ids.sort_unstable();
        let expected: Vec<_> = ids.iter().map(|id| format!("turbo-run-{id}.json")).collect();
        let sql = "SELECT substr(turbo_file, instr(turbo_file, 'turbo-run')) FROM opt_attempts WHERE name = 'run' ORDER BY attempt";
        assert_eq!(ids.len(), 4, "Node {major}");
        assert_eq!(rows(&mut open(folder.path()), sql), expected, "Node {major}");
    }
}

#[test]
#[ignore = "needs Node"]
fn the_guides_fix_removes_the_megamorphic_loads() {
    for (version, state) in [("before", "megamorphic"), ("after", "monomorphic")] {
        let folder = tempdir().unwrap();
        let log = record_log(22, folder.path(), &["--log-ic", &program(&format!("examples/slow-app/{version}.js"))]);
        let sql = "SELECT DISTINCT worst_state FROM ic_sites WHERE name = 'revenue' AND property = 'cents'";
        assert_eq!(rows(&mut import(fs::read(log).unwrap()), sql), [state]);
    }
}
