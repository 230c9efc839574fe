//! A commit that has passed every check, and what applying it changes.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use crate::commit::Edits;
use crate::path::Path;
use crate::schedule::Epoch;
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tree::Changes;
use crate::{Group, Identity};

/// What a member should know of a new epoch: above all, whom it may not want in the group.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "it names members who may be unwanted"]
pub struct Applied {
    /// Those whom this member has asked to remove, in any epoch, and whom no commit has removed yet.
    /// [`Group::export`] is refused until they are [removed](Group::remove), or the removal is
    /// [withdrawn](Group::withdraw_removals).
    pub still_members: Vec<Identity>,
    /// Whether this commit or an earlier one dropped a pending commit from a version 1 state, which may
    /// have been removing members who cannot be named. [`Group::export`] is refused until that is
    /// [withdrawn](Group::withdraw_removals), so remove any unwanted members first.
    pub has_unknown_removal: bool,
    /// Those whom the commit gave a signing key that was removed or replaced. An author who joined after
    /// that cannot know of it.
    pub readmitted: Vec<Identity>,
    /// The author's two fingerprints, if it replaced its signing key.
    pub replaced_key: Option<ReplacedKey>,
}

/// A member's change of signing key, which both keys have signed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplacedKey {
    /// The member's name, which stays the same.
    pub name: String,
    /// Its fingerprint until this commit.
    pub old: [u8; 32],
    /// Its fingerprint from now on.
    pub new: [u8; 32],
}

/// A commit that has passed every check. Dropping it leaves the group as it was.
#[must_use = "the group does not change until the commit is applied"]
pub struct CheckedCommit<'a> {
    pub(crate) group: &'a mut Group,
    pub(crate) author: Arc<Identity>,
    pub(crate) author_leaf: LeafIndex,
    /// The author with its new signing key, if it replaces that.
    pub(crate) successor: Option<Arc<Identity>>,
    /// The private half of that key, if the author is this member.
    pub(crate) signer: Option<Signer>,
    pub(crate) edits: Edits,
    /// The leaves of the added members.
    pub(crate) joiners: Vec<LeafIndex>,
    pub(crate) changes: Changes,
    pub(crate) path: Path,
    pub(crate) epoch: Epoch,
}

impl CheckedCommit<'_> {
    /// The member who made it, with the signing key that it had before.
    pub fn author(&self) -> &Identity {
        &self.author
    }

    /// The members that it adds.
    pub fn added(&self) -> impl Iterator<Item = &Identity> {
        self.edits.added.iter().map(|leaf| &*leaf.identity)
    }

    /// The members that it removes.
    pub fn removed(&self) -> impl Iterator<Item = &Identity> {
        let leaves = self.edits.removed.iter().filter_map(|&index| self.group.tree.leaf(index));
        leaves.map(|leaf| &*leaf.identity)
    }

    /// The author's two fingerprints, if it replaces its signing key.
    pub fn replaced_key(&self) -> Option<ReplacedKey> {
        self.successor.as_ref().map(|successor| ReplacedKey {
            name: successor.name().into(),
            old: self.author.fingerprint(),
            new: successor.fingerprint(),
        })
    }

    /// Enters the next epoch. It erases all pending commits, and the last epoch's secrets except the keys
    /// of its [unread messages](Group::late_epochs).
    pub fn apply(self) -> Applied {
        let (still_members, replaced_key) = (self.still_members(), self.replaced_key());
        let removed = self.removed().map(Identity::fingerprint);
        let retired = Vec::from_iter(removed.chain(replaced_key.as_ref().map(|key| key.old)));
        self.group.removals.remember(retired);
        let readmitted = self.group.removals.removed_before(self.new_keys());
        let readmitted = readmitted.into_iter().cloned().collect();

        let Group { tree, epoch, me, signer, seeds, pending, removals, late, .. } = self.group;
        tree.apply(self.changes);
        removals.pending =
            still_members.iter().filter_map(|member| tree.find(member.name())).collect();
        removals.drop_unrecognized(&self.epoch.seal);
        pending.clear();
        if let Some(keys) = std::mem::replace(epoch, self.epoch).messages {
            late.push(keys);
        }
        for &leaf in self.edits.removed.iter().chain(&self.joiners) {
            late.note_other_member(leaf);
        }
        if self.successor.is_some() {
            late.note_other_key(self.author_leaf, &self.author.key);
        }
        if let Some(successor) = self.signer {
            *signer = successor;
        }
        seeds.extend(self.path.into_seeds());
        let tree = tree.draft();
        seeds.retain(|&level, _| tree.node(tree.ancestor(*me, level)).is_some());
        let has_unknown_removal = removals.has_lost_unknown;
        Applied { still_members, has_unknown_removal, readmitted, replaced_key }
    }

    /// The members whose signing keys enter the tree with this commit.
    fn new_keys(&self) -> impl Iterator<Item = &Identity> {
        self.added().chain(self.successor.as_deref())
    }

    /// Those whom this member was removing, and who are in the group after this commit. A new signing key
    /// does not hide one of them. Nor does a commit that removes one and gives its key to another name.
    fn still_members(&self) -> Vec<Identity> {
        let Group { tree, removals, .. } = &*self.group;
        if removals.pending.is_empty() {
            return Vec::new();
        }
        let unwanted: HashSet<_> = removals.pending_in(tree).map(Identity::fingerprint).collect();
        let is_heir = |member: &&Identity| unwanted.contains(&member.fingerprint());
        let is_kept = |leaf: &&LeafIndex| self.edits.removed.binary_search(leaf).is_err();
        let kept = removals.pending.iter().filter(is_kept).filter_map(|&leaf| {
            match self.successor.as_deref().filter(|_| leaf == self.author_leaf) {
                // An heir is listed below.
                Some(successor) => Some(successor).filter(|successor| !is_heir(successor)),
                None => Some(&*tree.leaf(leaf)?.identity),
            }
        });
        kept.chain(self.new_keys().filter(is_heir)).cloned().collect()
    }
}

impl fmt::Debug for CheckedCommit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("CheckedCommit").field("author", &self.author.name()))
            .field("epoch", &self.epoch.number)
            .finish_non_exhaustive()
    }
}
