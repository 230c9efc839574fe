//! Parent hashes: the proof that a parent's key was made by a member below it.
//!
//! Without them, whoever writes a welcome could plant a key of its own off its path, and read on
//! after its removal. So a node records the hash of the next key above it, with all that the key was
//! sent to, and the chain ends in the author's signed leaf (RFC 9420, section 7.9, for any arity).

use super::draft::Draft;
use super::node::{Content, Node, Parent};
use super::route::Step;
use crate::Error;
use crate::format::{Digest, hash};
use crate::parameters::{Parameters, check_key};
use crate::shape::{LeafIndex, Position};

impl Draft<'_> {
    /// Gives each step but the root its key, and blanks the author's other parents.
    ///
    /// It returns the parent hash for the leaf, which must be replaced next.
    pub fn replace_parents(
        &mut self,
        author: LeafIndex,
        since: u64,
        route: &[Step],
        keys: &[&[u8]],
    ) -> Digest {
        (1..=self.height()).for_each(|level| self.put(self.ancestor(author, level), None));
        let mut parent_hash = Digest::default();
        for (step, key) in route.iter().zip(keys).rev() {
            let node =
                Node { since, content: Content::Parent(Parent::new(key, parent_hash).into()) };
            let own = self.ancestor(author, step.position.level - 1);
            parent_hash = self.parent_hash(step.position, &node, own);
            self.put(step.position, Some(node));
        }
        parent_hash
    }

    /// The hash of a parent and of its children except `own`, as they were when it got its key.
    fn parent_hash(&self, position: Position, node: &Node, own: Position) -> Digest {
        let of_child = |child| if child == own { None } else { self.hash_in(child, node.since) };
        let others = self.list_hashes(position, of_child);
        hash(
            "parent hash",
            &[&position.to_bytes(), &node.since.to_be_bytes(), node.digest(), &others],
        )
    }

    /// The hash of a subtree without the leaves that came after `epoch`.
    fn hash_in(&self, position: Position, epoch: u64) -> Option<Digest> {
        match self.cell(position) {
            cell if cell.newest <= epoch => cell.hash,
            _ if position.level == 0 => None,
            _ => self.subtree_hash(position, |child| self.hash_in(child, epoch)),
        }
    }

    /// A joiner's check of a tree in `epoch`. Only the paths of unmerged leaves are hashed again.
    pub fn validate(&self, parameters: &Parameters, epoch: u64) -> Result<(), Error> {
        self.check_parents(self.shape().top(), epoch, epoch)?;
        for position in self.shape().positions() {
            let Some(node) = self.node(position) else { continue };
            check_key(&parameters.setup, node.key())?;
            match node.leaf() {
                Some(leaf) if leaf.parent_hash.is_none() => {
                    leaf.verify_packaged(parameters.setup.algorithm())?
                }
                Some(leaf) => {
                    leaf.verify_committed(&parameters.id, node.since, LeafIndex(position.index))?
                }
                None => {}
            }
        }
        Ok(())
    }

    /// `latest` is the epoch of the nearest key above. No commit from below can be newer, because it
    /// would have replaced that key.
    fn check_parents(&self, position: Position, mut latest: u64, epoch: u64) -> Result<(), Error> {
        if let Some(node) = self.node(position) {
            let is_committed = node.parent_hash().is_some();
            if node.since > if is_committed { latest } else { epoch } {
                return Err(Error::BadParentHash);
            }
            if position.level > 0 && !self.is_vouched_for(position, node) {
                return Err(Error::BadParentHash);
            }
            latest = node.since;
        }
        self.shape()
            .children(position)
            .try_for_each(|child| self.check_parents(child, latest, epoch))
    }

    /// Whether the node below that came from the same commit has this parent's hash.
    fn is_vouched_for(&self, position: Position, node: &Node) -> bool {
        let stated = self.shape().children(position).find_map(|child| {
            let below =
                self.sole_node(child, node.since).filter(|below| below.since == node.since)?;
            Some((child, below.parent_hash()?))
        });
        stated.is_some_and(|(own, stated)| *stated == self.parent_hash(position, node, own))
    }

    /// The one node that `position` resolved to in `epoch`. A commit skips only such parents, so
    /// nobody can be slipped in under a skipped one, where the parent hash would not cover it.
    fn sole_node(&self, position: Position, epoch: u64) -> Option<&Node> {
        self.node(position).or_else(|| {
            let had_members = |&child: &Position| self.hash_in(child, epoch).is_some();
            let mut children = self.shape().children(position).filter(had_members);
            match (children.next(), children.next()) {
                (Some(child), None) => self.sole_node(child, epoch),
                _ => None,
            }
        })
    }
}
