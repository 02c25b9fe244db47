//! What differs between V8 versions: escaping, tier markers and the numbers of VM states.

use crate::common::{Ask, import};

/// The name and script that a `code-creation` field comes to.
fn decoded(version: &str, field: &str) -> (String, String) {
    let store = import(format!(
        "v8-version,{version},1,1,0\ncode-creation,LazyCompile,10,1,0x1000,16,{field},0x90,~\ntick,0x1001,5,0,0x0,0\n"
    ));
    assert_eq!(store.number("SELECT count(*) FROM import_notes"), 0, "{field}");
    let sql = "SELECT name, script FROM function_ticks WHERE line = 3 AND col = 4";
    store.connection().query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap()
}

#[test]
fn names_and_paths_come_through_each_way_of_escaping() {
    let escaped_path = r"C:\\my app\\\xe9\x2C\ud83d\ude00.js";
    for (version, field) in [
        ("6,2", r#""GET /a,b "größe日本" C:\my app\é,😀.js:3:4""#.to_owned()),
        (
            "6,8",
            r#"GET /a\x2Cb "gr\xfffffff6\xffffffdfe\u65e5\u672c" C:\my app\\xffffffe9\x2C\ud83d\ude00.js:3:4"#.into(),
        ),
        ("7,8", format!(r#"GET /a\x2Cb "gr\xf6\xdfe\u65e5\u672c" {escaped_path}:3:4"#)),
        ("8,4", format!(r#"GET /a\x2Cb "gr\xf6\xdfe\u65e5\u672c" {escaped_path}:3:4"#)),
        ("9,4", format!(r#"GET /a,b "größe日本" {escaped_path}:3:4"#)),
        ("14,6", format!(r#"GET /a,b "größe日本" {escaped_path}:3:4"#)),
    ] {
        let expected = (r#"GET /a,b "größe日本""#.into(), r"C:\my app\é,😀.js".into());
        assert_eq!(decoded(version, &field), expected, "{version}");
    }
}

#[test]
fn a_name_may_hold_line_breaks() {
    for (version, field) in
        [("6,2", "\"a\n\nb,c /a.js:3:4\""), ("7,8", r"a\n\nb\x2Cc /a.js:3:4"), ("12,4", "a\n\nb,c /a.js:3:4")]
    {
        assert_eq!(decoded(version, field).0, "a\n\nb,c", "{version}");
    }
}

#[test]
fn from_node_16_a_backslash_in_a_name_is_no_escape() {
    assert_eq!(decoded("9,4", r"a\x2Cb\n /a.js:3:4").0, r"a\x2Cb\n");
}

#[test]
fn names_and_scripts_are_told_apart_when_both_have_spaces() {
    for (field, name, script) in [
        ("get val /my app/a.js:3:4", "get val", "/my app/a.js"),
        (" /my app/a.js:3:4", "(anonymous)", "/my app/a.js"),
        ("resolve node:path:3:4", "resolve", "node:path"),
        ("esm file:///app/d%C3%A9%20x/e.mjs:3:4", "esm", "/app/dé x/e.mjs"),
        ("ev :3:4", "ev", "(eval)"),
        ("f lib/a.js:3:4", "f", "lib/a.js"),
    ] {
        assert_eq!(decoded("12,4", field), (name.into(), script.into()));
    }
}

#[test]
fn markers_name_tiers() {
    for (version, marker, tier) in [
        ("14,6", "~", "interpreter"),
        ("14,6", "", "interpreter"),
        ("14,6", "^", "baseline"),
        ("14,6", "+'", "maglev"),
        ("14,6", "o+", "maglev"),
        ("14,6", "o*'", "turbofan"),
        ("9,4", "+", "turboprop"),
        ("5,1", "*", "crankshaft"),
        ("5,1", "~", "fullcodegen"),
        ("14,6", "?", "unknown"),
    ] {
        let mut store =
            import(format!("v8-version,{version},1,1,0\ncode-creation,JS,13,1,0x1000,16,f /a.js:1:1,0x90,{marker}\n"));
        assert_eq!(store.csv("SELECT tier FROM code_objects"), format!("tier\n{tier}\n"), "{version} {marker}");
        let notes = store.number("SELECT count(*) FROM import_notes WHERE kind = 'unknown_marker'");
        assert_eq!(notes, i64::from(tier == "unknown"));
    }
}

#[test]
fn vm_states_follow_the_numbering_of_the_log() {
    let since_10 = "js gc parser bytecode_compiler compiler other external";
    for (version, states) in [
        ("6,2", "js gc compiler other external idle parser bytecode_compiler unknown".to_owned()),
        ("6,8", format!("{since_10} idle unknown")),
        ("7,8", format!("{since_10} idle unknown")),
        ("8,4", format!("{since_10} atomics_wait idle")),
        ("14,6", format!("{since_10} atomics_wait idle logging idle_external unknown")),
    ] {
        let ticks: String =
            (0..states.split(' ').count()).map(|state| format!("tick,0x1,{state},0,0x0,{state}\n")).collect();
        let csv = import(format!("v8-version,{version},1,1,0\n{ticks}")).csv("SELECT vm_state FROM ticks ORDER BY id");
        assert_eq!(csv.lines().skip(1).collect::<Vec<_>>().join(" "), states, "{version}");
    }
}

#[test]
fn unknown_records_and_states_are_counted_and_extra_fields_tolerated() {
    let mut store = import(
        "v8-version,12,4,1,1,0\ncode-creation,Builtin,2,1,0x1000,16,B\nnovelty,1\nnovelty,2\n\
         code-move,0x1000,0x2000,extra\ntick,0x2001,5,0,0x0,99\n",
    );
    assert_eq!(store.csv("SELECT kind, count FROM import_notes"), "kind,count\nunknown_record,2\nunknown_state,1\n");
    assert_eq!(store.number("SELECT first_line FROM import_notes WHERE kind = 'unknown_record'"), 3);
    assert_eq!(store.csv("SELECT skipped_lines, unknown_ticks FROM run_summary"), "skipped_lines,unknown_ticks\n2,0\n");
}
