//! `sql`.

use crate::Folder;
use crate::common::{stdout_of, v8prof};

#[test]
fn nothing_can_be_written_here_or_elsewhere() {
    let folder = Folder::imported();
    let before = folder.read("profile.db");
    for sql in [
        "DELETE FROM ticks",
        "DELETE FROM ticks RETURNING id",
        "DROP VIEW function_ticks",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA user_version = 5",
        "PRAGMA journal_mode = WAL",
        "BEGIN EXCLUSIVE",
    ] {
        folder.expect(&["sql", sql], 1, "only reading");
    }
    folder.expect(&["sql", "SELECT 1; DELETE FROM ticks"], 1, "");
    assert!(folder.read("profile.db") == before);
    assert_eq!(folder.names(), ["a.log", "profile.db"]);
}

#[test]
fn parameters_are_bound_not_pasted() {
    let folder = Folder::imported();
    for (value, expected) in [("-5", "integer"), ("1.5", "real"), ("007", "text"), ("' OR 1 --", "text")] {
        let rows = folder.rows(&["sql", "SELECT :v AS v, typeof(:v) AS t", "-p", "v", value], &["v", "t"]);
        assert_eq!(rows, format!("{value} {expected}"));
    }
    folder.expect(&["sql", "SELECT :wanted"], 1, "-p wanted");
    folder.expect(&["sql", "SELECT 1", "-p", "spare", "1"], 1, ":spare");
}

#[test]
fn a_syntax_error_is_pointed_at() {
    let folder = Folder::imported();
    folder.expect(&["sql", "SELECT 'é'\nFROM FROM runs"], 1, "FROM FROM runs\n     ^\n");
    folder.expect(&["sql", "SELECT 'é'\nFROM FROM runs"], 1, "line 2, column 6");
}

#[test]
fn a_query_comes_from_a_file_and_several_from_stdin() {
    let folder = Folder::imported();
    folder.write("one.sql", "\u{feff}-- All of them.\nSELECT count(*) AS n FROM ticks;\n");
    assert_eq!(folder.rows(&["sql", "-f", "one.sql"], &["n"]), "10");
    folder.write("two.sql", "SELECT ';' AS a;\nSELECT 2 AS b");
    let script = std::fs::File::open(folder.file("two.sql")).unwrap();
    assert_eq!(stdout_of(v8prof(folder.path(), &["sql", "--format", "tsv"]).stdin(script)), "a\n;\nb\n2\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_an_endless_query() {
    use std::io::Read;
    use std::process::{Command, Stdio};
    let folder = Folder::imported();
    let mut command = v8prof(folder.path(), &["sql", crate::output::COUNTING, "--format", "csv"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // Output shows that the query is running.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    stdout_of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
}
