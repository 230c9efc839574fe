//! The secret tree of RFC 9420, section 9, which gives each leaf of the group a secret of its own.
//!
//! It is binary and always has a leaf for the largest group. Only the roots of the unused subtrees are
//! held, so a sender's first message costs at most one derivation a level, at any size of group.

use std::collections::BTreeMap;

use crate::format::{Reader, read_map};
use crate::secret::Secret;
use crate::shape::{LeafIndex, Position, Shape};
use crate::{Error, MAX_MEMBERS};

fn shape() -> Shape {
    Shape::new(2, MAX_MEMBERS as u32)
}

pub struct SecretTree {
    nodes: BTreeMap<Position, Secret>,
}

/// The change to the tree when a leaf's secret is used: one node gives way to the siblings of the path.
pub struct Descent {
    from: Position,
    siblings: Vec<(Position, Secret)>,
}

impl SecretTree {
    pub fn new(root: Secret) -> Self {
        Self { nodes: [(shape().top(), root)].into() }
    }

    /// Derives a leaf's secret without changing the tree. There is none if it has been used.
    pub fn descend(&self, leaf: LeafIndex) -> Option<(Secret, Descent)> {
        let shape = shape();
        let held = |level| self.nodes.get_key_value(&shape.ancestor(leaf, level));
        let (&from, secret) = (0..=shape.height).find_map(held)?;
        let (mut secret, mut siblings) = (secret.clone(), Vec::with_capacity(from.level.into()));
        for level in (0..from.level).rev() {
            let (index, [left, right]) = (leaf.0 >> level, secret.split("secret tree"));
            let sibling;
            (secret, sibling) = if index % 2 == 0 { (left, right) } else { (right, left) };
            siblings.push((Position { level, index: index ^ 1 }, sibling));
        }
        Some((secret, Descent { from, siblings }))
    }

    /// Erases all that leads to the leaf of a descent.
    pub fn consume(&mut self, descent: Descent) {
        self.nodes.remove(&descent.from);
        self.nodes.extend(descent.siblings);
    }

    pub fn write<'a>(&'a self, out: &mut Vec<u8>, secrets: &mut Vec<&'a Secret>) {
        out.extend((self.nodes.len() as u32).to_be_bytes());
        out.extend(self.nodes.keys().flat_map(|node| node.to_address()));
        secrets.extend(self.nodes.values());
    }

    pub fn read(input: &mut Reader, secrets: &mut Reader) -> Result<Self, Error> {
        let nodes = read_map(input, |input| {
            let node = Position::from_address(input.array()?);
            let secret = Secret::read(secrets)?;
            shape().contains(node).then_some((node, secret)).ok_or_else(|| input.malformed())
        })?;
        Ok(Self { nodes })
    }
}
