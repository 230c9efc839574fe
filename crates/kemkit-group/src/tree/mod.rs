//! The public tree.
//!
//! Each node records the epoch `since` which it has had its key. A leaf that is newer than a parent
//! above it came later, and does not know that parent's key: it is what MLS calls unmerged. Every
//! commit replaces or blanks all the parents of its author and of those it removes.

mod draft;
mod encoding;
mod parent_hash;
mod route;
mod shape;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use draft::Draft;
pub use route::Step;
use shape::Shape;
pub use shape::{LeafIndex, Position};

use crate::format::{Digest, hash};
use crate::leaf::Leaf;

pub struct Parent {
    pub key: Box<[u8]>,
    pub parent_hash: Digest,
    /// The hash of the fields above.
    digest: Digest,
}

impl Parent {
    pub fn new(key: &[u8], parent_hash: Digest) -> Self {
        Self { key: key.into(), parent_hash, digest: hash("parent", &[&parent_hash, key]) }
    }
}

#[derive(Clone)]
pub enum Content {
    Leaf(Arc<Leaf>),
    Parent(Arc<Parent>),
}

/// A node that is not blank.
#[derive(Clone)]
pub struct Node {
    pub since: u64,
    pub content: Content,
}

impl Node {
    pub fn leaf(&self) -> Option<&Leaf> {
        match &self.content {
            Content::Leaf(leaf) => Some(leaf),
            Content::Parent(_) => None,
        }
    }

    fn key(&self) -> &[u8] {
        match &self.content {
            Content::Leaf(leaf) => &leaf.key,
            Content::Parent(parent) => &parent.key,
        }
    }

    fn parent_hash(&self) -> Option<&Digest> {
        match &self.content {
            Content::Leaf(leaf) => leaf.parent_hash.as_ref(),
            Content::Parent(parent) => Some(&parent.parent_hash),
        }
    }

    fn digest(&self) -> &Digest {
        match &self.content {
            Content::Leaf(leaf) => &leaf.digest,
            Content::Parent(parent) => &parent.digest,
        }
    }
}

/// A node with a summary of its subtree, so that no commit has to visit the rest.
#[derive(Clone)]
struct Cell {
    node: Option<Node>,
    members: u32,
    /// The greatest `since` of a leaf.
    newest: u64,
    /// `None` without members.
    hash: Option<Digest>,
}

static EMPTY: Cell = Cell { node: None, members: 0, newest: 0, hash: None };

/// It changes only by [applying](Self::apply) a [`Draft`].
pub struct Tree {
    shape: Shape,
    /// By level, from the leaves up.
    rows: Vec<Vec<Cell>>,
    names: HashMap<Box<str>, LeafIndex>,
    fingerprints: HashSet<Digest>,
}

/// Where a draft differs from its tree.
pub struct Changes {
    shape: Shape,
    cells: BTreeMap<Position, Cell>,
    /// `None` for a name that is freed.
    names: HashMap<Box<str>, Option<LeafIndex>>,
    /// Whether each is taken or freed.
    fingerprints: HashMap<Digest, bool>,
}

impl Tree {
    pub fn new(arity: u32) -> Self {
        let (names, fingerprints) = Default::default();
        Self { shape: Shape::new(arity, 0), rows: Vec::new(), names, fingerprints }
    }

    pub fn draft(&self) -> Draft<'_> {
        Draft::new(self)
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

    fn cell(&self, position: Position) -> &Cell {
        let row = self.rows.get(usize::from(position.level));
        row.and_then(|row| row.get(position.index as usize)).unwrap_or(&EMPTY)
    }

    pub fn leaf(&self, index: LeafIndex) -> Option<&Leaf> {
        self.cell(index.position()).node.as_ref()?.leaf()
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        (0..self.shape.width).filter_map(|index| self.leaf(LeafIndex(index)))
    }

    pub fn find(&self, name: &str) -> Option<LeafIndex> {
        self.names.get(name).copied()
    }
}
