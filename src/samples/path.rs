//! Goes from one stack to the next, touching only the nodes in which they differ.

use super::Node;
use crate::model::{Id, StackId};

#[derive(Default)]
pub(crate) struct Path {
    /// Outermost first.
    pub nodes: Vec<StackId>,
    added: Vec<StackId>,
}

impl Path {
    /// Returns how many nodes stayed. Ids ascend along a path, so the higher of two is never shared.
    pub fn move_to<T>(&mut self, tree: &[Node<T>], stack: StackId) -> usize {
        let (mut next, mut kept) = (Some(stack), self.nodes.len());
        let kept = loop {
            let Some(node) = next else { break 0 };
            kept = self.nodes[..kept].iter().rposition(|other| *other <= node).map_or(0, |last| last + 1);
            if self.nodes[..kept].last() == Some(&node) {
                break kept;
            }
            self.added.push(node);
            next = tree[node.index()].parent;
        };
        self.nodes.truncate(kept);
        self.nodes.extend(self.added.drain(..).rev());
        kept
    }
}
