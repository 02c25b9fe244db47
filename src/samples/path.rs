//! Goes from one stack to the next, touching only the nodes in which they differ.

use super::Node;
use crate::model::StackId;

#[derive(Default)]
pub(crate) struct Path {
    /// Outermost first.
    pub nodes: Vec<StackId>,
    added: Vec<StackId>,
}

impl Path {
    /// Returns how many nodes stayed. Ids ascend along a path, so the higher of two is never shared.
    pub fn move_to<T>(&mut self, tree: &Vec<Node<T>>, stack: StackId) -> usize {
        let mut next = Some(stack);
        while self.nodes.last().copied() != next {
            match next.filter(|node| self.nodes.last().is_none_or(|last| last < node)) {
                Some(node) => {
                    self.added.push(node);
                    next = tree[node].parent;
                }
                None => drop(self.nodes.pop()),
            }
        }
        let kept = self.nodes.len();
        self.nodes.extend(self.added.drain(..).rev());
        kept
    }
}
