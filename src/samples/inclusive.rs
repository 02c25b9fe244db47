//! Counts the ticks that have a function, or a call from one to another, anywhere on their stack.
//!
//! The stacks are visited in turn while a clock counts their ticks. What is on the path is charged
//! for the time until it leaves, so the work is in proportion to the nodes and not to the frames.

use foldhash::HashMap;

use super::totals::sorted;
use super::{Path, Samples};
use crate::model::{FunctionId, Id, StackId};
use crate::parallel::{self, Ends};

const TICKS_PER_SHARE: usize = 1024;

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

type Call = (FunctionId, FunctionId);

/// The place in `Counter::calls` that roots share, since nothing calls them.
const NO_CALL: u32 = 0;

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
    fn of<'a>(samples: &Samples, stacks: impl Iterator<Item = &'a StackId>) -> Self {
        let functions: Vec<_> = samples.frames.iter().map(|frame| frame.function).collect();
        let count = samples.categories.len();
        let mut counter =
            Self { functions: vec![Stopwatch::default(); count], calls: vec![Stopwatch::default()], ..Self::default() };
        let mut path = Path::default();
        for stack in stacks {
            let kept = path.move_to(&samples.nodes, *stack);
            counter.leave_all_but(kept);
            for node in &path.nodes[kept..] {
                counter.enter(functions[samples.nodes[*node].frame]);
            }
            counter.clock += 1;
        }
        counter.leave_all_but(0);
        counter
    }

    #[inline]
    fn enter(&mut self, function: FunctionId) {
        let place = self.entered.last().map_or(NO_CALL, |(caller, _)| {
            *self.places.entry((*caller, function)).or_insert_with(|| {
                self.calls.push(Stopwatch::default());
                self.calls.len() as u32 - 1
            })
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
pub(super) fn count(samples: &Samples) -> (Vec<u32>, Vec<(Call, u32)>) {
    let stacks = depth_first(samples);
    let work = Ends::new(stacks.chunks(TICKS_PER_SHARE));
    let halves = parallel::join(
        || Counter::of(samples, work.front().flatten()),
        || Counter::of(samples, work.back().flat_map(|share| share.iter().rev())),
    );

    let (mut functions, mut edges) = (vec![0; samples.categories.len()], HashMap::default());
    for half in [halves.0, halves.1] {
        for (sum, function) in functions.iter_mut().zip(half.functions) {
            *sum += function.ticks;
        }
        for (call, place) in half.places {
            *edges.entry(call).or_insert(0) += half.calls[place as usize].ticks;
        }
    }
    (functions, sorted(edges))
}

/// Each tick's stack, in an order that enters every node only once.
fn depth_first(samples: &Samples) -> Vec<StackId> {
    // Each node gets as many places as it has ticks, and hands them on: to its children, then to its own ticks.
    let (mut next_place, mut next_root_place) = (samples.total_weights(), 0);
    for (index, node) in samples.nodes.iter().enumerate() {
        let ticks = next_place[index];
        let giver = node.parent.map_or(&mut next_root_place, |parent| &mut next_place[parent]);
        *giver += ticks;
        next_place[index] = *giver - ticks;
    }
    let mut stacks = vec![StackId::at(0); samples.ticks.len()];
    for tick in &samples.ticks {
        stacks[next_place[tick.stack] as usize] = tick.stack;
        next_place[tick.stack] += 1;
    }
    stacks
}
