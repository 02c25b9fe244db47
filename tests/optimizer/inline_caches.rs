//! `--log-ic` records, folded by site.

use crate::common::{Ask, LogBuilder};
use crate::{imported, report, rows};

const SITES: &str = "SELECT name, line, col, property, worst_state, maps FROM ic_sites ORDER BY line, property";

fn function() -> LogBuilder {
    LogBuilder::new().code("f", 0x100..0x200)
}

fn load(log: LogBuilder, pc: u64, line: u32, state: char, map: u64, key: &str) -> LogBuilder {
    log.line(&format!("LoadIC,{pc:#x},{{time}},{line},7,0,{state},{map:#x},{key},,"))
}

#[test]
fn repeats_fold_into_the_worst_state_and_the_distinct_maps() {
    let log = load(load(function(), 0x110, 2, '1', 8, "x"), 0x110, 2, 'P', 16, "x");
    let log = (0..1000).fold(log, |log, turn| load(log, 0x110, 2, 'N', 8 + turn % 12 * 8, "x"));
    let log = log.line("map-create,1,0x8").line("map-details,1,0x8,0x8: [Map]\\n - type: JS_OBJECT_TYPE");
    let mut store = load(load(log, 0x110, 2, '1', 8, "x"), 0x120, 3, '1', 8, "y").import();
    assert_eq!(rows(&mut store, SITES), ["f,2,7,x,megamorphic,12", "f,3,7,y,monomorphic,1"]);
    assert_eq!(store.number("SELECT count(*) FROM import_notes"), 0);
}

#[test]
fn the_tiers_of_a_function_share_a_site() {
    let log = load(function(), 0x110, 2, '1', 8, "x").function("f /app/main.js:1:10", 0x1000..0x1100, "^");
    assert_eq!(rows(&mut load(log, 0x1040, 2, 'P', 16, "x").import(), SITES), ["f,2,7,x,polymorphic,2"]);
}

#[test]
fn computed_keys_share_a_site_and_destructured_names_do_not() {
    let log = load(load(function(), 0x110, 2, '1', 8, "x"), 0x114, 2, '1', 8, "y")
        .line("KeyedLoadIC,0x120,1,3,7,0,1,0x8,a,,")
        .line("KeyedLoadIC,0x120,1,3,7,1,N,0x8,b,,");
    assert_eq!(
        rows(&mut log.import(), SITES),
        ["f,2,7,x,monomorphic,1", "f,2,7,y,monomorphic,1", "f,3,7,(various),megamorphic,1"]
    );
}

#[test]
fn trace_ic_records_have_no_time() {
    let mut log = function().line("StoreIC,0x110,2,7,1,P,0x8,x,,");
    log.text = log.text.replace("12,4,254", "8,4,371");
    assert_eq!(rows(&mut log.import(), SITES), ["f,2,7,x,polymorphic,1"]);
}

#[test]
fn sites_rank_by_own_ticks_and_take_a_time_range() {
    let log = load(function().code("hot", 0x200..0x300), 0x110, 2, 'N', 8, "x").ticks(10, 0, &[0x200]);
    let folder = imported(&load(log, 0x210, 3, 'N', 8, "y"));
    assert_eq!(report(&folder, &["ic_sites"], &["name", "own_ticks"]), ["hot,10", "f,0"]);
    assert_eq!(report(&folder, &["ic_sites", "--to", "5"], &["name"]), ["f"]);
}
