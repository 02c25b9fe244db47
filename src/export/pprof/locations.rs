//! Turns stacks into pprof's locations. A location is one real frame: a function and those inlined into it.

use std::iter::successors;

use foldhash::HashMap;

use super::messages::{Line, Location};
use crate::model::{Category, FunctionId, Id, StackId};
use crate::samples::{Forest, Samples};

/// The real frame that a node of the samples is in.
#[derive(Clone, Copy)]
struct RealFrame {
    /// The chain that ends with the node.
    chain: StackId,
    /// The node that called the chain's first function.
    caller: Option<StackId>,
}

pub(super) struct Locations<'a> {
    samples: &'a Samples,
    /// A path here is a chain: a function, and those inlined into it.
    chains: Forest<FunctionId>,
    /// By node of the samples.
    real_frames: Vec<RealFrame>,
    /// Chains with the line that was running; their ids follow those of the plain chains.
    with_line: HashMap<(StackId, u32), u64>,
}

/// pprof's ids start at 1.
fn id_of(id: impl Id) -> u64 {
    id.index() as u64 + 1
}

impl<'a> Locations<'a> {
    pub fn new(samples: &'a Samples) -> Self {
        let mut chains = Forest::default();
        let mut real_frames = Vec::<RealFrame>::with_capacity(samples.nodes.len());
        for node in &samples.nodes {
            let frame = samples.frames[node.frame];
            let holder = node.parent.filter(|_| frame.inlined).map(|parent| real_frames[parent]);
            let chain = chains.child(holder.map(|holder| holder.chain), frame.function);
            real_frames.push(RealFrame { chain, caller: holder.map_or(node.parent, |holder| holder.caller) });
        }
        Self { samples, chains, real_frames, with_line: HashMap::default() }
    }

    /// A stack's locations, innermost first. `line` is that of its innermost JavaScript frame.
    pub fn ids(&mut self, stack: StackId, mut line: Option<u32>) -> Vec<u64> {
        let mut ids = Vec::new();
        let mut node = Some(stack);
        while let Some(RealFrame { chain, caller }) = node.map(|node| self.real_frames[node]) {
            let id = match line {
                Some(number) if self.samples.categories[self.chains.nodes[chain].frame] == Category::Js => {
                    line = None;
                    self.id_with_line(chain, number)
                }
                _ => id_of(chain),
            };
            ids.push(id);
            node = caller;
        }
        ids
    }

    fn id_with_line(&mut self, chain: StackId, line: u32) -> u64 {
        let next = (self.chains.nodes.len() + self.with_line.len()) as u64 + 1;
        *self.with_line.entry((chain, line)).or_insert(next)
    }

    pub fn messages(&self) -> Vec<Location> {
        let plain = (0..self.chains.nodes.len()).map(StackId::at).map(|chain| self.message(id_of(chain), chain, 0));
        let with_line = self.with_line.iter().map(|((chain, line), id)| self.message(*id, *chain, *line));
        let mut locations: Vec<_> = plain.chain(with_line).collect();
        locations.sort_unstable_by_key(|location| location.id);
        locations
    }

    fn message(&self, id: u64, chain: StackId, line: u32) -> Location {
        let links = successors(Some(chain), |link| self.chains.nodes[*link].parent);
        let lines = links.map(|link| Line {
            function: id_of(self.chains.nodes[link].frame),
            line: if link == chain { line.into() } else { 0 },
        });
        Location { id, lines: lines.collect() }
    }
}
