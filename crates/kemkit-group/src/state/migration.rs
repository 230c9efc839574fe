//! Migrating a version 1 state, which records neither its epoch's seal nor whom its pending commits remove.

use crate::format::Digest;
use crate::group::{Group, Pending};
use crate::kind::Version;
use crate::make::Intent;
use crate::removals::Removals;
use crate::shape::LeafIndex;
use crate::tree::Tree;

/// With up to this many other members, every subset of them is tried.
const MAX_EXHAUSTIVE: usize = 6;

/// With more, each member is tried alone, if that takes at most this many guesses for all the commits.
const MAX_SINGLE_GUESSES: usize = 512;

/// The author of the last commit has the seal in its leaf. Epoch 0 has no commit, and only one member.
pub fn recover_seal(tree: &Tree, epoch: u64) -> Digest {
    tree.author_of(epoch).map_or_else(Digest::default, |leaf| leaf.seal)
}

/// A commit's seal follows from its leaf secret and its edits, and the state has the seal and the secret.
/// So a guess of the removed members can be tested by making the commit again.
pub fn recover_removals(group: &Group) -> Removals {
    let is_no_update = |pending: &&Pending| !removes_exactly(group, pending, &[]);
    let commits = Vec::from_iter(group.pending.iter().filter(is_no_update));
    let others = group.members().filter_map(|member| group.tree.find(member.name()));
    let others = Vec::from_iter(others.filter(|&leaf| leaf != group.me));
    let subset = |bits: usize| {
        Vec::from_iter((0..others.len()).filter(|at| bits >> at & 1 == 1).map(|at| others[at]))
    };
    let is_exhaustive = others.len() <= MAX_EXHAUSTIVE;
    let guesses = if is_exhaustive {
        Vec::from_iter((1..1 << others.len()).map(subset))
    } else if (1..=MAX_SINGLE_GUESSES).contains(&(others.len() * commits.len())) {
        Vec::from_iter(others.iter().map(|&leaf| vec![leaf]))
    } else {
        Vec::new()
    };

    let mut removals = Removals::default();
    for pending in commits {
        match guesses.iter().find(|removed| removes_exactly(group, pending, removed)) {
            Some(removed) => removals.pending.extend(removed),
            // After an exhaustive search the commit must be an addition, which removes nobody.
            None if is_exhaustive => {}
            None => removals.unrecognized.push(pending.seal),
        }
    }
    removals
}

fn removes_exactly(group: &Group, pending: &Pending, removed: &[LeafIndex]) -> bool {
    let intent = Intent { removed, ..Intent::default() };
    let made = group.make_commit_from(pending.leaf_secret.clone(), intent, Version::One);
    made.is_ok_and(|made| made.pending().seal == pending.seal)
}
