//! The importer against a naive model, and against logs with fields swapped for nonsense.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use v8prof::{Error, Store, catalog};

use crate::common::{Ask, LogBuilder};

#[derive(Clone, Debug)]
enum Event {
    Create(u8, Range<u64>),
    Move(u64, u64),
    /// Takes this many outer frames from the last tick, as real stacks do.
    Tick(Vec<u64>, usize),
    Mark,
}

fn event() -> impl Strategy<Value = Event> {
    // Few addresses, so that code often overlaps and moves often hit.
    let start = || (1..12u64).prop_map(|slot| slot * 16);
    prop_oneof![
        3 => (0..6u8, start(), 1..40u64).prop_map(|(name, start, size)| Event::Create(name, start..start + size)),
        2 => (start(), start()).prop_map(|(from, to)| Event::Move(from, to)),
        6 => (vec(1..220u64, 1..4), 0..6usize).prop_map(|(stack, kept)| Event::Tick(stack, kept)),
        1 => Just(Event::Mark),
    ]
}

/// The log, and for each tick the number of marks before it and its stack from the outside in.
fn play(events: &[Event]) -> (String, Vec<(usize, Vec<String>)>) {
    let (mut log, mut live, mut ticks) = (LogBuilder::new(), Vec::<(String, Range<u64>)>::new(), Vec::new());
    let (mut marks, mut last) = (0, Vec::new());
    let place = |live: &mut Vec<(String, Range<u64>)>, name, extent: Range<u64>| {
        live.retain(|(_, other)| other.end <= extent.start || extent.end <= other.start);
        live.push((name, extent));
    };
    for event in events.iter().cloned() {
        match event {
            Event::Create(name, extent) => {
                log = log.code(&format!("f{name}"), extent.clone());
                place(&mut live, format!("f{name}"), extent);
            }
            Event::Move(from, to) => {
                log = log.line(&format!("code-move,{from:#x},{to:#x}"));
                if let Some(index) = live.iter().position(|code| code.1.start == from) {
                    let (name, extent) = live.remove(index);
                    place(&mut live, name, to..to + extent.end - from);
                }
            }
            Event::Tick(inner, kept) => {
                last = [&inner, &last[last.len().saturating_sub(kept)..]].concat();
                log = log.ticks(1, 0, &last);
                let name = |address: &u64| live.iter().find(|code| code.1.contains(address)).map(|code| code.0.clone());
                let callers = last[1..].iter().rev().filter_map(name);
                ticks.push((marks, callers.chain([name(&last[0]).unwrap_or("(unknown)".into())]).collect()));
            }
            Event::Mark => (log, marks) = (log.mark("m"), marks + 1),
        }
    }
    (log.text, ticks)
}

/// Hands its bytes out in pieces of the given sizes.
struct Pieces<'a, I>(&'a [u8], I);

impl<I: Iterator<Item = usize>> Read for Pieces<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let size = self.1.next().unwrap().min(buffer.len());
        self.0.read(&mut buffer[..size])
    }
}

const STACKS: &str = "
    WITH RECURSIVE paths(id, path) AS (
      SELECT s.id, name FROM stacks AS s JOIN functions AS f ON f.id = function_id WHERE parent_id IS NULL
      UNION ALL
      SELECT s.id, path || ' ' || name FROM paths JOIN stacks AS s ON parent_id = paths.id JOIN functions AS f ON f.id = function_id)
    SELECT (SELECT count(*) FROM segments AS s WHERE s.segment_id < t.segment_id) AS marks, path
    FROM ticks AS t JOIN paths ON paths.id = stack_id ORDER BY t.id";

/// The importer reads this much at a time.
const CHUNK_BYTES: usize = 256 << 10;

const NONSENSE: &[&str] = &[
    "",
    "0",
    "-1",
    "0x0",
    "0x1000",
    "0xffffffffffffffff",
    "4294967295",
    "4294967296",
    "999999999999999999",
    "-999999999999999999",
    "\"",
    "\\",
    "\\u12",
    "\\x",
    "\n",
    "\0",
    "é",
    "*",
    "C0O4294967295I0",
    "F0O0I0",
    " :0:0",
    "<>",
    "<a:4294967295:4294967295>",
    "6",
    "+f",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn stacks_and_totals_are_the_models(events in vec(event(), 1..80), sizes in vec(1..300usize, 1..8), edge: Index) {
        let (log, ticks) = play(&events);
        // Padding puts the end of the first chunk at a random byte of the log.
        let padded = format!("out {}\n{log}", "x".repeat(CHUNK_BYTES - 5 - edge.index(log.len())));
        let mut store = Store::open_in_memory().unwrap();
        store.import(Pieces(padded.as_bytes(), sizes.into_iter().cycle()), &Default::default()).unwrap();

        let stacks: String = ticks.iter().map(|(marks, stack)| format!("{marks},{}\n", stack.join(" "))).collect();
        prop_assert_eq!(store.csv(STACKS), format!("marks,path\n{stacks}"));

        let names: BTreeMap<_, _> = ticks.iter().flat_map(|tick| &tick.1).map(|name| {
            let on_top = ticks.iter().filter(|tick| tick.1.last() == Some(name)).count();
            (name, (on_top, ticks.iter().filter(|tick| tick.1.contains(name)).count()))
        }).collect();
        let totals: String = names.iter().map(|(name, (on_top, total))| format!("{name},{on_top},{total}\n")).collect();
        prop_assert_eq!(crate::profile(&mut store, 1), format!("name,self_ticks,total_ticks\n{totals}"));
    }

    #[test]
    fn nonsense_in_any_field_is_imported_or_refused(swaps in vec((any::<Index>(), select(NONSENSE)), 1..12)) {
        let log = crate::sample()
            .line("shared-library,/app/node,0x9000,0xa000,0")
            .line("new,CodeRange,0x100000,0")
            .builtin("B", 0x5000..0x5100)
            .function("hot /app/main.js:1:2", 0x4000..0x4100, "*")
            .line(&format!("code-source-info,0x4000,1,0,15,C0O1I0,F0O1,S{:#x}", LogBuilder::sfi("parse /app/main.js:1:10")))
            .line("timer-event-start,t,{time}")
            .ticks(2, 0, &[0x5010, 0x4010, 0x9010])
            .line("code-deopt,{time},64,0x4000,0,1,deopt-eager,</app/main.js:1:2> inlined at </app/main.js:1:3>,why")
            .line("LoadIC,0x1010,{time},1,1,0,1,0x100,x,,")
            .line("code-move,0x4000,0x6000")
            .line("code-disable-optimization,hot,why");
        let mut fields: Vec<String> = log.text.split_inclusive([',', '\n']).map(String::from).collect();
        for (index, nonsense) in swaps {
            let field = index.get_mut(&mut fields);
            field.replace_range(..field.len() - 1, nonsense);
        }
        let mut store = Store::open_in_memory().unwrap();
        match store.import(fields.concat().as_bytes(), &Default::default()) {
            Err(error) => prop_assert!(matches!(error, Error::BadLog { .. }), "{error}"),
            Ok(_) => {
                for view in catalog::views() {
                    store.csv(&format!("SELECT * FROM {}", view.name));
                }
                let counted = store.number("SELECT coalesce(sum(self_ticks), 0) FROM function_ticks");
                prop_assert_eq!(counted, store.number("SELECT count(*) FROM ticks"));
            }
        }
    }
}
