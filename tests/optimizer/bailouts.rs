//! A `code-disable-optimization` record has only a name.

use crate::common::LogBuilder;
use crate::{Optimizer, rows};

const A: &str = "twin /app/a.js:1:14";
const B: &str = "twin /app/b.js:1:14";
const DISABLE: &str = "code-disable-optimization,twin,Optimization is always disabled";

/// The scripts of the functions that have a reason.
fn blamed(log: LogBuilder) -> Vec<String> {
    rows(
        &mut log.import(),
        "SELECT url FROM functions f JOIN scripts s ON s.id = script_id WHERE bailout_reason NOT NULL",
    )
}

fn both() -> LogBuilder {
    LogBuilder::new().function(A, 0x100..0x200, "~").function(B, 0x200..0x300, "~")
}

#[test]
fn the_reason_stands_beside_the_functions_ticks() {
    let mut store = LogBuilder::new().function(A, 0x100..0x200, "~").line(DISABLE).ticks(2, 0, &[0x100]).import();
    let expected = ["twin,Optimization is always disabled,2"];
    assert_eq!(rows(&mut store, "SELECT name, reason, own_ticks FROM bailouts"), expected);
    assert_eq!(rows(&mut store, "SELECT name, bailout_reason, own_ticks FROM function_ticks"), expected);
}

#[test]
fn an_empty_marker_picks_among_namesakes() {
    let log = LogBuilder::new().function(A, 0x100..0x200, "~").line(DISABLE).function(B, 0x200..0x300, "");
    assert_eq!(blamed(log), ["/app/b.js"]);
}

#[test]
fn a_namesake_compiled_or_optimized_later_is_ruled_out() {
    let log = LogBuilder::new().function(A, 0x100..0x200, "~").line(DISABLE).function(B, 0x200..0x300, "~");
    assert_eq!(blamed(log), ["/app/a.js"]);
    assert_eq!(blamed(both().line(DISABLE).function(A, 0x1000..0x1100, "*")), ["/app/b.js"]);
}

#[test]
fn only_a_big_function_is_too_big() {
    let log = LogBuilder::new().function(A, 0x10000..0x20000, "~").function(B, 0x200..0x300, "~");
    assert_eq!(blamed(log.line("code-disable-optimization,twin,Function is too big to be optimized")), ["/app/a.js"]);
}

#[test]
fn in_doubt_neither_namesake_is_blamed() {
    assert!(blamed(both().line(DISABLE)).is_empty());
    let mut store = both().line(DISABLE).import();
    assert_eq!(rows(&mut store, "SELECT name, function_id FROM bailouts"), ["twin,"]);
    assert_eq!(rows(&mut store, "SELECT kind FROM import_notes"), ["ambiguous_bailout"]);
}

#[test]
fn hot_functions_that_never_got_optimized_are_pointed_out() {
    let mut store = LogBuilder::new()
        .code("stuck", 0x100..0x200)
        .code("cold", 0x200..0x300)
        .code("promoted", 0x300..0x400)
        .ticks(100, 0, &[0x100])
        .tick(0x200)
        .ticks(100, 0, &[0x300])
        .optimized("promoted", 0x1000)
        .import();
    assert_eq!(rows(&mut store, "SELECT name FROM never_optimized"), ["stuck"]);
}
