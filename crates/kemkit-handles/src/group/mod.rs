//! Groups, with bytes in and out, and with the ownership of a secret state checked at run time.

mod error;
mod member;
mod state;

use std::time::UNIX_EPOCH;

pub use error::{Class, Error};
pub use kemkit_group::{
    Addition, Applied, Candidate, Commit, DeliveryService, Group, Identity, Message, Package,
    Received, Welcome,
};
pub use member::Change;
pub use state::State;

/// When a package expires, in seconds since 1970.
pub fn expiry(package: &Package) -> Option<u64> {
    Some(package.expires()?.duration_since(UNIX_EPOCH).ok()?.as_secs())
}

/// The part of a commit for each of `leaves`. The commit is indexed only once.
pub fn cut(commit: &[u8], leaves: &[u32]) -> Result<Vec<Vec<u8>>, Error> {
    let commit = Commit::from_bytes(commit)?;
    leaves.iter().map(|&leaf| Ok(commit.cut(leaf)?)).collect()
}

/// Accepts a commit, with its welcome if it has one, and returns the epoch that it starts.
pub fn accept(
    service: &mut DeliveryService,
    commit: &[u8],
    welcome: Option<&[u8]>,
) -> Result<u64, Error> {
    let commit = Commit::from_bytes(commit)?;
    match welcome {
        Some(welcome) => service.accept_with_welcome(commit, &Welcome::from_bytes(welcome)?),
        None => service.accept(commit),
    }?;
    Ok(service.epoch())
}
