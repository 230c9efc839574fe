//! Secrets, and the chain from one epoch's to the next.

use std::fmt;

use kemkit::RandomSource;
use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, declassify};
use kemkit_kernels::keccak::{Function, Hash};
use zeroize::Zeroizing;

use crate::Error;
use crate::format::{Digest, Reader, hash};
use crate::parameters::GroupId;

pub const SECRET_LEN: usize = 32;

/// Secret bytes. They are wiped on drop, compare in constant time and are hidden from `Debug`.
// On the heap, so that a move leaves no copy.
#[derive(Clone)]
pub struct Secret(Zeroizing<Vec<u8>>);

impl Secret {
    /// The secret's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn copy(bytes: &[u8]) -> Self {
        Self(bytes.to_vec().into())
    }

    pub(crate) fn read(input: &mut Reader) -> Result<Self, Error> {
        input.take(SECRET_LEN).map(Self::copy)
    }

    pub(crate) fn random(len: usize, rng: &mut dyn RandomSource) -> Result<Self, Error> {
        let mut secret = Self(vec![0; len].into());
        rng.fill(&mut secret.0)?;
        Ok(secret)
    }

    /// SHAKE256 of a label, this secret and a context.
    pub(crate) fn derive(&self, label: &str, context: &[&[u8]], len: usize) -> Self {
        let mut kdf = Hash::new(Backend::current(), Function::SHAKE256);
        kdf.absorb_now(b"kemkit group ").absorb_now(label.as_bytes());
        kdf.absorb_now(&[0, self.0.len() as u8]).absorb_now(&self.0);
        for part in context {
            kdf.absorb_now(part);
        }
        let mut derived = Self(vec![0; len].into());
        kdf.read(&mut derived.0);
        derived
    }

    pub(crate) fn xor(mut self, other: &[u8]) -> Self {
        self.0.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
        self
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        // The caller asked for the answer.
        Mask::equal(&self.0, &other.0).declassify()
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// What a member keeps of an epoch. Neither secret leads back to an earlier one.
pub struct Epoch {
    pub number: u64,
    /// The hash of every commit so far.
    pub transcript: Digest,
    /// Enters the next epoch's secret.
    pub chain: Secret,
    pub exporter: Secret,
}

impl Epoch {
    /// The transcript once a commit with this body follows. The body has the previous transcript.
    pub fn transcript_after(body: &[u8]) -> Digest {
        hash("transcript", &[body])
    }

    /// The next epoch's secret, from this one's and the secret at the root of a commit's path.
    pub fn next_secret(&self, root: &Secret) -> Secret {
        self.chain.derive("epoch", &[root.as_bytes()], SECRET_LEN)
    }
}

/// What all members of an epoch must agree on.
pub struct Context<'a> {
    pub group: &'a GroupId,
    pub number: u64,
    pub tree: Digest,
    pub transcript: Digest,
}

impl Context<'_> {
    fn derive(&self, secret: &Secret, label: &str) -> Secret {
        let context = [self.group, &self.number.to_be_bytes()[..], &self.tree, &self.transcript];
        secret.derive(label, &context, SECRET_LEN)
    }

    /// Shows that the author of a commit has this context and this epoch secret.
    pub fn tag(&self, secret: &Secret) -> Digest {
        let mut tag = Digest::default();
        tag.copy_from_slice(self.derive(secret, "confirmation").as_bytes());
        declassify(&mut tag); // It is about to be sent.
        tag
    }

    pub fn start(&self, secret: &Secret) -> Epoch {
        let [chain, exporter] = ["chain", "exporter"].map(|label| self.derive(secret, label));
        Epoch { number: self.number, transcript: self.transcript, chain, exporter }
    }

    /// The epoch, which is to be had only for the author's tag.
    pub fn confirm(&self, secret: &Secret, tag: &Digest) -> Result<Epoch, Error> {
        // The others see whether this member goes on.
        if !Mask::equal(self.derive(secret, "confirmation").as_bytes(), tag).declassify() {
            return Err(Error::Confirmation);
        }
        Ok(self.start(secret))
    }
}
