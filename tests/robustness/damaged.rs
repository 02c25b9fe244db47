//! What is sound is imported, with a warning.

use bstr::ByteSlice;

use crate::common::{Ask, LogBuilder, import, open, v8prof};
use crate::{SAMPLE_PROFILE, expect, gzip, large_log, profile, sample, succeed};

#[test]
fn damage_is_a_warning_and_a_note_and_with_strict_a_failure() {
    let text = sample().text;
    let packed = gzip(text.as_bytes());
    let tail: String = text.split_inclusive('\n').filter(|line| line.starts_with("tick")).collect();
    let holed = format!("{text}tick,0x20{}10,99,0,0x0,0\n", "\0".repeat(300_000));
    for (kind, message, ticks, bytes) in [
        ("truncated", "truncated", 10, format!("{text}tick,0x2010,20000,0,0x0,0,0x10").into_bytes()),
        ("truncated", "truncated", 10, packed[..packed.len() - 4].into()),
        ("no_code", "no code records", 10, tail.into()),
        ("mixed_isolates", "--no-logfile-per-isolate", 10, holed.into()),
        ("concatenated", "--no-logfile-per-isolate", 15, format!("{text}{}", large_log("b", 5)).into()),
        ("newer_v8", "newer V8", 10, text.replace("v8-version,12", "v8-version,99").into()),
        ("malformed_record", "broken records", 10, format!("{text}tick,0x2010,20000,0,0x0,0,0x1g\n").into()),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("a.log"), bytes).unwrap();
        expect(&mut v8prof(folder, &["import", "--strict", "a.log"]), 1, message);
        assert!(!folder.join("profile.db").exists(), "{kind}");
        expect(&mut v8prof(folder, &["import", "a.log"]), 0, message);
        assert_eq!(open(folder).number(&format!("SELECT count(*) FROM import_notes WHERE kind = '{kind}'")), 1);
        assert_eq!(open(folder).number("SELECT count(*) FROM ticks"), ticks, "{kind}");
    }
}

fn whole_ticks(log: &[u8]) -> i64 {
    log.lines_with_terminator().filter(|line| line.starts_with(b"tick,") && line.ends_with(b"\n")).count() as i64
}

#[test]
fn a_log_that_grows_byte_by_byte_stays_one_run_of_whole_ticks() {
    let text = sample().text.into_bytes();
    let mut store = v8prof::Store::open_in_memory().unwrap();
    for end in text.find("\n").unwrap() + 1..=text.len() {
        store.import(&text[..end], &Default::default()).unwrap();
        assert_eq!(store.number("SELECT count(*) FROM runs"), 1, "{end}");
        assert_eq!(store.number("SELECT count(*) FROM ticks"), whole_ticks(&text[..end]), "{end}");
    }
    assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE);
    assert_eq!(store.csv("SELECT kind FROM import_notes"), "kind\n");
}

#[test]
fn a_compressed_stream_cut_in_half_gives_the_ticks_before_the_cut() {
    let text = large_log("f", 20_000);
    for packed in [gzip(text.as_bytes()), zstd::encode_all(text.as_bytes(), 1).unwrap()] {
        let mut store = import(&packed[..packed.len() / 2]);
        assert_eq!(store.csv("SELECT kind FROM import_notes"), "kind\ntruncated\n");
        assert!((1..20_000).contains(&store.number("SELECT count(*) FROM ticks")));
        assert_eq!(store.number("SELECT unknown_ticks FROM run_summary"), 0);
    }
}

#[test]
fn a_log_behind_one_that_was_cut_anywhere_is_a_run_of_its_own() {
    let first =
        LogBuilder::new().line("script-source,1,/a.js,let a;").builtin("B", 0x5000..0x5100).code("f", 0x1000..0x1100);
    let first = first.mark("m").ticks(1, 0, &[0x5010, 0x1010]).text.replace("node.56", "node.1").into_bytes();
    for end in first.find("\n").unwrap() + 1..=first.len() {
        let (mut store, cut) = (import([&first[..end], sample().text.as_bytes()].concat()), first[..end].as_bstr());
        assert_eq!(profile(&mut store, 2), SAMPLE_PROFILE, "{cut}");
        assert_eq!(store.number("SELECT count(*) FROM ticks WHERE run_id = 1"), whole_ticks(cut), "{cut}");
    }
}

#[test]
fn inlining_tables_that_make_no_sense_cost_no_tick() {
    let sfi = LogBuilder::sfi("parse /app/main.js:1:10");
    let deep: String = (1..5000).map(|caller| format!("F0O1I{caller}")).collect();
    for tables in [
        "C0O1I0,F0O1I0",
        "C0O1I0,F0O1I1F0O1I0",
        "C0O1I9,F0O1",
        "C0O1I0,F9O1",
        "C0O99999999999999999999I0,FO",
        &format!("C0O1I0,{deep}"),
    ] {
        let log = sample().function("hot /app/main.js:1:2", 0x4000..0x4100, "*");
        let log = log.line(&format!("code-source-info,0x4000,1,0,15,{tables},S{sfi:#x}")).tick(0x4010);
        let store = log.line("code-deopt,{time},64,0x4000,0,1,deopt-eager,</app/main.js:1:2>,wrong map").import();
        assert_eq!(store.number("SELECT total_ticks FROM function_ticks WHERE name = 'hot'"), 1);
        assert_eq!(store.number("SELECT sum(self_ticks) FROM function_ticks"), 11);
    }
}

#[test]
fn records_past_the_limits_are_skipped() {
    let log = sample().line("code-creation,JS,9,1,0xffffffffffffff00,4096,wraps /a.js:1:1,0x90,~");
    let mut store = log.ticks(1, 0, &[0x1010; 100_000]).import();
    assert_eq!(profile(&mut store, 1), SAMPLE_PROFILE);
    assert_eq!(store.csv("SELECT kind, count FROM import_notes"), "kind,count\nmalformed_record,2\n");
}

#[test]
fn sizes_and_times_at_the_edge_of_64_bits_break_no_report() {
    let folder = tempfile::tempdir().unwrap();
    let mut log = sample();
    let largest = 999_999_999_999_999_999;
    for number in [largest, -largest].repeat(12).into_iter().chain([i64::MAX]) {
        for size in [number, u32::MAX.into()] {
            log = log.line(&format!("code-creation,JS,12,{number},0x100000,{size},huge /a.js:1:1,0x90,*"));
        }
        log = log.line(&format!("timer-event-start,t,{number}")).line(&format!("tick,0x100010,{number},0,0x0,0"));
    }
    std::fs::write(folder.path().join("a.log"), log.text).unwrap();
    succeed(folder.path(), &["import", "a.log"]);
    for view in v8prof::catalog::views() {
        succeed(folder.path(), &["report", view.name]);
    }
}
