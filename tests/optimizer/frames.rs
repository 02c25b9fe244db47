//! The inlined stack at a deopt.

use crate::common::LogBuilder;
use crate::rows;

const STACK: &str = "SELECT name, script, line, col FROM deopt_stacks ORDER BY depth";
const INNER: &str = "inner /app/lib.js:1:15";
const MIDDLE: &str = "middle /app/main.js:1:16";
const THREE_DEEP: [&str; 3] = ["inner,/app/lib.js,2,3", "middle,/app/main.js,2,4", "outer,/app/main.js,5,5"];

fn functions() -> LogBuilder {
    LogBuilder::new().function(INNER, 0x100..0x200, "~").function(MIDDLE, 0x200..0x300, "~").function(
        "outer /app/main.js:4:15",
        0x1000..0x1100,
        "*",
    )
}

fn deopt(log: LogBuilder, innermost: &str) -> LogBuilder {
    let location = format!("<{innermost}> inlined at </app/main.js:2:4> inlined at </app/main.js:5:5>");
    log.line(&format!("code-deopt,1,320,0x1000,1,21,deopt-eager,{location},not a Smi"))
}

#[test]
fn the_inlining_table_names_every_frame() {
    let (middle, inner) = (LogBuilder::sfi(MIDDLE), LogBuilder::sfi(INNER));
    // By the text alone, this nested function would leave the innermost frame in doubt.
    let log = functions()
        .line(&format!("code-source-info,0x1000,1,50,90,C0O50,F0O60F1O23I0,S{middle:#x}S{inner:#x}"))
        .function("nested /app/lib.js:1:40", 0x300..0x400, "~");
    let mut store = deopt(log, "/app/lib.js:2:3").import();
    assert_eq!(rows(&mut store, STACK), THREE_DEEP);
    assert_eq!(rows(&mut store, "SELECT name, line, deopts FROM deopt_sites"), ["inner,2,1"]);
    assert_eq!(rows(&mut store, "SELECT name FROM function_opts WHERE eager_deopts"), ["outer"]);
}

#[test]
fn without_a_table_the_text_gives_the_chain() {
    assert_eq!(rows(&mut deopt(functions(), "/app/lib.js:2:3").import(), STACK), THREE_DEEP);
}

#[test]
fn a_place_after_a_nested_function_gets_no_name() {
    let log = functions().function("nested /app/lib.js:2:18", 0x300..0x400, "~");
    assert_eq!(rows(&mut deopt(log, "/app/lib.js:7:3").import(), STACK)[0], ",/app/lib.js,7,3");
}

#[test]
fn a_cyclic_table_falls_back_on_the_text() {
    let log = functions().line("code-source-info,0x1000,1,50,90,C0O50,F0O60I1F0O23I0,S0x8");
    assert_eq!(rows(&mut deopt(log, "/app/lib.js:2:3").import(), STACK), THREE_DEEP);
}

#[test]
fn deopts_without_code_or_place_still_appear() {
    let mut store = deopt(LogBuilder::new(), "/app/lib.js:2:3").import();
    assert_eq!(rows(&mut store, STACK), [",/app/lib.js,2,3", ",/app/main.js,2,4", ",/app/main.js,5,5"]);
    let mut store = LogBuilder::new().line("code-deopt,5,320").line("code-deopt,6,320").import();
    assert_eq!(rows(&mut store, "SELECT kind, deopts, lost_code FROM deopt_sites"), ["unknown,2,2"]);
}
