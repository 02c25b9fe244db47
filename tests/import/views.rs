//! Every public view on one small log, against figures worked out from that log.

use v8prof::catalog;

use crate::common::{Ask, LogBuilder};

/// Twenty ticks, a millisecond apart. Each source line is ten units long, so offset 70 is line 8.
fn log() -> LogBuilder {
    let (hot, helper) = ("hot /app/main.js:4:1", "helper /app/main.js:7:1");
    let in_main = 0x1030;
    LogBuilder::new()
        .builtin("ArrayPush", 0x9000..0x9100)
        .line(&format!("script-source,5,/app/main.js,{}", r"123456789\n".repeat(10)))
        .function("main /app/main.js:1:1", 0x1000..0x1100, "~")
        .line("code-source-info,0x1000,5,0,30,C0O0C16O10,,")
        .function(hot, 0x2000..0x2100, "~")
        .line("code-source-info,0x2000,5,30,60,C0O30,,")
        .function(helper, 0x4000..0x4040, "~")
        .line("code-source-info,0x4000,5,60,90,C0O60,,")
        .line("code-disable-optimization,big,Function is too big to be optimized")
        .function("big /app/node_modules/lib/index.js:2:3", 0x5000..0x5080, "")
        .ticks(2, 0, &[0x1020])
        .ticks(2, 0, &[0x5010, in_main])
        .mark("work")
        .function(hot, 0x3000..0x3200, "*")
        .line(&format!("code-source-info,0x3000,5,30,60,C0O30C64O70I0,F0O40,S{:#x}", LogBuilder::sfi(helper)))
        .ticks(5, 0, &[0x3010, in_main])
        .ticks(3, 0, &[0x3050, in_main])
        .line(
            "code-deopt,{time},640,0x3000,0,70,deopt-eager,</app/main.js:8:1> inlined at </app/main.js:5:1>,wrong map",
        )
        .line("LoadIC,0x2010,{time},4,7,0,1,0x100,x,,")
        .line("LoadIC,0x2010,{time},4,7,1,P,0x200,x,,")
        .line("timer-event-start,io,{time}")
        .ticks(4, 0, &[0x9010, 0x2010, in_main])
        .line("timer-event-end,io,{time}")
        .ticks(3, 1, &[0x7777_0000])
        .ticks(1, 5, &[0x7777_0000])
}

/// View, order, and the CSV, whose header chooses the columns. Ids are arbitrary and left out.
const EXPECTED: &[(&str, &str, &str)] = &[
    (
        "run_summary",
        "run_id",
        "run_id,v8_version,ticks,unknown_ticks,library_ticks,wait_ticks,tick_ms,duration_ms,machine_code_bytes,bytecode_bytes,skipped_lines
         1,12.4.254.21-node.56,20,1,0,0,1.0,20.0,512,704,0",
    ),
    (
        "vm_state_ticks",
        "ticks DESC",
        "vm_state,ticks,pct
         js,16,80.0
         gc,3,15.0
         other,1,5.0",
    ),
    (
        "function_ticks",
        "name",
        "name,script,line,col,category,self_ticks,own_ticks,total_ticks,self_pct,own_pct,total_pct,bailout_reason
         (garbage collector),,,,gc,3,0,3,15.0,0.0,15.0,
         (unknown),,,,unknown,1,0,1,5.0,0.0,5.0,
         ArrayPush,,,,builtin,4,0,4,20.0,0.0,20.0,
         big,/app/node_modules/lib/index.js,2,3,js,2,2,2,10.0,10.0,10.0,Function is too big to be optimized
         helper,/app/main.js,7,1,js,3,3,3,15.0,15.0,15.0,
         hot,/app/main.js,4,1,js,5,9,12,25.0,45.0,60.0,
         main,/app/main.js,1,1,js,2,2,16,10.0,10.0,80.0,",
    ),
    (
        "code_ticks",
        "name, tier",
        "name,category,tier,self_ticks,own_ticks
         (garbage collector),gc,,3,0
         (unknown),unknown,,1,0
         ArrayPush,builtin,builtin,4,0
         big,js,interpreter,2,2
         hot,js,interpreter,0,4
         hot,js,turbofan,8,8
         main,js,interpreter,2,2",
    ),
    (
        "call_edges",
        "caller, callee",
        "caller,callee,ticks
         hot,ArrayPush,4
         hot,helper,3
         main,big,2
         main,hot,12",
    ),
    (
        "spent_in",
        "name",
        "name,script,line,col,spent_in,category,ticks
         hot,/app/main.js,4,1,ArrayPush,builtin,4",
    ),
    (
        "line_ticks",
        "line",
        "name,script,line,ticks,pct
         main,/app/main.js,2,2,10.0
         hot,/app/main.js,4,9,45.0
         helper,/app/main.js,8,3,15.0",
    ),
    (
        "package_ticks",
        "package",
        "package,own_ticks,own_pct
         (app),14,70.0
         lib,2,10.0",
    ),
    (
        "opt_summary",
        "run_id",
        "functions,optimized_functions,deoptimized_functions,optimizations,eager_deopts,soft_deopts,lazy_deopts,invalidations,lost_code,tiering_steps,collected
         4,1,1,1,1,0,0,0,1,0,0",
    ),
    (
        "function_opts",
        "name",
        "name,optimizations,eager_deopts,soft_deopts,lazy_deopts,invalidations,lost_code,own_ticks,unoptimized_ticks,deopt_loop
         hot,1,1,0,0,0,1,9,4,0",
    ),
    (
        "opt_attempts",
        "attempt",
        "name,attempt,tier,osr,created_ms,size_bytes,inlined,ticks,deopt_ms,deopt_kind,deopt_reason,turbo_file
         hot,1,turbofan,,4.0,512,helper,8,12.0,eager,wrong map,",
    ),
    (
        "deopt_sites",
        "name",
        "name,script,line,col,kind,reason,deopts,lost_code,first_ms,last_ms
         helper,/app/main.js,8,1,eager,wrong map,1,1,12.0,12.0",
    ),
    (
        "deopt_stacks",
        "depth",
        "time_ms,depth,name,script,line,col,kind,reason
         12.0,0,helper,/app/main.js,8,1,eager,wrong map
         12.0,1,hot,/app/main.js,5,1,eager,wrong map",
    ),
    (
        "bailouts",
        "name",
        "name,script,line,col,reason,own_ticks
         big,/app/node_modules/lib/index.js,2,3,Function is too big to be optimized,2",
    ),
    (
        "never_optimized",
        "name",
        "name,self_ticks,own_ticks,own_pct,bailout_reason
         big,2,2,10.0,Function is too big to be optimized
         main,2,2,10.0,",
    ),
    (
        "ic_sites",
        "name",
        "name,script,line,col,kind,property,worst_state,maps,own_ticks
         hot,/app/main.js,4,7,LoadIC,x,polymorphic,2,9",
    ),
    (
        "segments",
        "segment_id",
        "label,start_ms,end_ms,ticks,ticks_before,machine_code_bytes,machine_code_bytes_so_far,optimizations,deopts
         (start),0.0,4.0,4,0,0,0,0,0
         work,4.0,12.0,8,4,512,512,1,1
         io,12.0,16.0,4,12,0,512,0,0
         (after io),16.0,20.0,4,16,0,512,0,0",
    ),
    (
        "segment_vm_states",
        "first_segment_id, vm_state",
        "label,vm_state,ticks,pct
         (start),js,4,100.0
         work,js,8,100.0
         io,js,4,100.0
         (after io),gc,3,75.0
         (after io),other,1,25.0",
    ),
    (
        "segment_functions",
        "first_segment_id, name",
        "label,name,self_ticks,own_ticks,self_pct
         (start),big,2,2,50.0
         (start),main,2,2,50.0
         work,helper,3,3,37.5
         work,hot,5,5,62.5
         io,ArrayPush,4,0,100.0
         io,hot,0,4,0.0
         (after io),(garbage collector),3,0,75.0
         (after io),(unknown),1,0,25.0",
    ),
    (
        "spans",
        "start_ms",
        "label,start_ms,end_ms,duration_ms,ticks,overlap_ticks,overlap_pct
         io,12.0,16.0,4.0,4,0,0.0",
    ),
];

fn check(log_before: Option<LogBuilder>, run: u32) {
    let mut store = v8prof::Store::open_in_memory().unwrap();
    for log in log_before.into_iter().chain([log()]) {
        store.import(log.text.as_bytes(), &Default::default()).unwrap();
    }
    for (view, order, csv) in EXPECTED {
        let expected: String = csv.lines().map(|line| format!("{}\n", line.trim_start())).collect();
        let columns = csv.lines().next().unwrap().replace("run_id", "1 AS run_id");
        let sql = format!("SELECT {columns} FROM {view} WHERE run_id = {run} ORDER BY {order}");
        assert_eq!(store.csv(&sql), expected, "{view}");
    }
}

#[test]
fn each_view_gives_the_figures_of_the_log() {
    check(None, 1);
}

#[test]
fn another_run_in_the_store_changes_no_figure() {
    check(Some(log().tick(0x1020)), 2);
}

#[test]
fn no_public_view_lacks_an_expectation() {
    // The one view of two runs is checked with the comparisons.
    for view in catalog::views().iter().filter(|view| view.name != "function_diff") {
        assert!(EXPECTED.iter().any(|expected| expected.0 == view.name), "{}", view.name);
    }
}
