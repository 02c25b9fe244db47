//! What counts as a deopt.

use crate::common::{LogBuilder, stdout_of, v8prof};
use crate::{Optimizer, imported, report, rows};

const COUNTS: &str =
    "SELECT deoptimized_functions, eager_deopts, soft_deopts, lazy_deopts, invalidations, lost_code FROM opt_summary";

fn one_function() -> LogBuilder {
    LogBuilder::new().optimized("f", 0x1000)
}

#[test]
fn old_and_new_names_of_kinds_agree() {
    for (logged, kind) in [
        ("eager", "eager"),
        ("deopt-eager", "eager"),
        ("soft", "soft"),
        ("deopt-soft", "soft"),
        ("lazy", "lazy"),
        ("deopt-lazy", "lazy"),
        ("dependency-change", "invalidated"),
        ("yet-to-come", "unknown"),
    ] {
        let mut store = one_function().deopt(0x1000, logged, 2, "why").import();
        assert_eq!(rows(&mut store, "SELECT kind, logged_kind FROM deopts"), [format!("{kind},{logged}")]);
    }
}

#[test]
fn on_stack_replacement_steps_are_kept_but_are_no_deopts() {
    let mut store = one_function()
        .deopt(0x1000, "deopt-eager", 2, "prepare for on stack replacement (OSR)")
        .deopt(0x1000, "deopt-eager", 2, "exit from OSR'd inner loop")
        .import();
    assert_eq!(rows(&mut store, "SELECT kind FROM deopts"), ["tiering", "tiering"]);
    assert_eq!(rows(&mut store, COUNTS), ["0,0,0,0,0,0"]);
    assert_eq!(rows(&mut store, "SELECT attempt, deopt_kind FROM opt_attempts"), ["1,"]);
    assert!(rows(&mut store, "SELECT * FROM deopt_sites").is_empty());
}

#[test]
fn an_invalidation_and_its_lazy_deopt_lose_one_code_object() {
    for log in [one_function(), LogBuilder::new()] {
        let log =
            log.deopt(0x1000, "dependency-change", 1, "code dependencies").deopt(0x1000, "deopt-lazy", 2, "(unknown)");
        assert_eq!(rows(&mut log.import(), "SELECT invalidations, lazy_deopts, lost_code FROM opt_summary"), ["1,1,1"]);
    }
}

#[test]
fn what_the_collector_cleared_is_not_the_programs_fault() {
    let mut store = one_function().deopt(0x1000, "dependency-change", 1, "embedded weak objects cleared").import();
    assert_eq!(rows(&mut store, COUNTS), ["0,0,0,0,0,0"]);
    assert_eq!(rows(&mut store, "SELECT collected FROM opt_summary"), ["1"]);
}

#[test]
fn deopts_that_were_not_recorded_are_null_not_zero() {
    let mut log = one_function().tick(0x1000);
    assert_eq!(rows(&mut log.import(), COUNTS), [",,,,,"]);
    assert_eq!(rows(&mut log.import(), "SELECT optimizations, eager_deopts, deopt_loop FROM function_opts"), ["1,,"]);
    assert!(stdout_of(&mut v8prof(imported(&log).path(), &["report"])).contains("not recorded"));
    // Up to Node 14, `--prof` alone logs them.
    log.text = log.text.replace("12,4,254", "8,4,371");
    assert_eq!(rows(&mut log.import(), COUNTS), ["0,0,0,0,0,0"]);
}

#[test]
fn a_time_range_counts_events_but_keeps_the_runs_functions() {
    let log = one_function()
        .code("cold", 0x100..0x200)
        .ticks(2, 0, &[0x1000])
        .deopt(0x1000, "deopt-eager", 2, "wrong map") // At 2 ms.
        .ticks(8, 0, &[0x100])
        .optimized("g", 0x2000) // At 10 ms.
        .ticks(10, 0, &[0x2000])
        .deopt(0x2000, "deopt-lazy", 2, "(unknown)"); // At 20 ms.
    let folder = imported(&log);
    let columns =
        ["functions", "optimized_functions", "deoptimized_functions", "optimizations", "eager_deopts", "lazy_deopts"];
    assert_eq!(report(&folder, &["opt_summary"], &columns), ["3,2,2,2,1,1"]);
    assert_eq!(report(&folder, &["opt_summary", "--from", "1", "--to", "5"], &columns), ["3,2,2,0,1,0"]);
    assert_eq!(report(&folder, &["opt_summary", "--from", "5"], &columns), ["3,2,2,1,0,1"]);
    for view in ["function_opts", "opt_attempts", "deopt_sites", "deopt_stacks"] {
        assert_eq!(report(&folder, &[view, "--from", "5"], &["name"]), ["g"], "{view}");
    }
}
