//! Which code an address means as code is created, moved and replaced.

use crate::common::{Ask, LogBuilder, import};

const SELF_TICKS: &str = "SELECT name, self_ticks FROM function_ticks ORDER BY name";

#[test]
fn a_reused_address_belongs_to_the_code_that_lived_there_at_the_time() {
    let log = LogBuilder::new().code("parse", 0x1000..0x1100).tick(0x1090);
    let log = log.code("render", 0x1080..0x1200).tick(0x1090).tick(0x1010);
    assert_eq!(log.import().csv(SELF_TICKS), "name,self_ticks\n(unknown),1\nparse,1\nrender,1\n");
}

#[test]
fn the_same_frames_mean_another_caller_once_its_address_is_reused() {
    let log = LogBuilder::new().code("leaf", 0x1000..0x1100).code("old", 0x2000..0x2100).ticks(2, 0, &[0x1010, 0x2010]);
    let mut store = log.code("new", 0x2000..0x2100).ticks(1, 0, &[0x1010, 0x2010]).import();
    assert_eq!(store.csv("SELECT caller, ticks FROM call_edges ORDER BY caller"), "caller,ticks\nnew,1\nold,2\n");
}

#[test]
fn code_holds_its_start_but_not_its_end() {
    let log = LogBuilder::new().code("f", 0x1000..0x1100).tick(0xfff).tick(0x1000).tick(0x10ff).tick(0x1100);
    assert_eq!(log.import().csv(SELF_TICKS), "name,self_ticks\n(unknown),2\nf,2\n");
}

#[test]
fn moved_code_is_found_only_at_its_new_address() {
    let log = LogBuilder::new().code("moved", 0x1000..0x1100).code("evicted", 0x5000..0x5200).tick(0x1010);
    let log = log.line("code-move,0x1000,0x5000").tick(0x5010).tick(0x1010).tick(0x5110);
    assert_eq!(log.import().csv(SELF_TICKS), "name,self_ticks\n(unknown),2\nmoved,2\n");
}

#[test]
fn before_node_14_a_move_names_the_heap_object_in_front_of_the_code() {
    for (version, expected) in [("6,8", "f"), ("7,8", "f"), ("8,4", "(unknown)")] {
        let mut store = import(format!(
            "v8-version,{version},1,1,0\ncode-creation,LazyCompile,10,1,0x103a,16,f /a.js:1:1,0x90,~\n\
             code-move,0x1000,0x5000\ntick,0x5049,5,0,0x0,0\n"
        ));
        assert_eq!(store.csv(SELF_TICKS), format!("name,self_ticks\n{expected},1\n"), "{version}");
    }
}

#[test]
fn deleted_code_is_gone() {
    let log = LogBuilder::new().code("f", 0x1000..0x1100).line("code-delete,0x1000").tick(0x1010);
    assert_eq!(log.import().csv(SELF_TICKS), "name,self_ticks\n(unknown),1\n");
}

#[test]
fn a_function_is_one_row_across_tiers_and_moves_of_its_sfi() {
    let log = LogBuilder::new()
        .line("code-creation,JS,9,1,0x1000,16,f /a.js:1:1,0x90,~")
        .line("sfi-move,0x90,0x80")
        .line("code-creation,JS,12,2,0x2000,16,f /a.js:1:1,0x80,*")
        .line("code-creation,JS,9,3,0x3000,16,g /a.js:2:1,0x80,~");
    let mut store = log.tick(0x1001).tick(0x2001).tick(0x3001).import();
    assert_eq!(store.csv(SELF_TICKS), "name,self_ticks\nf,2\ng,1\n");
}

#[test]
fn addresses_keep_all_64_bits() {
    let (low, high) = (0xffff_ffff_ff60_0000, 0xffff_ffff_ff60_0001);
    let log = LogBuilder::new().code("low", low..high).code("high", high..high + 1).tick(high);
    assert_eq!(log.import().csv(SELF_TICKS), "name,self_ticks\nhigh,1\n");
}
