//! A commit's bytes, and making one.
//!
//! Steps U1 to U3 are those in section 7 of Katsumata, Kwiatkowski, Pintore and Prest, *Scalable
//! Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications*.

use std::sync::Arc;

use kemkit::RandomSource;

use crate::format::{self, Digest, HEADER_LEN, Reader, hash, read_u32, read_u64, take_last};
use crate::group::Pending;
use crate::leaf::Leaf;
use crate::parameters::{GroupId, Parameters};
use crate::path::Path;
use crate::schedule::{Context, Epoch};
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::LeafIndex;
use crate::signature::Signature;
use crate::tree::{Draft, Step};
use crate::{Error, Group, Kind, MAX_MEMBERS, Package};

/// A commit, parsed as far as it can be without the group.
pub struct Commit<'a> {
    pub group: &'a GroupId,
    /// The epoch that it starts.
    pub epoch: u64,
    /// The transcript before it.
    pub follows: &'a Digest,
    pub author: LeafIndex,
    /// The author's new leaf, then [`Edits`], then a key and a ciphertext for each step.
    pub rest: Reader<'a>,
    /// The transcript after it.
    pub transcript: Digest,
    pub tag: &'a Digest,
    pub signature: &'a Signature,
}

impl<'a> Commit<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut input = Kind::Commit.open(bytes)?;
        let signature = take_last(&mut input, Kind::Commit)?;
        let tag = take_last(&mut input, Kind::Commit)?;
        Ok(Self {
            transcript: Epoch::transcript_after(input.rest()),
            group: input.array()?,
            epoch: read_u64(&mut input)?,
            follows: input.array()?,
            author: LeafIndex(read_u32(&mut input)?),
            rest: input,
            tag,
            signature,
        })
    }
}

/// The hash through which the author's signature covers the whole commit.
pub fn seal(transcript: &Digest, tag: &Digest) -> Digest {
    hash("commit seal", &[transcript, tag])
}

/// The members that a commit removes, in the order of their leaves, and those that it adds.
pub struct Edits {
    pub removed: Vec<LeafIndex>,
    pub added: Vec<Arc<Leaf>>,
}

impl Edits {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend((self.removed.len() as u32).to_be_bytes());
        out.extend(self.removed.iter().flat_map(|leaf| leaf.0.to_be_bytes()));
        out.extend((self.added.len() as u32).to_be_bytes());
        self.added.iter().for_each(|leaf| leaf.write(out));
    }

    pub fn read(input: &mut Reader, parameters: &Parameters) -> Result<Self, Error> {
        fn list<T>(
            input: &mut Reader,
            read: impl Fn(&mut Reader) -> Result<T, Error>,
        ) -> Result<Vec<T>, Error> {
            match input.number::<4>()? {
                count @ ..MAX_MEMBERS => (0..count).map(|_| read(input)).collect(),
                _ => Err(Error::TooManyMembers),
            }
        }
        let algorithm = parameters.setup.algorithm();
        let removed = list(input, |input| read_u32(input).map(LeafIndex))?;
        let added = list(input, |input| Leaf::read_packaged(input, algorithm).map(Arc::new))?;
        if removed.is_sorted_by(|a, b| a < b) {
            Ok(Self { removed, added })
        } else {
            Err(input.malformed())
        }
    }

    /// Edits `tree`, and returns the steps of the author's path in the result.
    pub fn stage(
        &self,
        tree: &mut Draft,
        author: LeafIndex,
        epoch: u64,
    ) -> Result<Vec<Step>, Error> {
        if self.removed.contains(&author) {
            return Err(Error::RemovesAuthor);
        }
        tree.remove(&self.removed)?;
        tree.add(&self.added, epoch)?;
        Ok(tree.route(author, epoch))
    }
}

/// A commit, with what its welcome is made from.
pub struct Made<'a> {
    pub bytes: Vec<u8>,
    pub pending: Pending,
    pub context: Context<'a>,
    pub secret: Secret,
    pub tree: Draft<'a>,
    pub route: Vec<Step>,
    pub path: Path,
}

impl Group {
    pub(crate) fn make_commit(
        &self,
        removed: &[LeafIndex],
        packages: &[&Package],
        rng: &mut dyn RandomSource,
    ) -> Result<Made<'_>, Error> {
        // U1: a fresh secret for the leaf.
        self.make_commit_from(Secret::random(SECRET_LEN, rng)?, removed, packages, rng)
    }

    /// Only the signature draws from `rng`. All else follows from `leaf_secret`.
    pub(crate) fn make_commit_from(
        &self,
        leaf_secret: Secret,
        removed: &[LeafIndex],
        packages: &[&Package],
        rng: &mut dyn RandomSource,
    ) -> Result<Made<'_>, Error> {
        let (parameters, expected) = (&self.parameters, self.algorithm());
        if let Some(package) = packages.iter().find(|package| package.algorithm != expected) {
            return Err(Error::WrongAlgorithm { expected, found: package.algorithm });
        }
        // Only a forged welcome leads to the last epoch.
        let epoch = self.epoch.number.checked_add(1).ok_or(Error::Malformed { what: "epoch" })?;
        let added = packages.iter().map(|package| package.leaf.clone()).collect();
        let edits = Edits { removed: removed.to_vec(), added };
        let mut tree = self.tree.draft();
        let route = edits.stage(&mut tree, self.me, epoch)?;

        // U2: the keys of the path.
        let path =
            Path::derive(parameters, epoch, self.me.position(), leaf_secret.clone(), &route)?;
        let keys: Vec<_> = path.keys.iter().map(|key| key.public.as_bytes()).collect();
        let parent_hash = tree.replace_parents(self.me, epoch, &route, &keys[1..]);
        let mut leaf = Leaf::unsigned(tree.identity(self.me)?.clone(), keys[0], Some(parent_hash));
        tree.replace_leaf(self.me, epoch, leaf.clone());

        let mut bytes = Kind::Commit.begin();
        bytes.extend(parameters.id);
        bytes.extend(epoch.to_be_bytes());
        bytes.extend(self.epoch.transcript);
        bytes.extend(self.me.0.to_be_bytes());
        bytes.extend(keys[0]);
        bytes.extend(parent_hash);
        edits.write(&mut bytes);
        keys[1..].iter().for_each(|&key| bytes.extend(key));
        // U3: one ciphertext for each step.
        for (step, coins) in route.iter().zip(&path.coins) {
            let recipients: Vec<_> = step.recipients.iter().map(|&node| tree.key(node)).collect();
            parameters.encapsulate(&recipients, coins, &mut bytes)?;
        }

        let transcript = Epoch::transcript_after(&bytes[HEADER_LEN..]);
        let context =
            Context { group: &parameters.id, number: epoch, tree: tree.hash(), transcript };
        let secret = self.epoch.next_secret(&path.root);
        let tag = context.tag(&secret);
        leaf.seal = seal(&transcript, &tag);
        let signed = leaf.as_committed(&parameters.id, epoch, self.me);
        leaf.signature = self.signer.sign(Kind::Commit, &signed, rng)?;
        bytes.extend(tag);
        bytes.extend(leaf.signature);
        format::close(&mut bytes);

        let pending = Pending { seal: leaf.seal, leaf_secret };
        // A welcome needs the signature, which the tree's hash leaves out.
        tree.replace_leaf(self.me, epoch, leaf);
        Ok(Made { bytes, pending, context, secret, tree, route, path })
    }
}
