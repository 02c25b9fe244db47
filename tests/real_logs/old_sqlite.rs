//! Other people's tools can read a store.

use std::process::Command;

use v8prof::catalog;

use crate::common::{Ask, open, record_log, stdout_of, tool, v8prof};

#[test]
#[ignore = "needs Node 22 and sqlite3 3.35"]
fn sqlite_3_35_reads_every_table_and_view() {
    let folder = tempfile::tempdir().unwrap();
    record_log(22, folder.path(), &["--log-ic", &crate::program("awkward_names.js")]);
    stdout_of(&mut v8prof(folder.path(), &["import", "v8.log"]));
    let sqlite3 = |sql: &str| {
        stdout_of(Command::new(tool("sqlite-3.35/bin/sqlite3")).current_dir(&folder).args(["-json", "profile.db", sql]))
    };
    assert!(sqlite3("SELECT sqlite_version()").contains("\"3.35."));
    assert!(sqlite3("PRAGMA integrity_check").contains("\"ok\""));
    let store = open(folder.path());
    for name in catalog::views().iter().chain(catalog::tables()).map(|relation| relation.name) {
        let json = sqlite3(&format!("SELECT * FROM {name}"));
        let rows: Vec<serde_json::Value> =
            if json.is_empty() { Vec::new() } else { serde_json::from_str(&json).unwrap() };
        assert_eq!(rows.len() as i64, store.number(&format!("SELECT count(*) FROM {name}")), "{name}");
    }
}
