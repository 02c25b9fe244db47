//! Signals to `record`. A shell script stands in for Node, and leaves a prepared log.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use tempfile::TempDir;

use crate::common::{Ask, LogBuilder, open, stdout_of, v8prof};
use crate::record::file_names;

const STOP_SIGNALS: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

fn folder_with_log() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let log = LogBuilder::new().code("main", 0x1000..0x1100).ticks(3, 0, &[0x1010]);
    std::fs::write(folder.path().join("v8.log"), log.text).unwrap();
    folder
}

/// Records three repeats of a script that leaves a log in the name of the process `writer`, and prints its own id.
fn start_recorder(folder: &Path, writer: &str, then: &str) -> (Child, Pid) {
    // The tests may themselves run with signals ignored; a handler here gives the recorder the default.
    for signal in STOP_SIGNALS {
        signal_hook::flag::register_conditional_default(signal.as_raw(), Arc::new(AtomicBool::new(true))).unwrap();
    }
    let script = format!(r#"cp v8.log "${{PATH%%:*}}/../{writer}-1.log"; echo ran >>starts; echo $$; {then}"#);
    let mut command = v8prof(folder, &["record", "--repeat", "3", "--", "sh", "-c", &script]);
    command.env("TMPDIR", folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut recorder = command.spawn().unwrap();
    let mut line = String::new();
    BufReader::new(recorder.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (recorder, Pid::from_raw(line.trim().parse().unwrap()).unwrap())
}

/// Waits until the recorder has seen the script end, and has gone on to its own work.
fn wait_for_end(script: Pid) {
    while test_kill_process(script).is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::thread::sleep(Duration::from_millis(400));
}

#[track_caller]
fn assert_ran_once(folder: &Path) {
    assert_eq!(std::fs::read_to_string(folder.join("starts")).unwrap(), "ran\n");
}

#[track_caller]
fn assert_stops_and_names_the_logs(folder: &Path, recorder: Child, signal: Signal) {
    kill_process(Pid::from_child(&recorder), signal).unwrap();
    let output = recorder.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130), "{signal:?}: {output:?}");
    let stderr = String::from_utf8(output.stderr).unwrap();
    let (_, kept) = stderr.split_once("interrupted, so the logs are kept in ").expect(&stderr);
    assert!(file_names(Path::new(kept.trim())).iter().any(|name| name.ends_with(".log")));
    assert_ran_once(folder);
}

#[test]
fn a_signal_during_the_wait_for_stragglers_is_not_lost() {
    for signal in STOP_SIGNALS {
        let folder = folder_with_log();
        let (recorder, script) = start_recorder(folder.path(), &std::process::id().to_string(), "");
        wait_for_end(script);
        assert_stops_and_names_the_logs(folder.path(), recorder, signal);
        assert!(!folder.path().join("profile.db").exists());
    }
}

#[test]
fn a_signal_during_an_import_that_waits_for_a_lock_is_not_lost() {
    let folder = folder_with_log();
    stdout_of(&mut v8prof(folder.path(), &["import", "v8.log"]));
    let (recorder, script) = start_recorder(folder.path(), "$$", "until [ -e locked ]; do sleep 0.05; done");
    let holder = v8prof::Store::open(folder.path().join("profile.db")).unwrap();
    holder.connection().execute_batch("BEGIN EXCLUSIVE").unwrap();
    std::fs::write(folder.path().join("locked"), "").unwrap();
    wait_for_end(script);
    assert_stops_and_names_the_logs(folder.path(), recorder, Signal::TERM);
}

#[test]
fn a_signal_while_the_program_runs_ends_the_series_but_not_the_import() {
    for signal in [Signal::HUP, Signal::INT, Signal::TERM] {
        let folder = folder_with_log();
        let (recorder, _) = start_recorder(folder.path(), "$$", "exec sleep 30");
        // A shell may put a signal off while it starts a command.
        std::thread::sleep(Duration::from_millis(100));
        kill_process(Pid::from_child(&recorder), signal).unwrap();
        assert_eq!(recorder.wait_with_output().unwrap().status.code(), Some(128 + signal.as_raw()));
        assert_eq!(open(folder.path()).number("SELECT count(*) FROM ticks"), 3);
        assert_ran_once(folder.path());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_that_the_recorder_was_told_to_ignore_stays_ignored_in_the_program() {
    for signal in ["HUP", "INT", "QUIT", "TERM", "USR1"] {
        let folder = folder_with_log();
        let program = format!(r#"kill -{signal} $$ $PPID; cp v8.log "${{PATH%%:*}}/../$$-1.log"; echo survived"#);
        let script = format!(r#"trap '' {signal}; exec "$0" record --db profile.db --repeat 2 -- sh -c "$1""#);
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(folder.path()).args(["-c", &script, env!("CARGO_BIN_EXE_v8prof"), &program]);
        assert_eq!(stdout_of(&mut shell), "survived\nsurvived\n", "{signal}");
    }
}
