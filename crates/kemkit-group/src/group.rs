//! One member's view of a group.

use std::collections::BTreeMap;
use std::fmt;

use kemkit::any::Algorithm;
use kemkit::{OsRandom, RandomSource};

use crate::format::Digest;
use crate::parameters::Parameters;
use crate::schedule::Epoch;
use crate::secret::Secret;
use crate::signature::Signer;
use crate::tree::{LeafIndex, Tree};
use crate::{Error, Identity, Package, welcome};

/// One member's view of a group: the public tree, and the secrets of its own path.
///
/// [`add`](Self::add), [`remove`](Self::remove) and [`update`](Self::update) each make a commit and
/// hold it as pending. The group changes only when a commit is [applied](Self::apply), by its author
/// too. Save the group before sending a commit.
///
/// Whichever of a member's own commits for an epoch is delivered can be applied, if it is among the
/// last 64. Applying any commit erases them all.
pub struct Group {
    pub(crate) parameters: Parameters,
    pub(crate) tree: Tree,
    pub(crate) epoch: Epoch,
    pub(crate) me: LeafIndex,
    pub(crate) signer: Signer,
    /// The seeds of the keys that this member holds, by their level on its path.
    pub(crate) seeds: BTreeMap<u8, Secret>,
    /// Oldest first.
    pub(crate) pending: Vec<Pending>,
}

pub(crate) const MAX_PENDING: usize = 64;

/// All that an author needs to apply its commit: the rest follows from the commit itself.
pub struct Pending {
    pub seal: Digest,
    pub leaf_secret: Secret,
}

/// The two messages that add members.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Addition {
    /// For every member to [apply](Group::apply).
    pub commit: Vec<u8>,
    /// For all the new members to [join](crate::Candidate::join) with. Deliver it only once the
    /// commit is the one that counts for its epoch.
    pub welcome: Vec<u8>,
}

impl Group {
    /// Makes a commit that replaces every key that this member holds, except its signing key.
    pub fn update(&mut self) -> Result<Vec<u8>, Error> {
        self.update_with_rng(&mut OsRandom)
    }

    /// Like [`update`](Self::update), with the caller's generator.
    pub fn update_with_rng(&mut self, rng: &mut dyn RandomSource) -> Result<Vec<u8>, Error> {
        self.commit_removing(&[], rng)
    }

    /// Makes a commit that updates and adds members, and one welcome for all of them.
    pub fn add<'a>(
        &mut self,
        packages: impl IntoIterator<Item = &'a Package>,
    ) -> Result<Addition, Error> {
        self.add_with_rng(packages, &mut OsRandom)
    }

    /// Like [`add`](Self::add), with the caller's generator.
    pub fn add_with_rng<'a>(
        &mut self,
        packages: impl IntoIterator<Item = &'a Package>,
        rng: &mut dyn RandomSource,
    ) -> Result<Addition, Error> {
        let packages = Vec::from_iter(packages);
        if packages.is_empty() {
            return Err(Error::EmptyList);
        }
        let made = self.make_commit(&[], &packages, rng)?;
        let welcome = welcome::make(self, &made, &packages, rng)?;
        let commit = made.bytes;
        self.hold(made.pending);
        Ok(Addition { commit, welcome })
    }

    /// Makes a commit that updates and removes other members.
    pub fn remove(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<u8>, Error> {
        self.remove_with_rng(names, &mut OsRandom)
    }

    /// Like [`remove`](Self::remove), with the caller's generator.
    pub fn remove_with_rng(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        let find = |name: &str| {
            self.tree.find(name).ok_or_else(|| Error::NoSuchMember { name: name.into() })
        };
        let removed = names.into_iter().map(|name| find(name.as_ref()));
        let mut removed = removed.collect::<Result<Vec<_>, _>>()?;
        removed.sort();
        removed.dedup();
        if removed.is_empty() { Err(Error::EmptyList) } else { self.commit_removing(&removed, rng) }
    }

    fn commit_removing(
        &mut self,
        removed: &[LeafIndex],
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        let made = self.make_commit(removed, &[], rng)?;
        let commit = made.bytes;
        self.hold(made.pending);
        Ok(commit)
    }

    fn hold(&mut self, commit: Pending) {
        if self.pending.len() == MAX_PENDING {
            self.pending.remove(0);
        }
        self.pending.push(commit);
    }

    /// Whether this member has made a commit for the next epoch.
    pub fn has_pending_commit(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Fills `out` with a secret that every member of this epoch gets, and nobody else.
    ///
    /// Each label, context and length gives an unrelated one. `context` and `out` may each have up to
    /// 1 MiB.
    pub fn export(&self, label: &[u8], context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.epoch.export(label, context, out)
    }

    /// The number of commits so far.
    pub fn epoch(&self) -> u64 {
        self.epoch.number
    }

    /// The group's identifier, which is public and never changes.
    pub fn id(&self) -> &[u8] {
        &self.parameters.id
    }

    /// The group's KEM.
    pub fn algorithm(&self) -> Algorithm {
        self.parameters.setup.algorithm()
    }

    /// The most children of a node in the tree.
    pub fn arity(&self) -> usize {
        self.parameters.arity as usize
    }

    /// This member.
    pub fn identity(&self) -> &Identity {
        &self.tree.leaf(self.me).expect("a member is in its own tree").identity
    }

    /// All members, this one too, in the order of their leaves.
    pub fn members(&self) -> impl Iterator<Item = &Identity> {
        self.tree.leaves().map(|leaf| &*leaf.identity)
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Group").field("me", &self.identity().name()))
            .field("algorithm", &self.algorithm())
            .field("epoch", &self.epoch())
            .finish_non_exhaustive()
    }
}
