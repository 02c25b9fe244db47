//! A blocked thread is sampled too, but waiting is not work.

use crate::binaries::Elf;
use crate::common::LogBuilder;
use crate::symbols::{BASE, MAPPED, import_beside, library};
use crate::{SELF_TICKS, rows};

const EPOLL: u64 = BASE + 0x1000;
const MEMCPY: u64 = BASE + 0x1100;
const SYSCALL: u64 = BASE + 0x1200;
const ATOMICS_WAIT: u64 = BASE + 0x1300;
const NO_SYMBOL: u64 = BASE + 0x2000;

fn libc() -> LogBuilder {
    library("/absent/libc.so", MAPPED).code("main", 0x1000..0x1100)
}

fn ask(log: &LogBuilder, sql: &str) -> Vec<String> {
    let symbols = &[
        ("epoll_pwait", 0x1000, 8),
        ("memcpy", 0x1100, 8),
        ("syscall", 0x1200, 8),
        ("_ZN2v88internal19Builtin_AtomicsWaitEv", 0x1300, 8),
    ];
    let file = Elf { symbols, stripped: true, ..Elf::default() }.bytes();
    rows(&mut import_beside(log, &[("libc.so", file)]), sql)
}

#[test]
fn a_blocking_call_is_nobodys_own_time() {
    let log = libc().ticks(5, 0, &[EPOLL, 0x1010]).ticks(2, 0, &[MEMCPY, 0x1010]);
    assert_eq!(ask(&log, SELF_TICKS), ["epoll_pwait,wait,5", "memcpy,native,2"]);
    assert_eq!(ask(&log, "SELECT own_ticks, total_ticks FROM function_ticks WHERE name = 'main'"), ["2,7"]);
}

#[test]
fn idle_states_need_no_symbols() {
    let log = libc().ticks(3, 7, &[NO_SYMBOL, 0x1010]).ticks(2, 8, &[NO_SYMBOL]);
    assert_eq!(ask(&log, SELF_TICKS), ["(Atomics.wait),wait,3", "(idle),wait,2"]);
}

#[test]
fn only_nodes_own_spawn_sync_waits_for_a_child() {
    let log = libc()
        .function("spawnSync node:internal/child_process:9:1", 0x2000..0x2100, "~")
        .code("spawnSync", 0x3000..0x3100)
        .ticks(3, 0, &[NO_SYMBOL, 0x2010])
        .ticks(1, 0, &[NO_SYMBOL, 0x3010]);
    assert_eq!(ask(&log, SELF_TICKS), ["(child process),wait,3", "libc.so,library,1"]);
}

#[test]
fn node_8_waits_without_a_state_that_says_so() {
    let mut log = library("/absent/libc.so", MAPPED)
        .line(&format!("tick,{NO_SYMBOL:#x},10,1,{ATOMICS_WAIT:#x},0"))
        .ticks(2, 4, &[SYSCALL]);
    log.text = log.text.replace("12,4,254,21,-node.56", "6,2,414,50");
    assert_eq!(ask(&log, SELF_TICKS), ["(Atomics.wait),wait,1", "(idle),wait,2"]);
}
