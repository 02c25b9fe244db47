//! Input that must give the same result as the clean file.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use v8prof::{ImportOptions, Store};

use crate::common::{Ask, LogBuilder, import, open, stdout_of, v8prof};
use crate::{SAMPLE_PROFILE, gzip, profile, sample, shell, succeed};

#[test]
fn however_the_file_was_saved() {
    let text = sample().text;
    let (crlf, (first, second)) = (text.replace('\n', "\r\n"), text.as_bytes().split_at(100));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{crlf}").encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let zstd = |bytes| zstd::encode_all(bytes, 1).unwrap();
    let digest = import(&text).csv("SELECT digest FROM runs");
    let mut strict = ImportOptions::default();
    strict.strict = true;
    for (variant, bytes) in [
        ("CRLF", crlf.clone().into_bytes()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("gzipped UTF-16", gzip(&utf16(u16::to_le_bytes))),
        ("blank lines", format!("\n{}", text.replace('\n', "\n\n \n")).into()),
        ("lines of output", format!("Starting\n{}", text.replace('\n', "\ntick\n{\"a\": 1, \"b\": 2}\n")).into()),
        ("output without line ends", format!("Starting... {}", text.replace("\ntick", "\n.tick")).into()),
        ("JSON output first", format!("{{\"level\":30,\"ph\":7}}\n{text}").into()),
        ("gzip members", [gzip(first), gzip(second)].concat()),
        ("zstd frames", [zstd(first), zstd(second)].concat()),
    ] {
        let mut store = Store::open_in_memory().unwrap();
        store.import(&bytes[..], &strict).unwrap_or_else(|error| panic!("{variant}: {error}"));
        assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE, "{variant}");
        assert_eq!(store.csv("SELECT digest FROM runs"), digest, "{variant}");
    }
}

#[test]
fn overflows_and_moves_of_unknown_code_are_only_noted() {
    let text = sample().line("code-move,0x7000,0x8000").text.replace(",0x0,0,", ",0x0,0,overflow,");
    let mut store = import(text);
    assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE);
    assert_eq!(store.csv("SELECT kind, count FROM import_notes"), "kind,count\noverflow,9\nunknown_move,1\n");
}

#[test]
fn a_32_bit_time_goes_on_after_it_wraps() {
    let times: Vec<i64> = (1..=12).map(|step| step * 1_000_000_000).collect();
    let log = times.iter().fold(LogBuilder::new(), |log, time| log.line(&format!("tick,0x1,{},0,0x0,0", *time as i32)));
    let csv = import(log.text).csv("SELECT time_us FROM ticks ORDER BY id");
    assert_eq!(csv.lines().skip(1).map(|time| time.parse().unwrap()).collect::<Vec<i64>>(), times);
}

#[test]
fn from_a_fifo_an_odd_path_or_an_unexpanded_wildcard() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, odd) = (folder.path(), OsStr::from_bytes(b"my \xff log"));
    std::fs::write(folder.join("isolate-1.log"), gzip(sample().text.as_bytes())).unwrap();
    stdout_of(&mut shell(folder, r#"mkfifo pipe && { cat isolate-1.log >pipe & "$0" import pipe; }"#));
    succeed(folder, &["import", "isolate-*.log"]);
    // Some file systems take only UTF-8.
    if cfg!(target_os = "linux") {
        std::fs::write(folder.join(odd), sample().text).unwrap();
        stdout_of(v8prof(folder, &["import"]).arg(odd));
    }
    assert_eq!(profile(&mut open(folder), 1), SAMPLE_PROFILE);
    assert_eq!(open(folder).number("SELECT count(*) FROM runs"), 1);
}

#[test]
fn with_relative_script_names() {
    assert_eq!(profile(&mut import(sample().text.replace("/app/main.js", "main.js")), 1), SAMPLE_PROFILE);
}

#[test]
#[ignore = "slow without optimization"]
fn with_a_100_mb_bundle_on_one_line() {
    let mut store = import(sample().text.replace("let secretText;", &"let a = 1;".repeat(10_000_000)));
    assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE);
    assert_eq!(store.number("SELECT length(text) FROM sources"), 100_000_000);
}
