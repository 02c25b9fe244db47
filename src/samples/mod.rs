//! A run's ticks and stacks in memory, and the counting of them. An import counts all ticks and a
//! filtered report counts some, with the same code.

mod frames;
mod inclusive;
mod merged;
mod path;
mod totals;
mod tree;

use crate::model::{Category, FrameId, Id, LineId, StackId, VmState};
pub(crate) use frames::{Frame, Frames};
pub(crate) use merged::{Merged, Pruning};
pub(crate) use path::Path;
pub(crate) use totals::Totals;
pub(crate) use tree::Forest;

/// A node of the call tree. Parents come before their children.
#[derive(Clone, Copy)]
pub(crate) struct Node<T> {
    pub parent: Option<StackId>,
    pub frame: T,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub time_us: Option<i64>,
    pub stack: StackId,
    /// The line that the innermost JavaScript frame was at.
    pub line: Option<LineId>,
    pub segment: u32,
    pub state: VmState,
}

#[derive(Default)]
pub(crate) struct Samples {
    pub nodes: Vec<Node<FrameId>>,
    pub frames: Frames,
    pub ticks: Vec<Sample>,
    /// By function.
    pub categories: Vec<Category>,
    /// By segment: the first segment with the same label.
    pub labels: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub first_child: Option<StackId>,
    pub next_sibling: Option<StackId>,
}

impl Samples {
    /// The first root, and the way down from each node. Nodes of weight 0 are left out.
    pub fn links(&self, weights: &[u32]) -> (Option<StackId>, Vec<Links>) {
        let (mut first_root, mut links) = (None, vec![Links::default(); weights.len()]);
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|(index, _)| weights[*index] > 0) {
            let first = node.parent.map_or(&mut first_root, |parent| &mut links[parent].first_child);
            links[index].next_sibling = first.replace(StackId::at(index));
        }
        (first_root, links)
    }

    /// Adds every stack to another tree, under other keys; a frame without a key is skipped.
    /// Returns each node's place there.
    pub fn graft<K: Copy + Eq + std::hash::Hash>(
        &self,
        tree: &mut Forest<K>,
        key: impl FnMut(Frame) -> Option<K>,
    ) -> Vec<Option<StackId>> {
        let keys: Vec<_> = self.frames.iter().map(key).collect();
        let mut places = Vec::<Option<StackId>>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.and_then(|parent| places[parent]);
            places.push(keys[node.frame].map(|key| tree.child(parent, key)).or(parent));
        }
        places
    }

    #[inline]
    pub fn frame(&self, node: StackId) -> Frame {
        self.frames[self.nodes[node].frame]
    }

    /// The frames of a stack, innermost first.
    pub fn stack(&self, stack: StackId) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(stack), |node| self.nodes[*node].parent).map(|node| self.frame(node))
    }

    /// The frame that a tick is an own tick of.
    pub fn own_frame(&self, stack: StackId) -> Option<Frame> {
        let category = |frame: &Frame| self.categories[frame.function];
        let found = self.stack(stack).find(|frame| matches!(category(frame), Category::Js | Category::Wait));
        found.filter(|frame| category(frame) == Category::Js)
    }

    /// By node: the ticks that end in it.
    pub fn self_weights(&self) -> Vec<u32> {
        let mut weights = vec![0; self.nodes.len()];
        for tick in &self.ticks {
            weights[tick.stack] += 1;
        }
        weights
    }

    /// By node: the ticks that pass through it or end in it.
    pub fn total_weights(&self) -> Vec<u32> {
        let mut weights = self.self_weights();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                weights[parent] += weights[index];
            }
        }
        weights
    }
}
