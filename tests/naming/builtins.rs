//! V8's builtins, wherever they run.

use crate::binaries::Elf;
use crate::common::{Ask, LogBuilder};
use crate::symbols::{BASE, MAPPED, import_beside, library};
use crate::{SELF_TICKS, rows};

const CODE_RANGE: u64 = 0x7fcf_3000_0000;
/// On x64 the copy ends 512 MiB into the code range, and its size is a multiple of 256 KiB.
const COPY: u64 = CODE_RANGE + (512 << 20) - (256 << 10);

fn node_20() -> LogBuilder {
    LogBuilder::new()
        .line(&format!("new,CodeRange,{CODE_RANGE:#x},0"))
        .builtin("LoadIC", 0x10_0000..0x10_0100)
        .builtin("StoreIC", 0x10_0200..0x10_0300)
}

#[test]
fn the_unlogged_copy_adds_to_the_logged_builtins() {
    let mut store = node_20().tick(0x10_0010).tick(COPY + 0x10).tick(COPY + 0x210).import();
    assert_eq!(rows(&mut store, SELF_TICKS), ["LoadIC,builtin,2", "StoreIC,builtin,1"]);
}

#[test]
fn a_placement_that_puts_samples_between_builtins_is_refused() {
    let mut store = node_20().tick(COPY + 0x10).tick(COPY + 0x180).import();
    assert_eq!(rows(&mut store, SELF_TICKS), ["(unknown),unknown,2"]);
}

#[test]
fn logged_code_wins_over_the_library_around_it() {
    let log = library("/absent/libx.so", MAPPED).builtin("LoadIC", BASE + 0x1000..BASE + 0x1100);
    let mut store = log.tick(BASE + 0x1010).tick(BASE + 0x1110).import();
    assert_eq!(rows(&mut store, SELF_TICKS), ["LoadIC,builtin,1", "libx.so,library,1"]);
}

#[test]
fn a_builtin_that_runs_at_another_address_is_known_by_its_symbol() {
    let log = library("/absent/libx.so", MAPPED).builtin("LoadIC", 0x100..0x200).tick(0x110).tick(BASE + 0x1010);
    let file = Elf { symbols: &[("Builtins_LoadIC", 0x1000, 0x100)], ..Elf::default() }.bytes();
    assert_eq!(rows(&mut import_beside(&log, &[("libx.so", file)]), SELF_TICKS), ["LoadIC,builtin,2"]);
}

#[test]
fn own_ticks_go_to_the_innermost_javascript_frame() {
    let mut store = node_20()
        .code("main", 0x1000..0x1100)
        .code("work", 0x2000..0x2100)
        .ticks(1, 0, &[0x1010])
        .ticks(2, 0, &[0x2010, 0x1010])
        .ticks(4, 0, &[0x10_0010, 0x10_0210, 0x2010, 0x1010])
        .import();
    let sql = "SELECT name, self_ticks, own_ticks, total_ticks FROM function_ticks WHERE category = 'js' ORDER BY name";
    assert_eq!(rows(&mut store, sql), ["main,1,1,7", "work,2,6,6"]);
    assert_eq!(rows(&mut store, "SELECT name, spent_in, ticks FROM spent_in"), ["work,LoadIC,4"]);
}

#[test]
fn a_caller_that_v8_skips_is_put_back_where_its_call_site_has_one_callee() {
    let (direct, dispatch, load) = (0x1010, 0x1020, 0x9010);
    let mut store = LogBuilder::new()
        .builtin("LoadIC", 0x9000..0x9100)
        .code("main", 0x1000..0x1100)
        .function("price /app/main.js:5:15", 0x2000..0x2100, "*")
        .function("tax /app/main.js:9:13", 0x3000..0x3100, "*")
        .ticks(20, 0, &[load, direct])
        .ticks(4, 0, &[0x2010, direct])
        .ticks(3, 0, &[0x2010, dispatch])
        .ticks(3, 0, &[0x3010, dispatch])
        .ticks(5, 0, &[load, dispatch])
        .import();
    assert_eq!(
        store.csv("SELECT name, self_ticks, own_ticks FROM function_ticks ORDER BY name"),
        "name,self_ticks,own_ticks\nLoadIC,25,0\nmain,0,5\nprice,7,27\ntax,3,3\n"
    );

    // V8's own processor shows only the frames that it logged.
    let (scope, mut text) = (store.select(&Default::default()).unwrap(), Vec::new());
    v8prof::export::process_text(&scope, &Default::default(), &mut text).unwrap();
    assert!(String::from_utf8(text).unwrap().contains("Builtin: LoadIC\n     25  100.0%    JS: ~main "));
}

#[test]
fn a_callback_is_not_put_back_under_the_builtin_that_calls_it() {
    let (site, some, callback) = (0x1010, 0x9010, 0x2010);
    let log = LogBuilder::new().builtin("ArraySome", 0x9000..0x9100).code("main", 0x1000..0x1100).function(
        "matches /app/main.js:5:15",
        0x2000..0x2100,
        "*",
    );
    // Until the callback has built its frame, the builtin's is hidden.
    let round = |log: LogBuilder, _| {
        log.ticks(1, 0, &[callback, some, site]).ticks(2, 0, &[callback, site]).ticks(4, 0, &[some, site])
    };
    let sql = "SELECT name, own_ticks FROM function_ticks WHERE category = 'js' ORDER BY name";
    assert_eq!(rows(&mut (0..3).fold(log, round).import(), sql), ["main,12", "matches,9"]);
}
