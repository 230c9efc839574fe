//! A member's check of a commit, or of its own part of one.
//!
//! This is Process, with its steps P1 to P3, in section 7 of Katsumata, Kwiatkowski, Pintore and Prest,
//! *Scalable Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications*.

use crate::applied::{Applied, CheckedCommit};
use crate::commit::{Body, Ciphertexts, Head, Place};
use crate::format::{Digest, Reader};
use crate::path::Path;
use crate::schedule::Context;
use crate::secret::Secret;
use crate::shape::Position;
use crate::signature::Signer;
use crate::transition::{Transition, check_turn};
use crate::tree::Step;
use crate::{Error, Group, Kind};

/// What came with the head.
enum Delivered<'a> {
    Whole(Ciphertexts),
    /// The rest of a part, and the Merkle root that it must lead to.
    Part(Reader<'a>, &'a Digest),
}

impl Group {
    /// Checks a commit, or this member's [part](crate::Commit::cut) of one, and enters the epoch that it
    /// starts, whomever it adds or removes.
    ///
    /// A [removal](Self::remove) that the commit does not carry out stays pending, and is in the result.
    pub fn apply(&mut self, commit: &[u8]) -> Result<Applied, Error> {
        self.check(commit).map(CheckedCommit::apply)
    }

    /// Checks a commit or a part, so that the application can see what it does before applying it.
    pub fn check(&mut self, commit: &[u8]) -> Result<CheckedCommit<'_>, Error> {
        let (kind, version, mut rest) = Head::open(commit)?;
        let (head, parameters) = (Head::read(&mut rest, version)?, &self.parameters);
        let Body { epoch: number, author: author_leaf, root, .. } = head.body;
        match check_turn(&head.body, parameters, self.epoch.number, self.epoch.named_by(version)) {
            // A version 1 commit does not name the last tag, so an insider could use one to hide a split.
            Ok(()) | Err(Error::Forked) if version < self.epoch.version() => {
                Err(Error::OutdatedCommit)
            }
            verdict => verdict,
        }?;

        let seal = head.seal();
        let own = self.pending.iter().find(|pending| pending.seal == seal);
        let Transition { author, successor, tree, route, after_keys } =
            Transition::check(&head, parameters, &self.tree, own.is_some())?;
        if author_leaf == self.me && own.is_none() {
            return Err(Error::NotPending);
        }
        let delivered = match root {
            None => {
                Delivered::Whole(Ciphertexts::read_bare(after_keys, &parameters.setup, &route)?)
            }
            Some(root) if kind == Kind::Part => Delivered::Part(rest, root),
            Some(root) => {
                let ciphertexts = Ciphertexts::read(rest, parameters, root)?;
                ciphertexts.check_recipients(&route)?;
                Delivered::Whole(ciphertexts)
            }
        };
        let is_removed = head.body.edits.removed.contains(&self.me);
        let has_slot = matches!(delivered, Delivered::Part(slot, _) if !slot.is_empty());
        if has_slot && (is_removed || own.is_some()) {
            return Err(Error::WrongPart);
        }
        if is_removed {
            return Err(Error::Removed { by: author.name().into() });
        }

        // P2 and P3: the lowest new secret on this member's path, and all that follows from it.
        let (position, secret, above) = match own {
            Some(pending) => (self.me.position(), pending.leaf_secret.clone(), &route[..]),
            None => self.open_slot(&route, &delivered)?,
        };
        let path = Path::derive(parameters, number, position, secret, above)?;
        path.check(&tree)?;

        let (group, transcript) = (&parameters.id, head.transcript);
        let context = Context { version, group, number, tree: tree.hash(), transcript };
        let epoch = context.confirm(&self.epoch.next_secret(&path.root), head.tag)?;
        Ok(CheckedCommit {
            author,
            author_leaf,
            signer: own.filter(|_| successor.is_some()).map(|own| Signer::derive(&own.leaf_secret)),
            successor,
            edits: head.body.edits,
            joiners: route.into_iter().flat_map(|step| step.joiners).collect(),
            changes: tree.into_changes(),
            path,
            epoch,
            group: self,
        })
    }

    /// The node where the author's path meets this member's, its secret, and the steps above it.
    fn open_slot<'r>(
        &self,
        route: &'r [Step],
        delivered: &Delivered,
    ) -> Result<(Position, Secret, &'r [Step]), Error> {
        let tree = self.tree.draft();
        let is_held = |node: &Position| {
            self.seeds.contains_key(&node.level) && tree.ancestor(self.me, node.level) == *node
        };
        // A resolution covers every member below it, so only an altered state has no place.
        let (place, recipient) =
            Place::find(route, is_held).ok_or(Error::Malformed { what: Kind::Group.name() })?;
        let ciphertext = match *delivered {
            Delivered::Whole(ref ciphertexts) => ciphertexts.extract(place),
            Delivered::Part(slot, root) => {
                place.read_slot(slot, &self.parameters.setup, route, root)?
            }
        };
        let secret =
            self.parameters.decapsulate(&self.seeds[&recipient.level], &ciphertext.concat(), 0)?;
        let is_meeting = |step: &Step| step.recipients.contains(&recipient);
        let index = route.iter().position(is_meeting).expect("the recipient is from this route");
        Ok((route[index].position, secret, &route[index + 1..]))
    }
}
