//! The tree's nodes in memory, with indexes of the members' names and fingerprints.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::node::Node;
use crate::format::Digest;
use crate::leaf::{Identity, Leaf};
use crate::shape::{LeafIndex, Position, Shape};

/// A node with a summary of its subtree, so that no commit has to visit the rest.
#[derive(Clone)]
pub(super) struct Cell {
    pub(super) node: Option<Node>,
    pub(super) members: u32,
    /// The greatest `since` of a leaf.
    pub(super) newest: u64,
    /// `None` without members.
    pub(super) hash: Option<Digest>,
}

pub(super) static EMPTY: Cell = Cell { node: None, members: 0, newest: 0, hash: None };

/// The tree of the current epoch. It changes only by [applying](Self::apply) a draft's changes.
#[derive(Clone)]
pub struct Tree {
    pub(super) shape: Shape,
    /// By level, from the leaves up.
    rows: Vec<Vec<Cell>>,
    pub(super) names: HashMap<Box<str>, LeafIndex>,
    pub(super) fingerprints: HashSet<Digest>,
}

/// Where a draft differs from its tree.
pub struct Changes {
    pub(super) shape: Shape,
    pub(super) cells: BTreeMap<Position, Cell>,
    /// `None` for a name that is freed.
    pub(super) names: HashMap<Box<str>, Option<LeafIndex>>,
    /// Whether each is taken or freed.
    pub(super) fingerprints: HashMap<Digest, bool>,
}

impl Tree {
    pub fn new(arity: u32) -> Self {
        let (names, fingerprints) = Default::default();
        Self { shape: Shape::new(arity, 0), rows: Vec::new(), names, fingerprints }
    }

    pub fn apply(&mut self, changes: Changes) {
        self.shape = changes.shape;
        self.rows.resize(usize::from(self.shape.height) + 1, Vec::new());
        for (level, row) in (0..).zip(&mut self.rows) {
            row.resize(self.shape.row_len(level) as usize, EMPTY.clone());
        }
        for (position, cell) in changes.cells {
            self.rows[usize::from(position.level)][position.index as usize] = cell;
        }
        for (name, index) in changes.names {
            match index {
                Some(index) => self.names.insert(name, index),
                None => self.names.remove(&name),
            };
        }
        for (fingerprint, is_taken) in changes.fingerprints {
            match is_taken {
                true => self.fingerprints.insert(fingerprint),
                false => self.fingerprints.remove(&fingerprint),
            };
        }
    }

    pub(super) fn cell(&self, position: Position) -> &Cell {
        let row = self.rows.get(usize::from(position.level));
        row.and_then(|row| row.get(position.index as usize)).unwrap_or(&EMPTY)
    }

    pub fn leaf(&self, index: LeafIndex) -> Option<&Leaf> {
        self.cell(index.position()).node.as_ref()?.leaf()
    }

    /// All members, in the order of their leaves.
    pub fn members(&self) -> impl Iterator<Item = &Identity> {
        let leaves = (0..self.shape.width).filter_map(|index| self.leaf(LeafIndex(index)));
        leaves.map(|leaf| &*leaf.identity)
    }

    /// The leaf of the member who made the commit that started `epoch`, until it commits again.
    pub fn author_of(&self, epoch: u64) -> Option<&Leaf> {
        let nodes = self.rows.first()?.iter().filter_map(|cell| cell.node.as_ref());
        let mut leaves = nodes.filter(|node| node.since == epoch).filter_map(Node::leaf);
        leaves.find(|leaf| leaf.parent_hash.is_some())
    }

    pub fn find(&self, name: &str) -> Option<LeafIndex> {
        self.names.get(name).copied()
    }
}
