//! Layouts of the tick record, and how ticks are counted.

use crate::common::{Ask, LogBuilder, import};

#[test]
fn every_legacy_layout_gives_the_same_stack() {
    for (tick, time) in [
        ("0x1010,0xff00,2,0x2010,0x3010", ""),
        ("0x1010,0xff00,0xabc0,2,0x2010,0x3010", ""),
        ("0x1010,0xff00,0,0x0,2,0x2010,0x3010", ""),
        ("0x1010,0xff00,77,0,0x0,2,0x2010,0x3010", "77"),
        ("0x1010,77,0,0x0,2,0x2010,0x3010", "77"),
        ("0x1010,0xff00,2,+1000,+1000", ""),
    ] {
        let mut store = import(format!(
            "code-creation,LazyCompile,0x1000,256,\"inner a.js:1\"\ncode-creation,LazyCompile,0x2000,256,\"middle a.js:2\"\n\
             code-creation,LazyCompile,0x3000,256,\"outer a.js:3\"\ntick,{tick}\n"
        ));
        let edges = store.csv("SELECT caller, callee FROM call_edges ORDER BY caller");
        assert_eq!(edges, "caller,callee\nmiddle,inner\nouter,middle\n", "{tick}");
        assert_eq!(store.csv("SELECT time_us, vm_state FROM ticks"), format!("time_us,vm_state\n{time},compiler\n"));
    }
}

#[test]
fn recursion_counts_once_per_tick() {
    let mut store = LogBuilder::new().code("f", 0x1000..0x1100).ticks(3, 0, &[0x1010, 0x1020, 0x1020, 0x1020]).import();
    assert_eq!(store.csv("SELECT self_ticks, total_ticks FROM function_ticks"), "self_ticks,total_ticks\n3,3\n");
    assert_eq!(store.number("SELECT ticks FROM call_edges"), 3);
}

#[test]
fn a_tick_in_a_bytecode_handler_belongs_to_the_interpreted_function() {
    let log = LogBuilder::new().line("code-creation,BytecodeHandler,0,0,0x9000,64,Add").code("f", 0x1000..0x1100);
    let mut store = log.ticks(2, 0, &[0x9010, 0x1020]).import();
    assert_eq!(store.csv("SELECT name, self_ticks FROM function_ticks"), "name,self_ticks\nf,2\n");
}

#[test]
fn an_unknown_caller_is_left_out_and_noted() {
    let log = LogBuilder::new().code("f", 0x1000..0x1100).code("g", 0x2000..0x2100);
    let mut store = log.ticks(1, 0, &[0x1010, 0x7777, 0x2010]).import();
    assert_eq!(store.csv("SELECT caller, callee FROM call_edges"), "caller,callee\ng,f\n");
    assert_eq!(store.csv("SELECT kind FROM import_notes"), "kind\nunknown_frame\n");
}

#[test]
fn the_length_of_a_tick_is_the_median_spacing_not_the_declared_interval() {
    let times = [0, 188, 376, 564, 90_000];
    let log =
        times.iter().fold(LogBuilder::with_interval(100), |log, time| log.line(&format!("tick,0x1,{time},0,0x0,0")));
    assert_eq!(log.import().csv("SELECT interval_us, tick_us FROM runs"), "interval_us,tick_us\n100,188\n");
}
