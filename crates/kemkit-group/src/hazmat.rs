//! Calls that the benchmark needs. They are not part of the stable API.

use kemkit::mkem::Setup;

use crate::format::{CHECKSUM_LEN, HEADER_LEN};
use crate::parameters::GroupId;
use crate::signature::{SIGNATURE_LEN, Signer};
use crate::{Candidate, Error, Group};

/// The bytes of a signature.
pub const SIGNATURE: usize = SIGNATURE_LEN;

/// The bytes of an update besides its keys, its ciphertexts and its signature: the envelope, the
/// group, the epoch, the author, two counts and three hashes.
pub const FRAMING: usize = HEADER_LEN + CHECKSUM_LEN + size_of::<GroupId>() + 8 + 3 * 4 + 3 * 32;

/// The paper's formula (9).
pub fn update_bound(setup: &Setup, arity: usize, members: usize) -> usize {
    crate::parameters::update_bound(setup, arity, members)
}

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
    Ok(())
}
