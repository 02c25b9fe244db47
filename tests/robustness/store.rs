//! A store that is shared, extended by its user, or older than the program.

use std::io::Read;
use std::process::Stdio;

use bstr::ByteSlice;
use v8prof::rusqlite::Connection;
use v8prof::{RunId, Store, catalog};

use crate::common::{Ask, open, project_file, v8prof};
use crate::{SAMPLE_PROFILE, folder_with_store, large_log, profile, sample, succeed};

#[test]
fn imports_at_once_into_a_new_store_all_land() {
    for _ in 0..5 {
        let (folder, names) = (tempfile::tempdir().unwrap(), ["a", "b", "c", "d"]);
        for name in names {
            std::fs::write(folder.path().join(name), large_log(name, 500)).unwrap();
        }
        std::thread::scope(|scope| {
            for name in names {
                let folder = folder.path();
                scope.spawn(move || succeed(folder, &["import", name]));
            }
        });
        assert_eq!(open(folder.path()).csv("SELECT ticks FROM run_summary"), "ticks\n500\n500\n500\n500\n");
    }
}

#[test]
fn a_report_waits_for_a_writer() {
    let folder = folder_with_store();
    let writer = Connection::open(folder.path().join("profile.db")).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE; UPDATE runs SET label = 'renamed'").unwrap();
    let report = v8prof(folder.path(), &["report"]).stdout(Stdio::piped()).spawn().unwrap();
    // Only makes it likely that the report meets the lock; the outcome is the same either way.
    std::thread::sleep(std::time::Duration::from_millis(200));
    writer.execute_batch("COMMIT").unwrap();
    let output = report.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.contains_str("renamed"), "{output:?}");
}

#[test]
fn outdated_views_are_read_past_without_a_write_and_refreshed_without_harm_to_the_users_own() {
    let folder = folder_with_store();
    let (folder, db) = (folder.path(), folder.path().join("profile.db"));
    let changes =
        "CREATE TABLE mine (note); INSERT INTO mine VALUES ('kept'); CREATE INDEX my_index ON ticks (time_us);
                   CREATE VIEW my_view AS SELECT sum(self_ticks) AS n FROM function_ticks;
                   DROP VIEW function_ticks; CREATE VIEW function_ticks /* v8prof */ AS SELECT 0 AS self_ticks";
    Connection::open(&db).unwrap().execute_batch(changes).unwrap();
    let before = std::fs::read(&db).unwrap();
    assert_eq!(profile(&mut open(folder), 1), SAMPLE_PROFILE);
    succeed(folder, &["report", "--from", "2"]);
    assert!(std::fs::read(&db).unwrap() == before);

    std::fs::write(folder.join("b.log"), large_log("b", 5)).unwrap();
    succeed(folder, &["import", "b.log"]);
    succeed(folder, &["rm", "1"]);
    let sql = "SELECT note, n FROM mine, my_view, sqlite_master WHERE name = 'my_index'";
    assert_eq!(open(folder).csv(sql), "note,n\nkept,5\n");
}

#[test]
fn rm_leaves_no_row_and_no_source_that_is_not_shared() {
    let folder = tempfile::tempdir().unwrap();
    let db = folder.path().join("profile.db");
    let mut store = Store::open(&db).unwrap();
    let real = std::fs::read(project_file("tests/fixtures/node-22.log.gz")).unwrap();
    let with_more = sample().line("LoadIC,0x1010,{time},1,1,0,1,0x100,x,,").line("timer-event-start,t,{time}");
    let with_more = with_more.line("code-disable-optimization,parse,why").text.replace("node.56", "node.1");
    for log in [sample().text.as_bytes(), with_more.as_bytes(), &real] {
        store.import(log, &Default::default()).unwrap();
    }
    let holds = |text| std::fs::read(&db).unwrap().contains_str(text);
    assert!(holds("Burns time"));
    store.remove(&[RunId(2), RunId(3)]).unwrap();
    assert!(holds("secretText") && !holds("Burns time"));
    assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE);
    store.remove(&[RunId(1)]).unwrap();
    assert!(!holds("secretText"));
    for table in
        store.csv("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'").lines().skip(1)
    {
        assert_eq!(store.number(&format!("SELECT count(*) FROM {table}")), 0, "{table}");
    }
}

/// The fixture is `sample()`, imported by the first release. It is never made again.
#[test]
fn a_saved_store_of_schema_1_opens_and_takes_more_runs() {
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), Vec::new());
    let saved = std::fs::File::open(project_file("tests/fixtures/schema-1.db.gz")).unwrap();
    flate2::read::GzDecoder::new(saved).read_to_end(&mut bytes).unwrap();
    std::fs::write(folder.path().join("profile.db"), bytes).unwrap();
    for view in catalog::views() {
        succeed(folder.path(), &["report", view.name]);
    }
    std::fs::write(folder.path().join("b.log"), large_log("b", 5)).unwrap();
    succeed(folder.path(), &["import", "b.log"]);
    assert_eq!(profile(&mut open(folder.path()), 1), SAMPLE_PROFILE);
}
