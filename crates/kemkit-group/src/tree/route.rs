//! Whom a commit must address at each level.

use super::draft::Draft;
use crate::shape::{LeafIndex, Position};

/// A parent on the author's path that has other members under it. The last step is the root.
pub struct Step {
    pub position: Position,
    /// The resolutions of its other children, from the left, without the joiners.
    pub recipients: Vec<Position>,
    /// The leaves under its other children that this commit adds, from the left.
    pub joiners: Vec<LeafIndex>,
}

impl Draft<'_> {
    /// The steps of the commit by `author` that starts `epoch`, from the leaf up.
    pub fn route(&self, author: LeafIndex, epoch: u64) -> Vec<Step> {
        let step = |level| {
            let (position, own) = (self.ancestor(author, level), self.ancestor(author, level - 1));
            let mut nodes = Vec::new();
            for sibling in self.shape().children(position).filter(|&child| child != own) {
                self.resolve(sibling, &mut nodes);
            }
            let is_new = |node: &Position| node.level == 0 && self.cell(*node).newest == epoch;
            let (joiners, recipients): (Vec<_>, _) = nodes.iter().copied().partition(is_new);
            let joiners = joiners.iter().map(|leaf| LeafIndex(leaf.index)).collect();
            (!nodes.is_empty()).then_some(Step { position, recipients, joiners })
        };
        (1..=self.height()).filter_map(step).collect()
    }

    /// Whether the parents of `author` with keys are the steps of its `route`, except the root.
    pub fn has_keys_of(&self, author: LeafIndex, route: &[Step]) -> bool {
        let parents = (1..=self.height()).map(|level| self.ancestor(author, level));
        let below_root = route.iter().take(route.len().saturating_sub(1)).map(|step| step.position);
        parents.filter(|&parent| self.node(parent).is_some()).eq(below_root)
    }

    /// Appends the fewest nodes whose keys reach every member under `position`.
    fn resolve(&self, position: Position, nodes: &mut Vec<Position>) {
        let (cell, children) = (self.cell(position), self.shape().children(position));
        match &cell.node {
            _ if cell.members == 0 => {}
            Some(node) => {
                nodes.push(position);
                self.unmerged(position, node.since, nodes);
            }
            None => children.for_each(|child| self.resolve(child, nodes)),
        }
    }

    /// Appends the leaves under `position` that came after `epoch`, from the left.
    fn unmerged(&self, position: Position, epoch: u64, nodes: &mut Vec<Position>) {
        if self.cell(position).newest > epoch {
            nodes.extend((position.level == 0).then_some(position));
            self.shape().children(position).for_each(|child| self.unmerged(child, epoch, nodes));
        }
    }
}
