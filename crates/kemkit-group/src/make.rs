//! Making a commit.
//!
//! Steps U1 to U3 are those in section 7 of Katsumata, Kwiatkowski, Pintore and Prest, *Scalable
//! Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications*.

use std::sync::Arc;

use kemkit::RandomSource;

use crate::commit::{Body, Ciphertexts, Edits, endorsed};
use crate::format::{self, Reader};
use crate::group::Pending;
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::path::Path;
use crate::schedule::{Context, seal};
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tree::{Draft, Step};
use crate::{Error, Group, Kind, Package};

/// What a commit does, besides replacing its author's KEM keys.
#[derive(Clone, Copy, Default)]
pub struct Intent<'a> {
    /// In ascending order.
    pub removed: &'a [LeafIndex],
    pub added: &'a [&'a Package],
    pub replaces_signing_key: bool,
}

/// A commit that lacks only its signatures, with what its welcome is made from.
pub struct Made<'a> {
    /// The envelope's header, and the body.
    pub bytes: Vec<u8>,
    pub ciphertexts: Ciphertexts,
    pub context: Context<'a>,
    /// The secret of the epoch that it starts.
    pub secret: Secret,
    pub leaf_secret: Secret,
    pub new_signer: Option<Signer>,
    pub leaf: Leaf,
    pub tree: Draft<'a>,
    pub route: Vec<Step>,
    pub path: Path,
}

impl Made<'_> {
    pub fn pending(&self) -> Pending {
        let seal = seal(&self.context.transcript, &self.context.tag(&self.secret));
        Pending { seal, leaf_secret: self.leaf_secret.clone() }
    }

    /// Signs the commit as `author`, and returns its bytes.
    pub fn sign(&mut self, author: &Group, rng: &mut dyn RandomSource) -> Result<Vec<u8>, Error> {
        let Self { context, leaf, .. } = self;
        let (mut bytes, tag) = (std::mem::take(&mut self.bytes), context.tag(&self.secret));
        leaf.seal = seal(&context.transcript, &tag);
        let signed = leaf.as_committed(context.group, context.number, author.me);
        let signer = self.new_signer.as_ref().unwrap_or(&author.signer);
        leaf.signature = signer.sign(Kind::Commit, &signed, rng)?;
        bytes.extend(tag);
        bytes.extend(leaf.signature);
        if self.new_signer.is_some() {
            bytes.extend(author.signer.sign(Kind::Commit, &endorsed(&signed), rng)?);
        }
        self.ciphertexts.write(&mut bytes);
        format::close(&mut bytes);
        // A welcome needs the signature, which the tree's hash leaves out.
        self.tree.replace_leaf(author.me, context.number, leaf.clone());
        Ok(bytes)
    }
}

impl Group {
    pub(crate) fn make_commit(
        &self,
        intent: Intent,
        rng: &mut dyn RandomSource,
    ) -> Result<Made<'_>, Error> {
        // U1: a fresh secret for the leaf.
        self.make_commit_from(Secret::random(SECRET_LEN, rng)?, intent, Version::Two)
    }

    /// The whole commit follows from `leaf_secret`. Version 1 serves only to recognize the pending
    /// commits of a stored state, and is never signed.
    pub(crate) fn make_commit_from(
        &self,
        leaf_secret: Secret,
        intent: Intent,
        version: Version,
    ) -> Result<Made<'_>, Error> {
        let (parameters, expected) = (&self.parameters, self.algorithm());
        if let Some(package) = intent.added.iter().find(|package| package.algorithm != expected) {
            return Err(Error::WrongAlgorithm { expected, found: package.algorithm });
        }
        // Only a forged welcome leads to the last epoch.
        let epoch = self.epoch.number.checked_add(1).ok_or(Error::Malformed { what: "epoch" })?;
        let added = intent.added.iter().map(|package| package.leaf.clone()).collect();
        let edits = Edits { removed: intent.removed.to_vec(), added };
        let mut tree = self.tree.draft();
        let route = edits.stage(&mut tree, self.me, epoch)?;
        let new_signer = intent.replaces_signing_key.then(|| Signer::derive(&leaf_secret));
        let signing_key = new_signer.as_ref().map(Signer::verifying_key);
        let identity = match &signing_key {
            Some(key) => tree.replace_signing_key(self.me, key)?,
            None => Arc::clone(tree.identity(self.me)?),
        };

        // U2: the keys of the path.
        let path =
            Path::derive(parameters, epoch, self.me.position(), leaf_secret.clone(), &route)?;
        let keys: Vec<_> = path.keys.iter().map(|key| key.public.as_bytes()).collect();
        let parent_hash = tree.replace_parents(self.me, epoch, &route, &keys[1..]);
        let leaf = Leaf::unsigned(identity, keys[0], Some(parent_hash));
        tree.replace_leaf(self.me, epoch, leaf.clone());

        // U3: one ciphertext for each step.
        let mut bare = Vec::new();
        for (step, coins) in route.iter().zip(&path.coins) {
            let recipients: Vec<_> = step.recipients.iter().map(|&node| tree.key(node)).collect();
            parameters.encapsulate(&recipients, coins, &mut bare)?;
        }
        let input = Reader::new(Kind::Commit.name(), &bare);
        let ciphertexts = Ciphertexts::read_bare(input, &parameters.setup, &route)?;

        let (mut parent_keys, mut bytes) = (keys[1..].concat(), Kind::Commit.begin());
        if version == Version::One {
            parent_keys.extend(bare);
        }
        let transcript = Body {
            group: &parameters.id,
            epoch,
            follows: self.epoch.named_by(version),
            author: self.me,
            leaf_key: keys[0],
            parent_hash: &parent_hash,
            edits,
            signing_key: signing_key.as_ref(),
            parent_keys: &parent_keys,
            root: (version == Version::Two).then_some(&ciphertexts.root()),
        }
        .write(&mut bytes);
        let context = Context {
            version,
            group: &parameters.id,
            number: epoch,
            tree: tree.hash(),
            transcript,
        };
        let secret = self.epoch.next_secret(&path.root);
        Ok(Made {
            bytes,
            ciphertexts,
            context,
            secret,
            leaf_secret,
            new_signer,
            leaf,
            tree,
            route,
            path,
        })
    }
}
