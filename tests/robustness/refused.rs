//! A refusal names the cause and leaves the store untouched.

use crate::common::{Ask, open, v8prof};
use crate::{expect, folder_with_store, gzip, large_log, sample};

#[test]
fn what_is_no_log_is_refused_with_a_hint() {
    let folder = folder_with_store();
    let folder = folder.path();
    let store = std::fs::read(folder.join("profile.db")).unwrap();
    let binary: Vec<u8> = (0..100_000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let unreadable = format!("v8-version,12,4,1,1,0\n{}", "tick,{pc: 1}\n".repeat(9));
    let mut bad_checksum = gzip(sample().text.as_bytes());
    let checksum = bad_checksum.len() - 8;
    bad_checksum[checksum] ^= 1;
    for (bytes, message) in [
        (&b""[..], "empty"),
        (b"Dear reader,\nnew,old\nthis is a letter.\n", "not a V8 log"),
        (&binary, "not a V8 log"),
        (br#"{"snapshot":{"meta":{"node_fields":["type"]}}}"#, "heap snapshot"),
        (br#"{"traceEvents":[{"ph":"X"}]}"#, "Chrome trace"),
        (b"Statistical profiling result from v8.log, (5 ticks).\n", "--prof-process"),
        (&store, "--db"),
        (b"v8-version,12,4,1,1,0\rshared-library,/app/node,0x1,0x2,0\r", "carriage return"),
        (b"v8-version,12,4,1,1,0 \nshared-library,/app/node,0x1,0x2,0 \n", "spaces"),
        (b"profiler,\"compression\",4\nt,+10,+4,0\n", "abbreviated"),
        (unreadable.as_bytes(), "layout"),
        (&bad_checksum, "checksum"),
        (&b"[".repeat(1_000_000), "cannot import"),
        // A zstd frame that asks for a window of 2 GiB.
        (b"\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00x", "memory"),
    ] {
        std::fs::write(folder.join("bad"), bytes).unwrap();
        expect(&mut v8prof(folder, &["import", "bad"]), 1, message);
        expect(&mut v8prof(folder, &["import", "bad", "--db", "new.db"]), 1, message);
        assert!(std::fs::read(folder.join("profile.db")).unwrap() == store && !folder.join("new.db").exists());
    }
}

#[test]
fn a_log_given_as_the_store_is_left_alone() {
    let folder = folder_with_store();
    expect(&mut v8prof(folder.path(), &["import", "a.log", "--db", "a.log"]), 1, "not a profile store");
    expect(&mut v8prof(folder.path(), &["report", "--db", "a.log"]), 1, "import it first");
    assert_eq!(std::fs::read_to_string(folder.path().join("a.log")).unwrap(), sample().text);
}

#[test]
fn the_good_logs_of_a_batch_still_load() {
    let folder = folder_with_store();
    for (name, text) in [("b.log", large_log("b", 2)), ("bad.log", "no log\n".into()), ("c.log", large_log("c", 3))] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    expect(&mut v8prof(folder.path(), &["import", "b.log", "bad.log", "missing.log", "c.log"]), 1, "bad.log");
    assert_eq!(open(folder.path()).csv("SELECT name FROM runs"), "name\na.log\nb.log\nc.log\n");
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_is_refused_within_bounded_memory() {
    let folder = folder_with_store();
    expect(&mut crate::shell(folder.path(), r#"ulimit -v 1000000; yes | tr -d '\n' | "$0" import -"#), 1, "limit");
}
