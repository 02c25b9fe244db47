//! Every record becomes a row.

use std::io::Read;
use std::process::Command;

use bstr::ByteSlice;
use v8prof::Store;

use crate::common::{Ask, NODE_MAJORS, import, project_file, record_log, stdout_of, tool};
use crate::program;

fn import_and_count(name: &str, text: &[u8]) -> Store {
    // A last line without its end is no record.
    let records = |kind: &'static str| {
        text.lines_with_terminator().filter(move |line| line.starts_with_str(kind) && line.ends_with(b"\n"))
    };
    let (ticks, marks) =
        (records("tick,").count(), records("code-creation,").filter(|line| line.contains_str(" mark:")).count());
    let store = import(text);
    for (sql, expected) in [
        ("count(*) FROM runs", 1),
        ("count(*) FROM ticks", ticks),
        ("total(self_ticks) FROM function_ticks", ticks),
        ("total(self_ticks) FROM code_ticks", ticks),
        ("total(ticks) FROM vm_state_ticks", ticks),
        ("count(*) FROM code_objects", records("code-creation,").count() - marks),
        ("count(*) FROM marks", marks),
        ("count(*) FROM deopts", records("code-deopt,").count()),
        ("count(*) FROM function_ticks WHERE total_pct > 100 OR self_ticks > total_ticks", 0),
        ("count(*) FROM import_notes WHERE kind IN ('malformed_record', 'unknown_marker', 'unknown_state')", 0),
    ] {
        assert_eq!(store.number(&format!("SELECT CAST((SELECT {sql}) AS INTEGER)")), expected as i64, "{name}: {sql}");
    }
    store
}

fn assert_awkward_names(name: &str, mut store: Store) {
    let sql = r"SELECT name FROM functions AS f JOIN scripts AS s ON s.id = script_id
                WHERE path = 'C:\Program Files\my app\a,b.js' AND line > 1 ORDER BY line";
    assert_eq!(store.csv(sql), "name\n\"GET /a,b\"\ngröße日本\n=1+1\n", "{name}");
    assert_eq!(store.number("SELECT count(*) FROM import_notes WHERE kind = 'unknown_record'"), 0, "{name}");
}

#[test]
#[ignore = "needs Node 8 to 26"]
fn on_every_node() {
    for major in NODE_MAJORS {
        let (folder, name) = (tempfile::tempdir().unwrap(), format!("Node {major}"));
        let log = std::fs::read(record_log(major, folder.path(), &[&program("awkward_names.js")])).unwrap();
        assert_awkward_names(&name, import_and_count(&name, &log));
    }
}

#[test]
#[ignore = "needs Deno"]
fn on_deno() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(program("awkward_names.js"), folder.path().join("main.cjs")).unwrap();
    let mut deno = Command::new(tool("deno/bin/deno"));
    deno.current_dir(&folder).env("DENO_DIR", folder.path()).env("DENO_NO_UPDATE_CHECK", "1");
    stdout_of(deno.args(["run", "-A", "--v8-flags=--prof,--no-logfile-per-isolate,--logfile=v8.log", "main.cjs"]));
    let log = std::fs::read(folder.path().join("v8.log")).unwrap();
    assert_awkward_names("Deno", import_and_count("Deno", &log));
}

fn public_log(name: &str) -> Vec<u8> {
    let (path, mut text) = (project_file("../shared/logs").join(name), Vec::new());
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_end(&mut text).unwrap();
    text
}

#[test]
#[ignore = "needs the public logs in ../shared/logs"]
fn on_public_logs_back_to_2011() {
    let files = project_file("../shared/logs").read_dir().unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(|name| name.ends_with(".log.gz")).collect();
    assert!(names.len() >= 10);
    for name in names {
        import_and_count(&name, &public_log(&name));
    }
}

#[test]
#[ignore = "needs the public logs in ../shared/logs"]
fn the_log_of_v8s_own_test_gives_the_ticks_of_each_address_range() {
    let store = import(public_log("v8-tickprocessor-test.log.gz"));
    for (name, ticks) in [("%libm%", 4), ("%ffffe000-fffff000%", 1), ("%shell%", 4), ("LoadIC%", 2), ("(unknown)", 2)] {
        assert_eq!(
            store.number(&format!("SELECT sum(self_ticks) FROM code_ticks WHERE name LIKE '{name}'")),
            ticks,
            "{name}"
        );
    }
}
