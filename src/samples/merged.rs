//! Call trees for people: nodes merged by function, seen from the roots or from the leaves.

use std::cmp::Reverse;
use std::iter::successors;

use super::{Frame, Samples};
use crate::model::{Id, StackId};

/// How many values a tint can have.
const TINTS: usize = 10;

/// A node of a merged tree.
pub(crate) struct Merged<K> {
    pub key: K,
    pub depth: usize,
    pub ticks: u32,
    /// The ticks whose stacks end here. What else the children lack was pruned.
    pub ending: u32,
    /// The commonest `tint` of its frames, by ticks.
    pub tint: usize,
}

pub(crate) struct MergedTree<K> {
    /// Depth first, the heaviest child first.
    pub nodes: Vec<Merged<K>>,
    /// How many nodes were left out for `max_nodes` alone.
    pub surplus: usize,
}

/// Which nodes to leave out. They still count for their parents.
#[derive(Clone, Copy)]
pub(crate) struct Pruning {
    pub min_ticks: u32,
    pub max_depth: usize,
    /// Of the nodes that the other two let through, only this many stay: the heaviest.
    pub max_nodes: usize,
}

impl Pruning {
    pub const NONE: Self = Self { min_ticks: 1, max_depth: usize::MAX, max_nodes: usize::MAX };
}

impl Samples {
    /// From the outermost callers down. Frames with the same key merge.
    pub fn top_down_tree<K: Ord + Copy>(
        &self,
        pruning: Pruning,
        key: impl Fn(Frame) -> K,
        tint: impl Fn(Frame) -> usize,
    ) -> MergedTree<K> {
        let weights = self.total_weights();
        let (first_root, links) = self.links(&weights);
        let member = |node: StackId| Member { key: key(self.frame(node)), node, ticks: weights[node] };
        let siblings = |first| successors(first, |node: &StackId| links[*node].next_sibling).map(member);
        let callees = |caller: &Member<K>| siblings(links[caller.node].first_child);
        grow(siblings(first_root).collect(), callees, pruning, |node| tint(self.frame(node)))
    }

    /// From the frames that were running up. Frames with the same key merge.
    pub fn bottom_up_tree<K: Ord + Copy>(
        &self,
        pruning: Pruning,
        key: impl Fn(Frame) -> K,
        tint: impl Fn(Frame) -> usize,
    ) -> MergedTree<K> {
        let member = |node: StackId, ticks: u32| Member { key: key(self.frame(node)), node, ticks };
        let weights = self.self_weights().into_iter().enumerate().filter(|(_, ticks)| *ticks > 0);
        let leaves = weights.map(|(index, ticks)| member(StackId::at(index), ticks)).collect();
        let caller = |callee: &Member<K>| self.nodes[callee.node].parent.map(|parent| member(parent, callee.ticks));
        grow(leaves, caller, pruning, |node| tint(self.frame(node)))
    }
}

/// A node of the samples' tree, with the ticks that it brings to a merged node.
#[derive(Clone, Copy)]
struct Member<K> {
    key: K,
    node: StackId,
    ticks: u32,
}

/// The members of a merged node whose children are yet to be found.
struct Group<K> {
    depth: usize,
    ticks: u32,
    members: Vec<Member<K>>,
}

fn weight<K>(members: &[Member<K>]) -> u32 {
    members.iter().map(|member| member.ticks).sum()
}

/// `next` leads from a member to those one level further. Only nodes that are heavy and shallow enough are expanded.
fn grow<K: Ord + Copy, Next: IntoIterator<Item = Member<K>>>(
    mut roots: Vec<Member<K>>,
    next: impl Fn(&Member<K>) -> Next,
    pruning: Pruning,
    tint: impl Fn(StackId) -> usize,
) -> MergedTree<K> {
    let mut waiting = Vec::new();
    push_groups(&mut waiting, &mut roots, 0, pruning);
    let mut nodes = Vec::new();
    let mut children = Vec::new();
    while let Some(Group { depth, ticks, members }) = waiting.pop() {
        children.clear();
        let mut tints = [0; TINTS];
        for member in &members {
            tints[tint(member.node)] += member.ticks;
            children.extend(next(member));
        }
        let tint = (0..TINTS).max_by_key(|tint| tints[*tint]).unwrap_or(0);
        nodes.push(Merged { key: members[0].key, depth, ticks, ending: ticks - weight(&children), tint });
        push_groups(&mut waiting, &mut children, depth + 1, pruning);
    }
    keep_heaviest(nodes, pruning.max_nodes)
}

/// Groups siblings by key, so that the heaviest is popped first and, among equals, the lowest key.
fn push_groups<K: Ord + Copy>(waiting: &mut Vec<Group<K>>, siblings: &mut [Member<K>], depth: usize, pruning: Pruning) {
    if depth >= pruning.max_depth {
        return;
    }
    siblings.sort_unstable_by_key(|member| Reverse(member.key));
    let first = waiting.len();
    for members in siblings.chunk_by(|a, b| a.key == b.key) {
        let ticks = weight(members);
        if ticks >= pruning.min_ticks {
            waiting.push(Group { depth, ticks, members: members.to_vec() });
        }
    }
    waiting[first..].sort_by_key(|group| group.ticks);
}

/// No node outweighs its parent, which comes first, so the heaviest nodes still form a tree.
fn keep_heaviest<K>(mut nodes: Vec<Merged<K>>, max_nodes: usize) -> MergedTree<K> {
    let surplus = nodes.len().saturating_sub(max_nodes);
    if surplus > 0 {
        let mut by_weight: Vec<usize> = (0..nodes.len()).collect();
        by_weight.sort_by_key(|index| Reverse(nodes[*index].ticks));
        let mut is_kept = vec![false; nodes.len()];
        for index in &by_weight[..max_nodes] {
            is_kept[*index] = true;
        }
        nodes = nodes.into_iter().zip(is_kept).filter_map(|(node, is_kept)| is_kept.then_some(node)).collect();
    }
    MergedTree { nodes, surplus }
}
