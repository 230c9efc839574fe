//! What a member records about removals: those that it has pending, and those that it has applied.

use std::collections::{BTreeSet, HashSet, VecDeque};

use crate::format::Digest;
use crate::limits::MAX_REMEMBERED;
use crate::shape::LeafIndex;
use crate::tree::Tree;
use crate::{Error, Identity};

#[derive(Default)]
pub struct Removals {
    /// The leaves that this member has asked to remove, and that no commit has removed yet. They outlive
    /// the pending commits, so that a removal is not lost with its commit.
    pub pending: BTreeSet<LeafIndex>,
    /// The seals of the pending commits from a version 1 state that may remove members whom `pending` lacks.
    pub unrecognized: Vec<Digest>,
    /// Whether such a commit has been dropped.
    pub has_lost_unknown: bool,
    /// The fingerprints of removed members and of replaced signing keys, oldest first. Members who joined
    /// at different times have different lists, so the list must never decide whether a commit or a
    /// welcome is valid.
    pub remembered: VecDeque<Digest>,
}

impl Removals {
    /// The members whose removal is pending.
    pub fn pending_in<'a>(&self, tree: &'a Tree) -> impl Iterator<Item = &'a Identity> {
        self.pending.iter().filter_map(|&index| tree.leaf(index)).map(|leaf| &*leaf.identity)
    }

    pub fn ensure_none_pending(&self, tree: &Tree) -> Result<(), Error> {
        if self.pending.is_empty() && self.unrecognized.is_empty() && !self.has_lost_unknown {
            return Ok(());
        }
        let names = self.pending_in(tree).map(|member| member.name().into()).collect();
        Err(Error::RemovalPending { names })
    }

    /// Drops the unrecognized commits, when the commit with the seal `winner` is applied.
    pub fn drop_unrecognized(&mut self, winner: &Digest) {
        self.has_lost_unknown |= self.unrecognized.iter().any(|seal| seal != winner);
        self.unrecognized.clear();
    }

    pub fn withdraw(&mut self) {
        *self = Self { remembered: std::mem::take(&mut self.remembered), ..Self::default() };
    }

    /// Remembers more fingerprints, and forgets the oldest ones beyond the limit.
    pub fn remember(&mut self, fingerprints: impl IntoIterator<Item = Digest>) {
        self.remembered.extend(fingerprints);
        self.remembered.drain(..self.remembered.len().saturating_sub(MAX_REMEMBERED));
    }

    /// Those of `newcomers` who have the signing key of a removed member.
    pub fn removed_before<'a>(
        &self,
        newcomers: impl Iterator<Item = &'a Identity>,
    ) -> Vec<&'a Identity> {
        // An update has no newcomers, and must not pay for indexing the list.
        let mut index: Option<HashSet<&Digest>> = None;
        let was_removed = |newcomer: &&Identity| {
            let index = index.get_or_insert_with(|| self.remembered.iter().collect());
            index.contains(&newcomer.fingerprint())
        };
        newcomers.filter(was_removed).collect()
    }
}
