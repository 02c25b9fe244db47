//! However a write ends, the store holds only whole runs and the next command works.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::common::{Ask, open, stdout_of, v8prof};
use crate::{SAMPLE_PROFILE, expect, folder_with_store, large_log, profile, shell, succeed};

const TICKS: i64 = 20_000;

fn assert_only_whole_runs(folder: &Path) {
    succeed(folder, &["runs"]);
    let mut store = open(folder);
    assert_eq!(store.csv("PRAGMA integrity_check"), "integrity_check\nok\n");
    assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE);
    let large_runs = store.number("SELECT count(*) - 1 FROM runs");
    assert_eq!(store.number("SELECT count(*) FROM ticks JOIN stacks AS s ON s.id = stack_id"), 10 + large_runs * TICKS);
    assert_eq!(store.number("SELECT sum(self_ticks) FROM function_ticks"), 10 + large_runs * TICKS);
    assert_eq!(store.number("SELECT count(*) FROM code_objects"), 3 + large_runs * 64);
}

/// Signals an import, a replacement and an `rm` in turn, at moments spread over the time each takes.
fn interrupt(rounds: u32, signal: &str) {
    let folder = folder_with_store();
    let (folder, db) = (folder.path(), folder.path().join("profile.db"));
    std::fs::write(folder.join("b.log"), large_log("b", TICKS as u64)).unwrap();
    let cases = [&["import", "b.log"][..], &["import", "--label", "again", "b.log"], &["rm", "2"]].map(|arguments| {
        let (before, start) = (std::fs::read(&db).unwrap(), Instant::now());
        succeed(folder, arguments);
        (arguments, before, start.elapsed())
    });
    let mut mid_write = 0;
    for (round, (arguments, before, duration)) in (0..rounds).zip(cases.iter().cycle()) {
        let folder = tempfile::tempdir_in(folder).unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("profile.db"), before).unwrap();
        std::fs::hard_link(folder.join("../b.log"), folder.join("b.log")).unwrap();
        let mut child = v8prof(folder, arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration.mul_f64((f64::from(round + 1) * 0.618_034).fract()));
        stdout_of(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]));
        child.wait().unwrap();
        mid_write += u32::from(folder.join("profile.db-journal").exists());
        assert_only_whole_runs(folder);
        succeed(folder, &["rm", "1"]);
    }
    println!("{mid_write} of {rounds} left a journal");
}

#[test]
fn a_few_kills() {
    interrupt(6, "KILL");
}

#[test]
fn ctrl_c() {
    interrupt(6, "INT");
}

#[test]
#[ignore = "slow"]
fn two_hundred_kills() {
    interrupt(200, "KILL");
}

/// A limit on file size stands in for the full disk. Unless its signal is ignored, it also kills
/// the import just while the store is half written.
#[test]
fn a_full_disk() {
    for trap in ["trap '' XFSZ", "ulimit -c 0"] {
        let folder = folder_with_store();
        let folder = folder.path();
        std::fs::write(folder.join("b.log"), large_log("b", TICKS as u64)).unwrap();
        let blocks = folder.join("profile.db").metadata().unwrap().len() / 512 + 64;
        let output = shell(folder, &format!(r#"{trap}; ulimit -f {blocks}; exec "$0" import b.log"#)).output().unwrap();
        assert!(!output.status.success(), "{output:?}");
        assert_only_whole_runs(folder);
        assert_eq!(open(folder).number("SELECT count(*) FROM runs"), 1);
        succeed(folder, &["import", "b.log"]);
    }
}

#[test]
fn a_full_disk_leaves_no_new_store() {
    let folder = folder_with_store();
    expect(&mut shell(folder.path(), r#"trap '' XFSZ; ulimit -f 64; "$0" import a.log --db new.db"#), 1, "new.db");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_bad_log_does_not_disturb_an_import_into_the_same_new_store() {
    let folder = folder_with_store();
    std::fs::write(folder.path().join("bad.log"), "no log\n").unwrap();
    for round in 0..10 {
        let both = format!(r#""$0" import bad.log --db {round}.db & "$0" import a.log --db {round}.db && wait"#);
        stdout_of(&mut shell(folder.path(), &both));
        assert!(succeed(folder.path(), &["runs", "--db", &format!("{round}.db")]).contains("a.log"));
    }
}
