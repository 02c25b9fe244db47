//! Adds ticks up in every way that the views need.

use std::hash::Hash;

use foldhash::HashMap;

use super::{Samples, inclusive};
use crate::model::{Category, CodeId, FunctionId, Id, LineId, VmState};
use crate::parallel;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Counts {
    pub self_ticks: u32,
    pub own_ticks: u32,
    /// Those of the self ticks that no JavaScript function owns.
    pub unowned_ticks: u32,
}

/// Every list is sorted by its key, which is the order that the tables are stored in.
#[derive(Default)]
pub(crate) struct Totals {
    pub ticks: usize,
    pub unknown_ticks: u32,
    pub library_ticks: u32,
    pub wait_ticks: u32,
    /// By segment label and state.
    pub states: Vec<((u32, VmState), u32)>,
    /// With the total ticks.
    pub functions: Vec<(FunctionId, Counts, u32)>,
    /// By the function that owns the code, inlining aside.
    pub code: Vec<((FunctionId, Option<CodeId>), Counts)>,
    /// By caller and callee.
    pub edges: Vec<((FunctionId, FunctionId), u32)>,
    pub lines: Vec<(LineId, u32)>,
    /// By own function and the other function that the tick was in.
    pub spent_in: Vec<((FunctionId, FunctionId), u32)>,
    /// By segment label and function.
    pub labels: Vec<((u32, FunctionId), Counts)>,
    /// Segment, its ticks and its hottest function.
    pub segments: Vec<(u32, usize, FunctionId)>,
}

pub(super) fn sorted<K: Ord + Copy + Hash, V>(map: HashMap<K, V>) -> Vec<(K, V)> {
    let mut entries: Vec<_> = map.into_iter().collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    entries
}

impl Totals {
    pub fn of(samples: &Samples) -> Self {
        let mut totals = Self { ticks: samples.ticks.len(), ..Self::default() };
        let (counts, (inclusive, edges)) =
            parallel::join(|| totals.count_innermost(samples), || inclusive::count(samples));
        let functions = counts.into_iter().zip(inclusive).enumerate().filter(|(_, (_, total))| *total > 0);
        totals.functions = functions.map(|(index, (counts, total))| (FunctionId::at(index), counts, total)).collect();
        totals.edges = edges;
        totals
    }

    /// Counts what depends only on the top of each stack. Returns self and own ticks by function.
    fn count_innermost(&mut self, samples: &Samples) -> Vec<Counts> {
        let mut functions = vec![Counts::default(); samples.categories.len()];
        let mut code = HashMap::<_, Counts>::default();
        let mut labels = HashMap::<_, Counts>::default();
        let (mut states, mut lines, mut spent_in) = (HashMap::default(), HashMap::default(), HashMap::default());

        let mut in_segment = HashMap::<FunctionId, Counts>::default();
        for ticks in samples.ticks.chunk_by(|a, b| a.segment == b.segment) {
            let label = samples.labels[ticks[0].segment as usize];
            for tick in ticks {
                *states.entry((label, tick.state)).or_insert(0) += 1;
                let leaf = samples.frame(tick.stack);
                let own = samples.own_frame(tick.stack);
                let counts = in_segment.entry(leaf.function).or_default();
                counts.self_ticks += 1;
                counts.unowned_ticks += u32::from(own.is_none());
                let holder = |code| samples.stack(tick.stack).find(|frame| frame.code == code && !frame.inlined);
                code.entry((holder(leaf.code).unwrap_or(leaf).function, leaf.code)).or_default().self_ticks += 1;

                let Some(own) = own else { continue };
                in_segment.entry(own.function).or_default().own_ticks += 1;
                // A frame that V8 skipped has no code to count for.
                if let Some(holder) = holder(own.code).filter(|_| own.code.is_some() || own == leaf) {
                    code.entry((holder.function, own.code)).or_default().own_ticks += 1;
                }
                if own.function != leaf.function {
                    *spent_in.entry((own.function, leaf.function)).or_insert(0) += 1;
                }
                if let Some(line) = tick.line {
                    *lines.entry(line).or_insert(0) += 1;
                }
            }
            let heat = |(function, counts): &(&FunctionId, &Counts)| {
                (counts.own_ticks, counts.self_ticks, std::cmp::Reverse(**function))
            };
            if let Some((hottest, _)) = in_segment.iter().max_by_key(heat) {
                self.segments.push((ticks[0].segment, ticks.len(), *hottest));
            }
            for (function, counts) in in_segment.drain() {
                for sum in [&mut functions[function], labels.entry((label, function)).or_default()] {
                    sum.self_ticks += counts.self_ticks;
                    sum.own_ticks += counts.own_ticks;
                    sum.unowned_ticks += counts.unowned_ticks;
                }
            }
            // One long segment must not make every later, short one walk a large table.
            in_segment.shrink_to(16);
        }

        for (category, counts) in samples.categories.iter().zip(&functions) {
            match category {
                Category::Unknown => self.unknown_ticks += counts.self_ticks,
                Category::Library => self.library_ticks += counts.self_ticks,
                Category::Wait => self.wait_ticks += counts.self_ticks,
                _ => {}
            }
        }
        self.states = sorted(states);
        self.lines = sorted(lines);
        self.spent_in = sorted(spent_in);
        self.code = sorted(code);
        self.labels = sorted(labels);
        functions
    }
}
