//! Interns stacks as a tree of (parent, frame) nodes.

use std::hash::Hash;

use foldhash::HashMap;

use super::Node;
use crate::model::{Id, StackId};

/// Most nodes are an only child, made right after their parent. Such a child is found by looking
/// at the next node, so only the others, at most one per stack, need a hash table.
pub(crate) struct Forest<T> {
    pub nodes: Vec<Node<T>>,
    branches: HashMap<(Option<StackId>, T), StackId>,
}

impl<T> Default for Forest<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), branches: HashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Forest<T> {
    #[inline]
    pub fn child(&mut self, parent: Option<StackId>, frame: T) -> StackId {
        let next = parent.map_or(0, |parent| parent.index() + 1);
        match self.nodes.get(next) {
            Some(node) if node.parent == parent && node.frame == frame => StackId::at(next),
            Some(_) => *self
                .branches
                .entry((parent, frame))
                .or_insert_with(|| Id::push(&mut self.nodes, Node { parent, frame })),
            None => Id::push(&mut self.nodes, Node { parent, frame }),
        }
    }
}
