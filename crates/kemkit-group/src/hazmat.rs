//! The one call that the benchmark needs. It is not part of the stable API.

use crate::signature::Signer;
use crate::{Candidate, Error, Group};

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
