//! Migrating a version 1 state, which does not record whom its pending commits remove.
//!
//! A commit's seal follows from its leaf secret and its edits, and the state has the seal and the secret.
//! So a guess of the removed members can be tested by making the commit again.

use crate::group::{Group, Pending};
use crate::removals::Removals;
use crate::shape::LeafIndex;

/// With up to this many other members, every subset of them is tried. With more, only the empty one is.
const MAX_SEARCHED: usize = 6;

pub fn recover_removals(group: &Group) -> Removals {
    let others = group.members().filter_map(|member| group.tree.find(member.name()));
    let others = Vec::from_iter(others.filter(|&leaf| leaf != group.me).take(MAX_SEARCHED + 1));
    let is_exhaustive = others.len() <= MAX_SEARCHED;
    let subset = |bits: usize| {
        Vec::from_iter((0..others.len()).filter(|at| bits >> at & 1 == 1).map(|at| others[at]))
    };

    let mut removals = Removals::default();
    for pending in &group.pending {
        let mut guesses = (0..if is_exhaustive { 1 << others.len() } else { 1 }).map(subset);
        match guesses.find(|removed| removes_exactly(group, pending, removed)) {
            Some(removed) => removals.pending.extend(removed),
            // After an exhaustive search the commit must be an addition, which removes nobody.
            None => removals.has_unknown_pending |= !is_exhaustive,
        }
    }
    removals
}

fn removes_exactly(group: &Group, pending: &Pending, removed: &[LeafIndex]) -> bool {
    // The signature is discarded and is not under the seal, so it needs no randomness.
    let mut zeros = |out: &mut [u8]| out.fill(0);
    let made = group.make_commit_from(pending.leaf_secret.clone(), removed, &[], &mut zeros);
    made.is_ok_and(|made| made.pending.seal == pending.seal)
}
