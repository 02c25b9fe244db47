//! Inlined frames and source lines, from `code-source-info`.

use crate::common::LogBuilder;
use crate::{SELF_TICKS, note, offset, rows, script};

const MAIN: &str = "function outer() {\n  warm();\n  inner();\n}";
const LIBRARY: &str = "function inner() {\n  a();\n  b();\n}";
const INNER: &str = "inner /app/lib.js:1:15";
const LINES: &str = "SELECT name, script, line, ticks FROM line_ticks ORDER BY name, line";

/// `outer` at 0x2000, whose bytes 16 to 31 are line 3 of `inner`.
fn optimized(inlinings: &str) -> LogBuilder {
    let (warm, call, b) = (offset(MAIN, "warm"), offset(MAIN, "inner"), offset(LIBRARY, "b()"));
    let positions = format!("C0O{warm}C16O{b}I0C32O{call}");
    script(script(LogBuilder::new(), 1, "/app/main.js", MAIN), 2, "/app/lib.js", LIBRARY)
        .function(INNER, 0x1000..0x1100, "~")
        .line(&format!("code-source-info,0x1000,2,14,{},,,", LIBRARY.len()))
        .function("outer /app/main.js:1:15", 0x2000..0x2100, "*")
        .line(&format!(
            "code-source-info,0x2000,1,14,{},{positions},{inlinings},S{:#x}",
            MAIN.len(),
            LogBuilder::sfi(INNER)
        ))
}

fn sound() -> LogBuilder {
    optimized(&format!("F0O{}", offset(MAIN, "inner")))
}

#[test]
fn an_inlined_function_has_its_own_ticks_and_line_but_no_code() {
    let mut store = sound().tick(0x200f).ticks(3, 0, &[0x2010]).import();
    assert_eq!(rows(&mut store, SELF_TICKS), ["inner,js,3", "outer,js,1"]);
    assert_eq!(rows(&mut store, LINES), ["inner,/app/lib.js,3,3", "outer,/app/main.js,2,1"]);
    assert_eq!(rows(&mut store, "SELECT caller, callee, ticks FROM call_edges"), ["outer,inner,3"]);
    assert_eq!(rows(&mut store, "SELECT name, tier, self_ticks FROM code_ticks"), ["outer,turbofan,4"]);
}

#[test]
fn a_return_address_belongs_to_the_call_before_it() {
    let mut store = sound().builtin("Add", 0x3000..0x3100).ticks(2, 0, &[0x3000, 0x2020]).import();
    let sql = "SELECT caller, callee FROM call_edges ORDER BY caller";
    assert_eq!(rows(&mut store, sql), ["inner,Add", "outer,inner"]);
    assert_eq!(rows(&mut store, LINES), ["inner,/app/lib.js,3,2"]);
}

#[test]
fn a_cyclic_or_short_table_leaves_the_ticks_with_the_outer_function() {
    for inlinings in ["F0O1I0", "F0O1I1F0O1I0", "F0O1I9", ""] {
        let mut store = optimized(inlinings).tick(0x2010).import();
        assert_eq!(rows(&mut store, SELF_TICKS), ["outer,js,1"], "{inlinings}");
        assert!(rows(&mut store, LINES).is_empty());
        assert_ne!(note(&mut store, "bad_inlining"), "");
    }
}

#[test]
fn offsets_count_utf16_units() {
    let text = "function f() { // 😀😀😀😀 日本語 é\r\na\nb\u{2028}c\n}";
    let [a, b, c] = ["a\n", "b\u{2028}", "c\n"].map(|part| offset(text, part));
    let mut store = script(LogBuilder::new(), 1, "/app/main.js", text)
        .function("f /app/main.js:1:11", 0x1000..0x1100, "~")
        .line(&format!("code-source-info,0x1000,1,10,{},C0O{a}C1O{b}C2O{c},,", c + 3))
        .ticks(1, 0, &[0x1000])
        .ticks(2, 0, &[0x1001])
        .ticks(3, 0, &[0x1002])
        .import();
    assert_eq!(rows(&mut store, "SELECT line, ticks FROM line_ticks ORDER BY line"), ["2,1", "3,2", "4,3"]);
}

#[test]
fn code_without_positions_has_no_line() {
    let log = sound().function(INNER, 0x4000..0x4100, "^").line("code-source-info,0x4000,2,14,34,,,");
    let mut store = log.tick(0x4010).import();
    assert_eq!(rows(&mut store, SELF_TICKS), ["inner,js,1"]);
    assert!(rows(&mut store, LINES).is_empty());
}
