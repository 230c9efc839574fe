//! What a member keeps of earlier epochs, for the messages that cross a commit.
//!
//! It is the unused message keys, and how that epoch's members differ from today's. Nothing here leads
//! to an export or to another epoch.

use std::collections::{BTreeMap, VecDeque};

use super::keys::MessageKeys;
use crate::format::{Reader, read_map, read_optional, read_u32};
use crate::limits::{DEFAULT_LATE_EPOCHS, MAX_LATE_EPOCHS};
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::VerifyingKey;
use crate::tree::Tree;
use crate::{Error, Identity};

pub struct LateEpoch {
    pub keys: MessageKeys,
    pub members: FormerMembers,
}

/// The members of an earlier epoch, as their difference from the current ones.
#[derive(Default)]
pub struct FormerMembers {
    /// The leaves that have changed hands or signing keys since. One has a key here if its member of
    /// that epoch is still there, and it is the key that the member had then.
    changed: BTreeMap<LeafIndex, Option<Box<VerifyingKey>>>,
}

impl FormerMembers {
    /// The member who had `leaf` in that epoch, unless it has been removed from `tree` since.
    pub fn remaining_at(&self, leaf: LeafIndex, tree: &Tree) -> Option<Identity> {
        let member = &*tree.leaf(leaf)?.identity;
        match self.changed.get(&leaf) {
            None => Some(member.clone()),
            Some(former_key) => former_key.as_ref().map(|key| member.with_key(key)),
        }
    }
}

pub struct LateEpochs {
    limit: usize,
    /// From the epoch before the current one backwards.
    epochs: VecDeque<LateEpoch>,
}

impl Default for LateEpochs {
    fn default() -> Self {
        Self { limit: DEFAULT_LATE_EPOCHS, epochs: VecDeque::new() }
    }
}

impl LateEpochs {
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn set_limit(&mut self, limit: usize) -> Result<(), Error> {
        if limit > MAX_LATE_EPOCHS {
            return Err(Error::TooManyLateEpochs);
        }
        self.limit = limit;
        self.epochs.truncate(limit);
        Ok(())
    }

    /// The epoch that has `between` others between itself and the current one.
    pub fn get_mut(&mut self, between: u64) -> Option<&mut LateEpoch> {
        self.epochs.get_mut(between.try_into().ok()?)
    }

    /// Keeps the keys of the epoch that a commit ends, and erases the oldest beyond the limit.
    pub fn push(&mut self, keys: MessageKeys) {
        self.epochs.push_front(LateEpoch { keys, members: FormerMembers::default() });
        self.epochs.truncate(self.limit);
    }

    /// Records that a commit removes the member at `leaf`, or adds one there.
    pub fn note_other_member(&mut self, leaf: LeafIndex) {
        for epoch in &mut self.epochs {
            epoch.members.changed.insert(leaf, None);
        }
    }

    /// Records that a commit replaces the signing key `former` at `leaf`.
    pub fn note_other_key(&mut self, leaf: LeafIndex, former: &VerifyingKey) {
        for epoch in &mut self.epochs {
            epoch.members.changed.entry(leaf).or_insert_with(|| Some(Box::new(*former)));
        }
    }

    /// Appends nothing if the limit is the default and no epoch is kept.
    pub fn write<'a>(&'a self, out: &mut Vec<u8>, secrets: &mut Vec<&'a Secret>) {
        if self.is_default() {
            return;
        }
        out.push(self.limit as u8);
        for LateEpoch { keys, members: FormerMembers { changed } } in &self.epochs {
            keys.write(out, secrets);
            out.extend((changed.len() as u32).to_be_bytes());
            for (leaf, former_key) in changed {
                out.extend(leaf.0.to_be_bytes());
                out.push(former_key.is_some().into());
                out.extend(former_key.iter().flat_map(|key| **key));
            }
        }
    }

    pub fn read(mut input: Reader, secrets: &mut Reader) -> Result<Self, Error> {
        let mut late = Self { limit: input.number::<1>()?, epochs: VecDeque::new() };
        while !input.is_empty() && late.epochs.len() < late.limit {
            let keys = MessageKeys::read(&mut input, secrets)?;
            let changed = read_map(&mut input, |input| {
                Ok((LeafIndex(read_u32(input)?), read_optional(input)?.copied().map(Box::new)))
            })?;
            late.epochs.push_back(LateEpoch { keys, members: FormerMembers { changed } });
        }
        if late.limit > MAX_LATE_EPOCHS || late.is_default() {
            return Err(input.malformed());
        }
        input.end().map(|()| late)
    }

    fn is_default(&self) -> bool {
        self.limit == DEFAULT_LATE_EPOCHS && self.epochs.is_empty()
    }
}
