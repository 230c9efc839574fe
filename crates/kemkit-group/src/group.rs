//! One member's view of a group.

use std::collections::BTreeMap;
use std::fmt;

use kemkit::any::Algorithm;

use crate::format::Digest;
use crate::message::LateEpochs;
use crate::parameters::Parameters;
use crate::removals::Removals;
use crate::schedule::Epoch;
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tree::Tree;
use crate::{Error, Identity};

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
    /// This member's commits for the next epoch, oldest first.
    pub(crate) pending: Vec<Pending>,
    pub(crate) removals: Removals,
    pub(crate) late: LateEpochs,
}

/// All that an author needs to apply its commit: the rest follows from the commit itself.
pub struct Pending {
    pub seal: Digest,
    pub leaf_secret: Secret,
}

impl Group {
    /// Whether this member has made a commit for the next epoch.
    pub fn has_pending_commit(&self) -> bool {
        !self.pending.is_empty()
    }

    /// How many commits this member has made for the next epoch, and can still apply. At
    /// [`MAX_PENDING_COMMITS`](crate::MAX_PENDING_COMMITS), each further one drops the oldest.
    pub fn pending_commits(&self) -> usize {
        self.pending.len()
    }

    /// Fills `out` with a secret that every member of this epoch gets, and nobody else.
    ///
    /// Each label, context and length gives an unrelated one. `context` and `out` may each have up to
    /// 1 MiB.
    ///
    /// After a call of [`remove`](Self::remove), it fails with [`Error::RemovalPending`] for as long as
    /// any of those members is in the group, because they have this epoch's secrets too.
    /// [`withdraw_removals`](Self::withdraw_removals) ends that.
    pub fn export(&self, label: &[u8], context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.removals.ensure_none_pending(&self.tree)?;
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
        self.tree.members()
    }

    /// The leaf of the member with this name, for which its [parts](crate::Commit::cut) are cut. A member
    /// keeps its leaf until it is removed.
    pub fn leaf_of(&self, name: &str) -> Option<u32> {
        self.tree.find(name).map(|leaf| leaf.0)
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
