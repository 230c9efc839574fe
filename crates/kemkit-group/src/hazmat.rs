//! The calls that the benchmark needs. They are not part of the stable API.

use crate::signature::Signer;
use crate::{Candidate, Commit, Error, Group};

/// Turns `group` into the view of the member that was made from `candidate`, without its KEM keys.
///
/// It can then commit, and once it has applied that commit, it is that member's true state. So one
/// tree serves for the commits of thousands of members.
pub fn act_as(group: &mut Group, candidate: &Candidate) -> Result<(), Error> {
    let name = candidate.package.identity().name();
    group.me = group.tree.find(name).ok_or_else(|| Error::NoSuchMember { name: name.into() })?;
    group.signer = Signer::new(candidate.signing_seed.clone());
    group.seeds.clear();
    group.pending.clear();
    group.removals.withdraw();
    Ok(())
}

/// The bytes of a whole commit's keys and ciphertexts, which are what the paper counts.
pub fn payload_len(commit: &[u8]) -> Result<usize, Error> {
    let commit = Commit::from_bytes(commit)?;
    let (head, ciphertexts) = commit.contents()?;
    let ciphertexts = ciphertexts.places().map(|(_, place)| {
        let [shared, slot] = ciphertexts.extract(place);
        slot.len() + if place.slot == 0 { shared.len() } else { 0 }
    });
    Ok(head.body.leaf_key.len() + head.body.parent_keys.len() + ciphertexts.sum::<usize>())
}
