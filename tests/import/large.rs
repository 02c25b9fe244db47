//! Logs that span many chunks, batches and blocks, which threads share between them.

use std::collections::{BTreeMap, BTreeSet};

use v8prof::rows::{CallEdge, FunctionTicks};
use v8prof::{ImportOptions, Selection, Store, TreeOptions};

use crate::common::{Ask, LogBuilder};

const FUNCTIONS: u64 = 24;

/// Recursive stacks, innermost first, with some 160,000 nodes between them.
fn stacks() -> Vec<Vec<u64>> {
    let function = |tick: u64, depth: u64| xxhash_rust::xxh3::xxh3_64_with_seed(&depth.to_le_bytes(), tick);
    (0..9000).map(|tick| (0..10 + tick % 21).map(|depth| function(tick, depth) % FUNCTIONS).collect()).collect()
}

fn address(function: u64) -> u64 {
    (function + 1) << 12
}

fn log() -> String {
    let define = |log: LogBuilder, n| log.code(&format!("f{n}"), address(n)..address(n) + 256);
    let log = (0..FUNCTIONS).fold(LogBuilder::new(), define);
    let sample = |log: LogBuilder, stack: &Vec<u64>| {
        log.ticks(1, 0, &stack.iter().map(|n| address(*n) + 16).collect::<Vec<_>>())
    };
    stacks().iter().fold(log, sample).text
}

/// For each key, how many stacks have it.
fn count<K: Ord>(stacks: &[Vec<u64>], keys: impl Fn(&[u64]) -> BTreeSet<K>) -> BTreeMap<K, u64> {
    let mut counts = BTreeMap::new();
    for key in stacks.iter().flat_map(|stack| keys(stack)) {
        *counts.entry(key).or_default() += 1;
    }
    counts
}

#[test]
fn totals_equal_a_plain_count_whether_stored_or_read_back() {
    let (folder, stacks) = (tempfile::tempdir().unwrap(), stacks());
    let mut store = Store::open(folder.path().join("large.db")).unwrap();
    store.import(log().as_bytes(), &ImportOptions::default()).unwrap();
    assert!(store.number("SELECT count(*) FROM stacks") > 140_000);

    // Tick n is at n + 1 ms.
    for (times, ticks) in [([None, None], 0..9000), ([Some(2001.0), None], 2000..9000), ([None, Some(11.0)], 0..10)] {
        let (mut selection, stacks) = (Selection::default(), &stacks[ticks]);
        [selection.from_ms, selection.to_ms] = times;
        let scope = store.select(&selection).unwrap();
        let name = |function: &u64| format!("f{function}");

        let totals = scope.report::<FunctionTicks>().unwrap().into_iter().map(|row| (row.name, row.total_ticks));
        assert_eq!(totals.collect::<BTreeMap<_, _>>(), count(stacks, |stack| stack.iter().map(name).collect()));
        let edges = scope.report::<CallEdge>().unwrap().into_iter().map(|row| ((row.caller, row.callee), row.ticks));
        let calls = |stack: &[u64]| stack.windows(2).map(|pair| (name(&pair[1]), name(&pair[0]))).collect();
        assert_eq!(edges.collect::<BTreeMap<_, _>>(), count(stacks, calls));

        let (mut options, mut roots) = (TreeOptions::default(), BTreeMap::new());
        options.max_depth = Some(1);
        scope
            .tree(&options, |row| Ok(roots.insert(row.name.to_owned(), u64::from(row.total_ticks)).is_none()))
            .unwrap();
        assert_eq!(roots, count(stacks, |stack| stack.last().map(name).into_iter().collect()));
    }
}

#[test]
fn a_script_longer_than_a_chunk_keeps_its_text_and_so_do_its_neighbours() {
    let (escaped, text) = (r"a\x2C\xe4\u65e5\ud83d\ude00\\\n", "a,ä日😀\\\n");
    let lengths = [3, 40_000, 2, 30_000, 0, 1];
    let add = |log: LogBuilder, (length, id): (&usize, u32)| {
        log.line(&format!("script-source,{id},/app/{id}.js,{}", escaped.repeat(*length)))
    };
    let store = lengths.iter().zip(0..).fold(LogBuilder::new(), add).import();
    for (id, length) in lengths.into_iter().enumerate() {
        let sql = "SELECT text FROM scripts JOIN sources ON sources.id = source_id WHERE url = ?";
        let stored: String = store.connection().query_row(sql, [format!("/app/{id}.js")], |row| row.get(0)).unwrap();
        assert!(stored == text.repeat(length), "script {id}");
    }
}
