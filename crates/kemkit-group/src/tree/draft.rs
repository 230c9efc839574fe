//! A tree with changes staged over it. A change costs its own path, and nothing is copied.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::node::{Content, Node};
use super::store::{Cell, Changes, EMPTY, Tree};
use crate::format::{Digest, hash};
use crate::leaf::Leaf;
use crate::shape::{LeafIndex, Position, Shape};
use crate::signature::VerifyingKey;
use crate::{Error, Identity, MAX_MEMBERS};

const NO_SUCH_LEAF: Error = Error::Malformed { what: "index of a member" };

pub struct Draft<'a> {
    base: &'a Tree,
    pub(super) changes: Changes,
    /// The nodes whose summaries wait for [`settle`](Self::settle).
    stale: BTreeSet<Position>,
}

impl Tree {
    pub fn draft(&self) -> Draft<'_> {
        let (cells, names, fingerprints) = Default::default();
        let changes = Changes { shape: self.shape, cells, names, fingerprints };
        Draft { base: self, changes, stale: BTreeSet::new() }
    }
}

impl Draft<'_> {
    pub fn into_changes(self) -> Changes {
        debug_assert!(self.stale.is_empty());
        self.changes
    }

    pub(super) fn shape(&self) -> Shape {
        self.changes.shape
    }

    pub fn height(&self) -> u8 {
        self.shape().height
    }

    pub fn ancestor(&self, leaf: LeafIndex, level: u8) -> Position {
        self.shape().ancestor(leaf, level)
    }

    pub(super) fn cell(&self, position: Position) -> &Cell {
        self.changes.cells.get(&position).unwrap_or_else(|| self.base.cell(position))
    }

    pub fn node(&self, position: Position) -> Option<&Node> {
        self.cell(position).node.as_ref()
    }

    /// The node's public key, which is empty for a blank node.
    pub fn key(&self, position: Position) -> &[u8] {
        self.node(position).map_or(&[], Node::key)
    }

    pub fn identity(&self, index: LeafIndex) -> Result<&Arc<Identity>, Error> {
        let leaf = self.node(index.position()).and_then(Node::leaf);
        leaf.map(|leaf| &leaf.identity).ok_or(NO_SUCH_LEAF)
    }

    /// The tree hash.
    pub fn hash(&self) -> Digest {
        debug_assert!(self.stale.is_empty());
        let top = self.cell(self.shape().top()).hash.unwrap_or_default();
        hash("tree", &[&self.shape().width.to_be_bytes(), &top])
    }

    /// Blanks each leaf, and every key that its owner could know.
    pub fn remove(&mut self, leaves: &[LeafIndex]) -> Result<(), Error> {
        for &leaf in leaves {
            let identity = self.identity(leaf)?.clone();
            self.changes.names.insert(identity.name().into(), None);
            self.changes.fingerprints.insert(identity.fingerprint(), false);
            (0..=self.height()).for_each(|level| self.put(self.ancestor(leaf, level), None));
        }
        self.settle();
        Ok(())
    }

    /// Gives each new member the leftmost free leaf, and widens the tree when there is none.
    pub fn add(&mut self, leaves: &[Arc<Leaf>], since: u64) -> Result<(), Error> {
        let members = self.cell(self.shape().top()).members as usize + leaves.len();
        if members > MAX_MEMBERS {
            return Err(Error::TooManyMembers);
        }
        let Shape { arity, width, .. } = self.shape();
        let mut free = Vec::with_capacity(leaves.len());
        self.find_free(self.shape().top(), leaves.len(), &mut free);
        self.changes.shape = Shape::new(arity, width.max(members as u32));
        for (index, leaf) in free.into_iter().chain(width..).zip(leaves) {
            self.admit(LeafIndex(index), since, leaf.clone())?;
        }
        self.settle();
        Ok(())
    }

    fn find_free(&self, under: Position, wanted: usize, free: &mut Vec<u32>) {
        let shape = self.shape();
        let (span, members) = (shape.span(under.level), self.cell(under).members);
        let leaves = span.min(u64::from(shape.width) - u64::from(under.index) * span);
        if free.len() < wanted && u64::from(members) < leaves {
            free.extend((under.level == 0).then_some(under.index));
            shape.children(under).for_each(|child| self.find_free(child, wanted, free));
        }
    }

    pub(super) fn admit(
        &mut self,
        index: LeafIndex,
        since: u64,
        leaf: Arc<Leaf>,
    ) -> Result<(), Error> {
        let name = leaf.identity.name();
        let before = self.changes.names.insert(name.into(), Some(index));
        if before.unwrap_or_else(|| self.base.find(name)).is_some() {
            return Err(Error::NameTaken { name: name.into() });
        }
        self.take_fingerprint(&leaf.identity)?;
        self.put(index.position(), Some(Node { since, content: Content::Leaf(leaf) }));
        Ok(())
    }

    /// Without this check a stolen signing key could get a second leaf, and outlast its owner's removal.
    fn take_fingerprint(&mut self, identity: &Identity) -> Result<(), Error> {
        let fingerprint = identity.fingerprint();
        let before = self.changes.fingerprints.insert(fingerprint, true);
        if before.unwrap_or_else(|| self.base.fingerprints.contains(&fingerprint)) {
            return Err(Error::FingerprintTaken { name: identity.name().into() });
        }
        Ok(())
    }

    /// Reserves another signing key for a member, and returns the identity for its next leaf.
    pub fn replace_signing_key(
        &mut self,
        index: LeafIndex,
        key: &VerifyingKey,
    ) -> Result<Arc<Identity>, Error> {
        let former = self.identity(index)?.clone();
        let identity = former.with_key(key);
        self.take_fingerprint(&identity)?;
        self.changes.fingerprints.insert(former.fingerprint(), false);
        Ok(identity.into())
    }

    /// Gives a member a new leaf, under the same name.
    pub fn replace_leaf(&mut self, index: LeafIndex, since: u64, leaf: Leaf) {
        self.put(index.position(), Some(Node { since, content: Content::Leaf(leaf.into()) }));
        self.settle();
    }

    pub(super) fn put(&mut self, position: Position, node: Option<Node>) {
        self.changes.cells.insert(position, Cell { node, ..EMPTY.clone() });
        self.stale.insert(position);
    }

    /// Recomputes the summaries of the changed nodes and of their ancestors, each once.
    pub(super) fn settle(&mut self) {
        while let Some(position) = self.stale.pop_first() {
            let node = self.node(position).cloned();
            let children = || self.shape().children(position).map(|child| self.cell(child));
            let (members, newest) = match &node {
                Some(leaf) if position.level == 0 => (1, leaf.since),
                _ => children().fold((0, 0), |(members, newest), child| {
                    (members + child.members, child.newest.max(newest))
                }),
            };
            let hash = self.subtree_hash(position, |child| self.cell(child).hash);
            self.changes.cells.insert(position, Cell { node, members, newest, hash });
            self.stale.extend(self.shape().parent(position));
        }
    }

    /// The hash of a node and its children, or `None` if no member is there.
    pub(super) fn subtree_hash(
        &self,
        position: Position,
        of_child: impl Fn(Position) -> Option<Digest>,
    ) -> Option<Digest> {
        let children = self.list_hashes(position, of_child);
        let position_bytes = &position.to_bytes();
        match self.node(position) {
            _ if position.level > 0 && children.is_empty() => None,
            Some(node) => Some(hash(
                "node",
                &[position_bytes, &node.since.to_be_bytes(), node.digest(), &children],
            )),
            None => (position.level > 0).then(|| hash("blank node", &[position_bytes, &children])),
        }
    }

    /// Concatenates the children's hashes. Each covers its own position, so empty children can be
    /// left out.
    pub(super) fn list_hashes(
        &self,
        parent: Position,
        of_child: impl Fn(Position) -> Option<Digest>,
    ) -> Vec<u8> {
        self.shape().children(parent).filter_map(of_child).collect::<Vec<_>>().into_flattened()
    }
}
