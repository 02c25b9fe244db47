//! `explain FUNCTION`.

use tempfile::TempDir;

use crate::common::{Ask, LogBuilder, open, stdout_of, v8prof};
use crate::{Optimizer, imported};

fn folder() -> TempDir {
    let log = LogBuilder::new()
        .line(r"script-source,1,/app/main.js,function area(o) {\n  return o.width;\n}")
        .function("area /app/main.js:1:10", 0x100..0x200, "~")
        .line("code-source-info,0x100,1,9,38,C0O30,,")
        .function("main /app/start.js:1:1", 0x200..0x300, "~")
        .function("twin /app/a.js:1:14", 0x300..0x400, "~")
        .function("twin /app/b.js:1:14", 0x400..0x500, "~")
        .builtin("LoadIC_Megamorphic", 0x500..0x600)
        .ticks(3, 0, &[0x110, 0x210])
        .ticks(2, 0, &[0x510, 0x110, 0x210])
        .line("LoadIC,0x110,{time},2,12,P,N,0x8,width,,")
        .optimized("area", 0x1000)
        .ticks(4, 0, &[0x1010, 0x210])
        .deopt(0x1000, "deopt-eager", 2, "wrong map");
    imported(&log)
}

fn explain(folder: &TempDir, function: &str) -> String {
    stdout_of(&mut v8prof(folder.path(), &["explain", function]))
}

#[test]
fn one_screen_has_the_whole_story() {
    let text = explain(&folder(), "area");
    for part in [
        "own 100.0% (9 ticks)",
        "interpreter 5, turbofan 4",
        "9  main",
        "2  LoadIC_Megamorphic",
        "may be a callee's",
        "5 2 │   return o.width;",
        "eager deopt at column 5: wrong map",
        "megamorphic LoadIC of width",
        "256 bytes, 4 self ticks",
        "/app/main.js:2:5",
        "same properties in the same order",
    ] {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

#[test]
fn it_takes_a_name_a_place_or_an_id() {
    let folder = folder();
    let id = open(folder.path()).number("SELECT id FROM functions WHERE name = 'area'").to_string();
    for text in ["ARE", "main.js:1", "main.js:2", "/app/main.js:1:10", &id] {
        assert!(explain(&folder, text).starts_with("area "), "{text}");
    }
}

#[test]
fn several_matches_are_listed_and_none_is_an_error() {
    let folder = folder();
    for (text, parts) in [("twin", ["a.js:1:14", "b.js:1:14"]), ("ain.js:1", ["no function", "function_ticks"])] {
        let output = v8prof(folder.path(), &["explain", text]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn json_has_the_attempts_with_their_frames() {
    let json = stdout_of(&mut v8prof(folder().path(), &["explain", "area", "--format", "json"]));
    let attempt = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["attempts"][0];
    assert_eq!(attempt["deopt_reason"], "wrong map");
    assert_eq!(attempt["frames"][0]["line"], 2);
}
