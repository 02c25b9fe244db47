//! `import`, `runs` and `rm`.

use std::fs::File;
use std::io::Write;

use bstr::ByteSlice;
use v8prof::rusqlite::Connection;

use crate::common::{LogBuilder, stdout_of, v8prof};
use crate::{Folder, other_log, sample};

#[test]
fn gzip_zstd_and_stdin_are_the_same_log_as_the_plain_file() {
    let folder = Folder::imported();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(sample().text.as_bytes()).unwrap();
    folder.write("a.gz", gzip.finish().unwrap());
    folder.write("a.zst", zstd::encode_all(sample().text.as_bytes(), 1).unwrap());
    for name in ["a.log", "a.gz", "a.zst"] {
        folder.expect(&["import", name], 0, "nothing was added");
        stdout_of(v8prof(folder.path(), &["import", "-"]).stdin(File::open(folder.file(name)).unwrap()));
    }
    assert_eq!(folder.rows(&["runs"], &["id", "label", "ticks"]), "1 a.log 10");
}

#[test]
fn other_options_replace_the_run() {
    let folder = Folder::imported();
    assert!(folder.read("profile.db").contains_str("secretText"));
    folder.expect(&["import", "--label", "new", "--no-source", "a.log"], 0, "Replaced run 1");
    assert_eq!(folder.rows(&["runs"], &["id", "label", "ticks"]), "1 new 10");
    assert!(!folder.read("profile.db").contains_str("secretText"));
}

#[test]
fn a_folder_becomes_one_run_per_log_and_the_busiest_is_the_default() {
    let folder = Folder::new();
    folder.write("b.log", other_log("busy", 20));
    folder.write("c.log", other_log("idle", 0));
    folder.write("notes.txt", "no log");
    folder.stdout(&["import", "."]);
    assert_eq!(folder.rows(&["runs"], &["label", "ticks"]), "a.log 10; b.log 20; c.log 0");
    assert_eq!(folder.rows(&["report", "function_ticks"], &["name"]), "busy");
    folder.expect(&["report", "function_ticks"], 0, "Also there: run 1, 3");
}

#[test]
fn only_a_successful_import_creates_a_store() {
    let folder = Folder::new();
    folder.expect(&["import", "missing.log"], 1, "missing.log");
    for command in [&["report"][..], &["tree"], &["runs"], &["rm", "1"], &["sql", "SELECT 1"]] {
        folder.expect(command, 1, "there is no store");
    }
    folder.stdout(&["schema"]);
    assert_eq!(folder.names(), ["a.log"]);
}

#[test]
fn the_flag_names_the_store_ahead_of_the_environment() {
    let folder = Folder::new();
    stdout_of(v8prof(folder.path(), &["import", "a.log"]).env("V8PROF_DB", "env.db"));
    stdout_of(v8prof(folder.path(), &["import", "a.log", "--db", "flag.db"]).env("V8PROF_DB", "unused.db"));
    assert_eq!(folder.names(), ["a.log", "env.db", "flag.db"]);
}

#[test]
fn a_foreign_or_newer_database_is_refused_untouched() {
    let folder = Folder::imported();
    for (db, sql, message) in [
        ("foreign.db", "CREATE TABLE customers (name)", "not a profile store"),
        ("profile.db", "PRAGMA user_version = 999", "schema 999"),
    ] {
        Connection::open(folder.file(db)).unwrap().execute_batch(sql).unwrap();
        let before = folder.read(db);
        for command in [&["import", "a.log"][..], &["report"], &["rm", "1"]] {
            folder.expect(&[command, &["--db", db]].concat(), 1, message);
        }
        assert!(folder.read(db) == before, "{db}");
    }
}

#[cfg(unix)]
#[test]
fn a_store_and_its_output_are_no_more_readable_than_the_log() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    std::fs::set_permissions(folder.file("a.log"), PermissionsExt::from_mode(0o600)).unwrap();
    folder.stdout(&["import", "a.log"]);
    folder.stdout(&["sql", "SELECT text FROM sources", "-o", "out.csv"]);
    for name in ["profile.db", "out.csv"] {
        assert_eq!(folder.file(name).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
}

#[test]
fn rm_deletes_all_that_it_is_given_or_nothing_and_ids_are_not_reused() {
    let folder = Folder::imported();
    folder.write("b.log", other_log("b", 2));
    folder.stdout(&["import", "--label", "second", "b.log"]);
    folder.expect(&["rm", "1", "7"], 1, "7");
    folder.stdout(&["rm", "second"]);
    assert_eq!(folder.rows(&["runs"], &["id"]), "1");
    folder.stdout(&["import", "b.log"]);
    assert_eq!(folder.rows(&["runs"], &["id"]), "1; 3");
}

#[test]
fn a_number_that_is_one_runs_id_and_anothers_label_removes_neither() {
    let folder = Folder::new();
    folder.write("b.log", other_log("b", 2));
    folder.stdout(&["import", "--label", "2", "a.log"]);
    folder.stdout(&["import", "--label", "1", "b.log"]);
    folder.expect(&["rm", "1"], 2, "write id:1 or label:1");
    assert_eq!(folder.rows(&["report", "run_summary", "--run", "id:1"], &["name"]), "a.log");
    folder.stdout(&["rm", "label:1"]);
    assert_eq!(folder.rows(&["runs"], &["name"]), "a.log");
}

#[test]
fn no_source_keeps_a_data_url_out_of_the_store() {
    let (folder, url) = (Folder::new(), "data:text/javascript\\x2Clet secretText");
    let log = LogBuilder::new().line(&format!("script-source,1,{url},let secretText"));
    folder.write("a.log", log.function(&format!("f {url}:1:1"), 0x1000..0x1100, "~").tick(0x1010).text);
    folder.stdout(&["import", "--no-source", "a.log"]);
    assert_eq!(folder.rows(&["report", "function_ticks"], &["name", "self_ticks"]), "f 1");
    assert!(!folder.read("profile.db").contains_str("secretText"));
}
