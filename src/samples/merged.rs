//! Call trees for people: nodes merged by function, seen from the roots or from the leaves.

use std::iter::successors;

use super::{Frame, Samples};
use crate::model::{Id, StackId};

/// How many values a tint can have.
const TINTS: usize = 10;

/// A node of a merged tree. Trees are lists of these, depth first, the heaviest child first.
pub(crate) struct Merged<K> {
    pub key: K,
    pub depth: usize,
    pub ticks: u32,
    /// The ticks whose stacks end here. What else the children lack was pruned.
    pub ending: u32,
    /// The commonest `tint` of its frames, by ticks.
    pub tint: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Pruning {
    pub min_ticks: u32,
    pub max_depth: usize,
}

impl Samples {
    /// Frames with the same key merge. Only nodes that survive the pruning are expanded.
    pub fn merged_tree<K: Ord + Copy>(
        &self,
        bottom_up: bool,
        pruning: Pruning,
        key: impl Fn(Frame) -> K,
        tint: impl Fn(Frame) -> usize,
    ) -> Vec<Merged<K>> {
        let member = |node: StackId, ticks: u32| (key(self.frame(node)), node, ticks);
        let tint = |node: StackId| tint(self.frame(node));
        if bottom_up {
            let weights = self.self_weights().into_iter().enumerate().filter(|(_, ticks)| *ticks > 0);
            let leaves = weights.map(|(index, ticks)| member(StackId::at(index), ticks)).collect();
            return grow(leaves, pruning, tint, |node, ticks, next| {
                next.extend(self.nodes[node].parent.map(|parent| member(parent, ticks)))
            });
        }
        let weights = self.total_weights();
        let (first_root, links) = self.links(&weights);
        let siblings = |first| {
            successors(first, |node: &StackId| links[*node].next_sibling).map(|node| member(node, weights[node]))
        };
        grow(siblings(first_root).collect(), pruning, tint, |node, _, next| {
            next.extend(siblings(links[node].first_child))
        })
    }
}

type Member<K> = (K, StackId, u32);

fn grow<K: Ord + Copy>(
    mut members: Vec<Member<K>>,
    pruning: Pruning,
    tint: impl Fn(StackId) -> usize,
    step: impl Fn(StackId, u32, &mut Vec<Member<K>>),
) -> Vec<Merged<K>> {
    let weight = |members: &[Member<K>]| members.iter().map(|member| member.2).sum::<u32>();
    let mut tree = Vec::new();
    let mut waiting = Vec::<(usize, u32, Vec<Member<K>>)>::new();
    let mut depth = 0;
    loop {
        members.sort_unstable_by_key(|member| std::cmp::Reverse(member.0));
        let first = waiting.len();
        for group in members.chunk_by(|a, b| a.0 == b.0).filter(|_| depth < pruning.max_depth) {
            let ticks = weight(group);
            if ticks >= pruning.min_ticks {
                waiting.push((depth, ticks, group.to_vec()));
            }
        }
        waiting[first..].sort_by_key(|group| group.1);

        let Some((level, ticks, group)) = waiting.pop() else { return tree };
        members.clear();
        let mut tints = [0; TINTS];
        for (_, node, ticks) in &group {
            tints[tint(*node)] += ticks;
            step(*node, *ticks, &mut members);
        }
        let tint = (0..TINTS).max_by_key(|tint| tints[*tint]).unwrap_or(0);
        tree.push(Merged { tint, key: group[0].0, depth: level, ticks, ending: ticks - weight(&members) });
        depth = level + 1;
    }
}
