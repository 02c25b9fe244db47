//! Logs recorded on the spot, checked against what other tools say.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use tempfile::tempdir;
use v8prof::Store;

use crate::common::{Ask, NODE_MAJORS, import, node, project_file, record_log, stdout_of, tool};
use crate::{note, rows};

fn program(name: &str) -> String {
    project_file("tests/naming/programs").join(name).to_str().unwrap().into()
}

fn record(major: u32, arguments: &[&str]) -> String {
    let folder = tempdir().unwrap();
    String::from_utf8_lossy(&fs::read(record_log(major, folder.path(), arguments)).unwrap()).into()
}

fn self_ticks(store: &Store, condition: &str) -> i64 {
    store.number(&format!("SELECT coalesce(sum(self_ticks), 0) FROM function_ticks WHERE {condition}"))
}

/// The path and start of the library with V8 in it.
fn v8_library(log: &str) -> (&str, u64) {
    let libraries = log.lines().filter_map(|line| line.strip_prefix("shared-library,")?.split_once(",0x"));
    let holds_v8 = libraries.filter(|(path, _)| path.contains("/libnode.") || path.ends_with("/node"));
    let (path, rest) = holds_v8.max_by_key(|(path, _)| path.contains("/libnode.")).unwrap();
    (path, u64::from_str_radix(rest.split(',').next().unwrap(), 16).unwrap())
}

#[test]
#[ignore = "needs Node"]
fn nearly_every_sampled_address_has_a_name() {
    for major in NODE_MAJORS {
        let log = record(major, &[&program(if major >= 14 { "compile.js" } else { "parse.js" })]);
        // V8 writes a pc of 0 for a sample that it failed to take.
        let spoiled = log.lines().filter(|line| line.starts_with("tick,0x0,")).count() as i64;
        let mut store = import(&log);
        let (all, unknown) = (self_ticks(&store, "1"), self_ticks(&store, "category = 'unknown'"));
        println!("Node {major}: {unknown} of {all} ticks unknown, {spoiled} spoiled");
        assert!((unknown - spoiled) * 100 <= all, "Node {major}");
        assert_eq!(note(&mut store, "symbols_missing"), "", "Node {major}");
        assert!(self_ticks(&store, "category = 'builtin'") * 50 > all, "Node {major}");
    }
}

#[test]
#[ignore = "needs Node"]
fn node_20s_builtins_match_a_run_without_the_copy() {
    let leading = |arguments: &[&str]| {
        let sql = "SELECT name FROM function_ticks WHERE category = 'builtin' ORDER BY self_ticks DESC LIMIT 12";
        rows(&mut import(record(20, arguments)), sql)
    };
    let compile = program("compile.js");
    let (copied, control) = (leading(&[&compile]), leading(&["--no-short-builtin-calls", &compile]));
    println!("{copied:?}\n{control:?}");
    assert!(control[..2].iter().all(|name| copied.contains(name)));
    assert!(copied[..2].iter().all(|name| control.contains(name)));
}

#[test]
#[ignore = "needs Node and nm"]
fn native_names_match_nm() {
    for major in [12, 20, 26] {
        let log = record(major, &[&program("parse.js")]);
        let (path, start) = v8_library(&log);
        let listing = stdout_of(Command::new("nm").args(["-S", "--defined-only", path]));
        let mut extents = HashMap::<_, Vec<_>>::new();
        for line in listing.lines() {
            let [address, size, _, name] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            let [address, size] = [address, size].map(|hex| u64::from_str_radix(hex, 16).unwrap());
            extents.entry(name).or_default().push(start + address..start + address + size);
        }
        let sql = format!(
            "SELECT f.symbol, group_concat(t.pc, ' ') FROM ticks t JOIN stacks s ON s.id = t.stack_id
             JOIN functions f ON f.id = s.function_id
             WHERE f.library = '{path}' AND f.symbol IS NOT NULL AND t.vm_state <> 'external' GROUP BY f.id"
        );
        let functions = rows(&mut import(&log), &sql);
        // Overloads share a function, whose symbol is that of the lowest address sampled.
        let agrees = |row: &&String| {
            let (symbol, pcs) = row.split_once(',').unwrap();
            pcs.split(' ').any(|pc| extents[symbol].iter().any(|extent| extent.contains(&pc.parse().unwrap())))
        };
        let agreeing = functions.iter().filter(agrees).count();
        println!("Node {major}: {agreeing} of {}", functions.len());
        // The rest were sampled only as a callback, or their symbol only in the collector.
        assert!(functions.len() >= 10 && agreeing * 10 >= functions.len() * 8, "Node {major}");
    }
}

#[test]
#[ignore = "needs Node"]
fn another_nodes_binary_gives_no_names() {
    let logs = [12, 18, 20, 22, 24].map(|major| record(major, &["-e", "0"]));
    for (log, other) in logs.iter().zip(logs.iter().cycle().skip(1)) {
        let (own, wrong) = (v8_library(log).0, v8_library(other).0);
        let mut store = import(log.replace(own, wrong));
        let categories = format!("SELECT DISTINCT category FROM functions WHERE library = '{wrong}'");
        assert_eq!(rows(&mut store, &categories), ["library"], "{wrong} for {own}");
        assert!(note(&mut store, "symbols_missing").contains("another build"));
    }
}

#[test]
#[ignore = "needs Node"]
fn a_function_inlined_from_another_file_has_the_hot_line_of_cpu_prof() {
    for major in [12, 20, 26] {
        let folder = tempdir().unwrap();
        let arguments = ["--cpu-prof", "--cpu-prof-name=out.json", &program("caller.js")];
        stdout_of(Command::new(node(major)).current_dir(folder.path()).args(arguments));
        let profile: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
        // Before Node 26 it gives inlined ticks the right line, but under the caller's name.
        let nodes = profile["nodes"].as_array().unwrap().iter();
        let ours = nodes.filter(|node| node["callFrame"]["url"].as_str().unwrap().contains("/programs/calle"));
        let (mut hot, mut all) = (0.0, 0.0);
        for entry in ours.flat_map(|node| node["positionTicks"].as_array().into_iter().flatten()) {
            all += entry["ticks"].as_f64().unwrap();
            hot += entry["ticks"].as_f64().filter(|_| entry["line"] == 3).unwrap_or(0.0);
        }

        let store = import(record(major, &[&program("caller.js")]));
        let ticks = |condition| store.number(&format!("SELECT sum(ticks) FROM line_ticks WHERE {condition}")) as f64;
        let share =
            ticks("name = 'mix' AND script LIKE '%callee.js' AND line = 3") / ticks("script LIKE '%/calle_.js'");
        println!("Node {major}: {share:.3}, and by --cpu-prof {:.3}", hot / all);
        assert!(share > 0.5 && (share - hot / all).abs() < 0.25, "Node {major}");
        let in_own_code = store.number("SELECT total(self_ticks) > 0.5 * (SELECT self_ticks FROM function_ticks WHERE name = 'mix') FROM code_ticks WHERE name = 'mix'");
        assert_eq!(in_own_code, 0, "Node {major} did not inline it");
    }
}

#[test]
#[ignore = "needs Node and esbuild"]
fn a_minified_bundle_reports_typescript() {
    let folder = tempdir().unwrap();
    let bundle = folder.path().join("out.js").to_str().unwrap().to_owned();
    for map in ["--sourcemap", "--sourcemap=inline"] {
        let arguments = [&program("bundled.ts"), "--bundle", "--minify", map, &format!("--outfile={bundle}")];
        stdout_of(Command::new(tool("node_modules/.bin/esbuild")).args(arguments));
        let mut store = import(record(22, &[&bundle]));
        let sql =
            "SELECT name, substr(script, -8), line FROM line_ticks WHERE script NOT LIKE 'node:%' ORDER BY ticks DESC";
        assert_eq!(rows(&mut store, sql)[0], "checksum,/hash.ts,4", "{map}");
    }
}

#[test]
#[ignore = "needs Node"]
fn blocked_threads_are_waiting_even_with_a_stripped_libc() {
    let folder = tempdir().unwrap();
    let stripped = folder.path().join("libc.so.6").to_str().unwrap().to_owned();
    for (major, wait) in
        [8, 12, 20, 26].into_iter().flat_map(|major| ["child", "atomics", "timers"].map(|wait| (major, wait)))
    {
        let log = record(major, &[&program("waits.js"), wait]);
        let libc = log.split([',', '"']).find(|field| field.ends_with("/libc.so.6")).unwrap();
        strip(libc, &stripped);
        for store in [import(&log), import(log.replace(libc, &stripped))] {
            let busiest = store.number("SELECT max(self_ticks) FROM function_ticks WHERE category <> 'wait'");
            // Node 26 does not sample an idle event loop.
            let waits = self_ticks(&store, "category = 'wait'");
            assert!(
                waits > busiest || (major, wait) == (26, "timers") || (wait == "timers" && waits > 30),
                "Node {major}, {wait}"
            );
        }
    }
}

#[test]
#[ignore = "needs objcopy, objdump and an x64 glibc"]
fn a_futex_call_in_a_stripped_libc_is_waiting() {
    let folder = tempdir().unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mapping = maps.lines().find(|line| line.ends_with("/libc.so.6") && line.contains("r-xp")).unwrap();
    let fields: Vec<&str> = mapping.split_whitespace().collect();
    let (from, to) = fields[0].split_once('-').unwrap();
    let hex = |text: &str| u64::from_str_radix(text.trim().trim_end_matches(':'), 16).unwrap();
    let (libc, extent) = (fields[fields.len() - 1], hex(to) - hex(from) + hex(fields[2]));
    let stripped = folder.path().join("libc.so.6").to_str().unwrap().to_owned();
    strip(libc, &stripped);

    let listing = stdout_of(Command::new("objdump").args(["-d", "--no-show-raw-insn", &stripped]));
    let lines: Vec<&str> = listing.lines().collect();
    let calls =
        lines.windows(3).filter(|lines| lines[0].ends_with("$0xca,%eax") && lines[1].trim_end().ends_with("syscall"));
    let returns = calls.filter_map(|lines| lines[2].split_once('\t')).map(|(address, _)| hex(address));
    let start = 0x7000_0000;
    let log =
        crate::common::LogBuilder::new().line(&format!("shared-library,{stripped},{start:#x},{:#x},0", start + extent));
    let store = returns.fold(log, |log, address| log.tick(start + address)).import();
    assert!(self_ticks(&store, "name = '(futex call)' AND category = 'wait'") > 0);
    assert_eq!(self_ticks(&store, "category = 'library'"), 0);
}

#[test]
#[ignore = "needs Node"]
fn webassembly_has_its_category() {
    for major in [12, 16, 20, 26] {
        let mut store = import(record(major, &[&program("wasm.js")]));
        let sql = "SELECT name FROM function_ticks WHERE category = 'wasm' ORDER BY self_ticks DESC";
        assert_eq!(rows(&mut store, sql)[0], "wasm-function[0]", "Node {major}");
    }
}

/// Copies a library without its symbol table, and without the links to its debug file.
fn strip(library: &str, copy: &str) {
    stdout_of(Command::new("objcopy").args(["-S", "-R", ".gnu_debuglink", "-R", ".note.gnu.build-id", library, copy]));
}
