//! What `record` does in its own way on Windows.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::common::{LogBuilder, v8prof};

#[test]
fn an_exit_code_above_255_is_passed_on() {
    let folder = tempfile::tempdir().unwrap();
    let output = v8prof(folder.path(), &["record", "--", "cmd", "/c", "exit", "300"]).output().unwrap();
    assert_eq!(output.status.code(), Some(300), "{output:?}");
}

#[test]
fn a_log_that_is_still_open_is_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = v8prof(folder.path(), &["record", "--", "cmd", "/c", "echo started& pause"]);
    command.env("TMP", folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut recorder = command.spawn().unwrap();
    BufReader::new(recorder.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let recording = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let mut log = std::fs::File::create(recording.join("1-1.log")).unwrap();
    log.write_all(LogBuilder::new().code("main", 0x1000..0x1100).ticks(3, 0, &[0x1010]).text.as_bytes()).unwrap();

    let start = Instant::now();
    recorder.stdin.take().unwrap().write_all(b"\r\n").unwrap();
    recorder.wait().unwrap();
    assert!(start.elapsed() >= Duration::from_secs(2));
    assert!(folder.path().join("profile.db").exists());
}
