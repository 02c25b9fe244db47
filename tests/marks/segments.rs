use v8prof::rows::{FunctionTicks, Segment};
use v8prof::{Selection, Store};

use crate::common::{Ask, LogBuilder, import};

fn two_functions() -> LogBuilder {
    LogBuilder::new().code("parse", 0x1000..0x1100).code("render", 0x2000..0x2100)
}

fn in_segment(store: &mut Store, label: &str) -> v8prof::Result<Vec<(String, u64, f64)>> {
    let mut selection = Selection::default();
    selection.segment = Some(label.into());
    let rows: Vec<FunctionTicks> = store.report(&selection)?;
    Ok(rows.into_iter().map(|row| (row.name, row.self_ticks, row.self_pct)).collect())
}

#[test]
fn every_form_of_mark_is_read_and_v8s_own_timers_are_not() {
    let mut store = LogBuilder::new()
        .line(r"code-creation,Script,9,10,0x5000,2, mark:load\x2C caf\xe9:1:1,0x5100,~")
        .line(r"script-source,7,mark:load\x2C caf\xe9,//1")
        .line(r"timer-event,a\x2C\xc3\xa9,20")
        .line("timer-event-start,V8.Execute,25")
        .line("timer-event-start,db,30")
        .line("timer-event-end,db,40")
        .line("mark,plain,50")
        .line("mark,\"no time, quoted\"")
        .import();
    assert_eq!(
        store.csv("SELECT label, kind, time_us FROM marks ORDER BY id"),
        "label,kind,time_us\n\"load, café\",instant,10\n\"a,é\",instant,20\ndb,start,30\ndb,end,40\nplain,instant,50\n\
         \"no time, quoted\",instant,50\n"
    );
    for table in ["functions", "code_objects", "scripts"] {
        assert_eq!(store.number(&format!("SELECT count(*) FROM {table}")), 0, "{table}");
    }
}

#[test]
fn one_call_is_one_mark_though_v8_logs_it_twice() {
    let store = LogBuilder::new()
        .line("code-creation,Script,9,10,0x5000,2, mark:a:1:1,0x5100,~")
        .line("code-creation,Script,2,11,0x6000,600, mark:a:1:1,0x5100,~")
        .line("timer-event,a,12")
        .line("code-creation,Script,9,20,0x5000,2, mark:a:1:1,0x5100,~")
        .import();
    assert_eq!(store.number("SELECT count(*) FROM marks"), 2);
}

#[test]
fn segments_count_their_own_ticks_code_and_deopts() {
    let mut store = two_functions()
        .ticks(2, 0, &[0x1000])
        .mark("work")
        .function("render /app/main.js:1:10", 0x3000..0x3040, "*")
        .ticks(3, 0, &[0x3000])
        .ticks(1, 1, &[0x9])
        .line("code-deopt,{time},64,0x3000,-1,5,deopt-eager,</app/main.js:1:20>,wrong map")
        .mark("idle")
        .mark("work")
        .function("render /app/main.js:1:10", 0x4000..0x4020, "*")
        .ticks(4, 0, &[0x1000])
        .import();
    assert_eq!(
        store.csv(
            "SELECT label, start_ms, end_ms, ticks, ticks_before, machine_code_bytes AS bytes,
                    machine_code_bytes_so_far AS so_far, optimizations, deopts, hottest_function FROM segments"
        ),
        "label,start_ms,end_ms,ticks,ticks_before,bytes,so_far,optimizations,deopts,hottest_function\n\
         (start),0.0,2.0,2,0,0,0,0,0,parse\nwork,2.0,6.0,4,2,64,64,1,1,render\nidle,6.0,6.0,0,6,0,64,0,0,\n\
         work,6.0,10.0,4,6,32,96,1,0,parse\n"
    );
    assert_eq!(
        store.csv("SELECT vm_state, ticks, pct FROM segment_vm_states WHERE label = 'work' ORDER BY 1"),
        "vm_state,ticks,pct\ngc,1,12.5\njs,7,87.5\n"
    );
    let expected = [("parse", 4, 50.0), ("render", 3, 37.5), ("(garbage collector)", 1, 12.5)];
    assert_eq!(in_segment(&mut store, "work").unwrap(), expected.map(|(name, ticks, pct)| (name.into(), ticks, pct)));

    let mut late = Selection::default();
    late.from_ms = Some(8.5);
    let rows: Vec<Segment> = store.report(&late).unwrap();
    assert_eq!(rows.iter().map(|row| (row.segment_id, row.ticks)).collect::<Vec<_>>(), [(3, 2)]);
    // The filter is gone with its scope.
    assert_eq!(store.number("SELECT ticks FROM run_summary"), 10);
}

#[test]
fn overlapping_spans_count_a_tick_once_and_say_that_they_overlap() {
    let edge = |log: LogBuilder, record: &str| log.line(&format!("timer-event-{record},{{time}}")).tick(0x1000);
    let edges = ["start,a", "start,b", "start,a", "end,a", "end,a", "end,b", "start,open"];
    let mut store = edges.into_iter().fold(two_functions(), edge).import();
    assert_eq!(
        store.csv("SELECT label, start_ms, end_ms, ticks, overlap_ticks, overlap_pct FROM spans ORDER BY start_ms"),
        "label,start_ms,end_ms,ticks,overlap_ticks,overlap_pct\na,0.0,4.0,4,3,75.0\nb,1.0,5.0,4,3,75.0\n\
         a,2.0,3.0,1,1,100.0\nopen,6.0,,1,0,0.0\n"
    );
    assert_eq!(in_segment(&mut store, "a").unwrap(), [("parse".into(), 4, 100.0)]);
}

#[test]
fn an_unknown_label_lists_the_known_ones() {
    let mut store = two_functions().mark("load").tick(0x1000).import();
    let message = in_segment(&mut store, "laod").unwrap_err().to_string();
    assert!(message.contains("\"(start)\", \"load\""), "{message}");
}

#[test]
fn a_log_without_times_is_cut_by_order() {
    let tick = "tick,0x1000,0xbfff0000,0,0x0,0\n";
    let mut store = import(format!("code-creation,Stub,0x1000,64,\"s\"\n{tick}mark,second\n{tick}{tick}"));
    assert_eq!(
        store.csv("SELECT label, start_ms, ticks FROM segments"),
        "label,start_ms,ticks\n(start),,1\nsecond,,2\n"
    );
}
