//! Counts the ticks that have a function, or a call from one to another, anywhere on their stack.
//!
//! The stacks are visited in turn while a clock counts their ticks. What is on the path is charged
//! for the time until it leaves, so the work is in proportion to the nodes and not to the frames.

use foldhash::HashMap;

use super::totals::sorted;
use super::{Path, Samples};
use crate::model::{FunctionId, StackId};
use crate::parallel;

/// Runs from the first entry to the last exit, so recursion adds nothing.
#[derive(Clone, Copy, Default)]
struct Stopwatch {
    entries: u32,
    ticks: u32,
}

impl Stopwatch {
    fn enter(&mut self, clock: u32) {
        self.ticks = self.ticks.wrapping_sub(if self.entries == 0 { clock } else { 0 });
        self.entries += 1;
    }

    fn leave(&mut self, clock: u32) {
        self.entries -= 1;
        self.ticks = self.ticks.wrapping_add(if self.entries == 0 { clock } else { 0 });
    }
}

/// A caller, unless it is a root, and its callee.
type Call = (Option<FunctionId>, FunctionId);

#[derive(Default)]
struct Counter {
    functions: Vec<Stopwatch>,
    calls: Vec<Stopwatch>,
    places: HashMap<Call, u32>,
    /// For each node of the path: its function, and the place in `calls` of the call to it.
    entered: Vec<(FunctionId, u32)>,
    clock: u32,
}

impl Counter {
    fn of(samples: &Samples, stacks: &[StackId]) -> Self {
        let functions: Vec<_> = samples.frames.iter().map(|frame| frame.function).collect();
        let count = samples.categories.len();
        let mut counter = Self { functions: vec![Stopwatch::default(); count], ..Self::default() };
        let mut path = Path::default();
        for ticks in stacks.chunk_by(|a, b| a == b) {
            let kept = path.move_to(&samples.nodes, ticks[0]);
            counter.leave_all_but(kept);
            for node in &path.nodes[kept..] {
                counter.enter(functions[samples.nodes[*node].frame]);
            }
            counter.clock += ticks.len() as u32;
        }
        counter.leave_all_but(0);
        counter
    }

    #[inline]
    fn enter(&mut self, function: FunctionId) {
        let call = (self.entered.last().map(|caller| caller.0), function);
        let place = *self.places.entry(call).or_insert_with(|| {
            self.calls.push(Stopwatch::default());
            self.calls.len() as u32 - 1
        });
        self.functions[function].enter(self.clock);
        self.calls[place as usize].enter(self.clock);
        self.entered.push((function, place));
    }

    fn leave_all_but(&mut self, kept: usize) {
        for (function, place) in self.entered.drain(kept..) {
            self.functions[function].leave(self.clock);
            self.calls[place as usize].leave(self.clock);
        }
    }
}

/// Returns total ticks by function, and ticks by caller and callee.
pub(super) fn count(samples: &Samples) -> (Vec<u32>, Vec<((FunctionId, FunctionId), u32)>) {
    // Stacks that were first seen one after the other have the most in common.
    let mut stacks: Vec<StackId> = samples.ticks.iter().map(|tick| tick.stack).collect();
    stacks.sort_unstable();

    let (first, second) = stacks.split_at(stacks.len() / 2);
    let halves = parallel::join(|| Counter::of(samples, first), || Counter::of(samples, second));

    let (mut functions, mut edges) = (vec![0; samples.categories.len()], HashMap::default());
    for half in [halves.0, halves.1] {
        for (sum, function) in functions.iter_mut().zip(half.functions) {
            *sum += function.ticks;
        }
        for ((caller, callee), place) in half.places {
            let Some(caller) = caller else { continue };
            *edges.entry((caller, callee)).or_insert(0) += half.calls[place as usize].ticks;
        }
    }
    (functions, sorted(edges))
}
