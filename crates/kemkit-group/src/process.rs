//! Checking a commit, and then applying it.
//!
//! This is Process, with its steps P1 to P3, in section 7 of Katsumata, Kwiatkowski, Pintore and Prest,
//! *Scalable Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications*.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use crate::commit::{Commit, Edits, seal};
use crate::format::Digest;
use crate::leaf::Leaf;
use crate::parameters::check_key;
use crate::path::Path;
use crate::schedule::{Context, Epoch};
use crate::secret::Secret;
use crate::shape::Position;
use crate::tree::{Changes, Step};
use crate::{Error, Group, Identity};

/// The members of a new epoch whom this member may not want in the group.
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
    /// Those whom the commit added with the signing key of a removed member. An author who joined after
    /// that removal cannot know of it.
    pub readmitted: Vec<Identity>,
}

/// A commit that has passed every check. Dropping it leaves the group as it was.
#[must_use = "the group does not change until the commit is applied"]
pub struct CheckedCommit<'a> {
    group: &'a mut Group,
    author: Arc<Identity>,
    seal: Digest,
    edits: Edits,
    changes: Changes,
    path: Path,
    epoch: Epoch,
}

impl CheckedCommit<'_> {
    /// The member who made it.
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

    /// Enters the next epoch, and erases the last one's secrets and all pending commits.
    pub fn apply(self) -> Applied {
        let still_members = self.still_members();
        let removed = Vec::from_iter(self.removed().map(Identity::fingerprint));
        self.group.removals.remember(removed);
        let readmitted = self.group.removals.removed_before(self.added());
        let readmitted = readmitted.into_iter().cloned().collect();

        let Group { tree, epoch, me, seeds, pending, removals, .. } = self.group;
        tree.apply(self.changes);
        removals.pending =
            still_members.iter().filter_map(|member| tree.find(member.name())).collect();
        removals.drop_unrecognized(&self.seal);
        (*epoch, *pending) = (self.epoch, Vec::new());
        seeds.extend(self.path.into_seeds());
        let tree = tree.draft();
        seeds.retain(|&level, _| tree.node(tree.ancestor(*me, level)).is_some());
        Applied { still_members, has_unknown_removal: removals.has_lost_unknown, readmitted }
    }

    /// The holders, after this commit, of the signing keys that this member was removing. One commit can
    /// remove a member and add its key again under another name.
    fn still_members(&self) -> Vec<Identity> {
        let Group { tree, removals, .. } = &*self.group;
        if removals.pending.is_empty() {
            return Vec::new();
        }
        let unwanted: HashSet<_> = removals.pending_in(tree).map(Identity::fingerprint).collect();
        let removed: HashSet<_> = self.removed().map(Identity::fingerprint).collect();
        let kept =
            removals.pending_in(tree).filter(|member| !removed.contains(&member.fingerprint()));
        let added = self.added().filter(|member| unwanted.contains(&member.fingerprint()));
        kept.chain(added).cloned().collect()
    }
}

impl fmt::Debug for CheckedCommit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("CheckedCommit").field("author", &self.author.name()))
            .field("epoch", &self.epoch.number)
            .finish_non_exhaustive()
    }
}

impl Group {
    /// Checks a commit and enters the epoch that it starts, whomever it adds or removes.
    ///
    /// A [removal](Self::remove) that the commit does not carry out stays pending, and is in the result.
    pub fn apply(&mut self, commit: &[u8]) -> Result<Applied, Error> {
        self.check(commit).map(CheckedCommit::apply)
    }

    /// Checks a commit, so that the application can see what it does before applying it.
    pub fn check(&mut self, commit: &[u8]) -> Result<CheckedCommit<'_>, Error> {
        let commit = Commit::parse(commit)?;
        self.check_turn(&commit)?;
        let Commit { epoch, author, rest: mut input, transcript, tag, .. } = commit;
        let (parameters, mut tree) = (&self.parameters, self.tree.draft());

        // The signature covers the whole commit, so nothing below runs for an outsider.
        let identity = tree.identity(author)?.clone();
        let leaf = Leaf::unsigned(
            identity.clone(),
            input.take(parameters.key_len())?,
            Some(*input.array()?),
        );
        let leaf = Leaf { seal: seal(&transcript, tag), signature: *commit.signature, ..leaf };
        leaf.verify_committed(&parameters.id, epoch, author)?;
        let own = self.pending.iter().find(|pending| pending.seal == leaf.seal);
        if author == self.me && own.is_none() {
            return Err(Error::NotPending);
        }

        let edits = Edits::read(&mut input, parameters)?;
        let route = edits.stage(&mut tree, author, epoch)?;
        let keys = route.iter().skip(1).map(|_| input.take(parameters.key_len()));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let ciphertexts =
            route.iter().map(|step| parameters.read_ciphertext(&mut input, step.recipients.len()));
        let ciphertexts = ciphertexts.collect::<Result<Vec<_>, _>>()?;
        input.end()?;

        // An author checked its packages when it parsed them, and made the other keys.
        if own.is_none() {
            let leaves = edits.added.iter().map(Arc::as_ref).chain([&leaf]);
            let mut keys = leaves.map(|leaf| &*leaf.key).chain(keys.iter().copied());
            keys.try_for_each(|key| check_key(&parameters.setup, key))?;
            edits.added.iter().try_for_each(|leaf| leaf.verify_packaged(self.algorithm()))?;
        }

        // P1: the new public keys.
        if leaf.parent_hash != Some(tree.replace_parents(author, epoch, &route, &keys)) {
            return Err(Error::BadParentHash);
        }
        let seal = leaf.seal;
        tree.replace_leaf(author, epoch, leaf);
        if edits.removed.contains(&self.me) {
            return Err(Error::Removed { by: identity.name().into() });
        }

        // P2 and P3: the lowest new secret on this member's path, and all that follows from it.
        let (position, secret, above) = match own {
            Some(pending) => (author.position(), pending.leaf_secret.clone(), &route[..]),
            None => self.open(&route, &ciphertexts)?,
        };
        let path = Path::derive(parameters, epoch, position, secret, above)?;
        path.check(&tree)?;

        let context =
            Context { group: &parameters.id, number: epoch, tree: tree.hash(), transcript };
        let epoch = context.confirm(&self.epoch.next_secret(&path.root), tag)?;
        let changes = tree.into_changes();
        Ok(CheckedCommit { group: self, author: identity, seal, edits, changes, path, epoch })
    }

    /// Checks that the commit is the next one of this group.
    fn check_turn(&self, commit: &Commit) -> Result<(), Error> {
        let (starts, current) = (commit.epoch, self.epoch.number);
        if *commit.group != self.parameters.id {
            Err(Error::WrongGroup)
        } else if starts <= current {
            Err(Error::PastEpoch { starts, current })
        } else if starts - current > 1 {
            Err(Error::FutureEpoch { starts, current })
        } else if *commit.follows != self.epoch.transcript {
            Err(Error::Forked)
        } else {
            Ok(())
        }
    }

    /// The node where the author's path meets this member's, its secret, and the steps above it.
    fn open<'r>(
        &self,
        route: &'r [Step],
        ciphertexts: &[&[u8]],
    ) -> Result<(Position, Secret, &'r [Step]), Error> {
        let tree = self.tree.draft();
        let held = |node: &Position| {
            self.seeds.get(&node.level).filter(|_| tree.ancestor(self.me, node.level) == *node)
        };
        for (index, (step, ciphertext)) in route.iter().zip(ciphertexts).enumerate() {
            let mut slots = step.recipients.iter().enumerate();
            if let Some((slot, seed)) = slots.find_map(|(slot, node)| Some((slot, held(node)?))) {
                let secret = self.parameters.decapsulate(seed, ciphertext, slot)?;
                return Ok((step.position, secret, &route[index + 1..]));
            }
        }
        // A resolution covers every member below it, so only an altered state gets here.
        Err(Error::Malformed { what: crate::Kind::Group.name() })
    }
}
