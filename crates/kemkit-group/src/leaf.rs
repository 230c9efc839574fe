//! A member as the others see it: a name, a signing key, and a KEM key that it has signed.

use std::fmt;
use std::sync::Arc;

use kemkit::any::Algorithm;
use kemkit_wire::Writer;
use sha2::{Digest as _, Sha256};

use crate::format::{Digest, Reader, hash};
use crate::parameters::GroupId;
use crate::shape::LeafIndex;
use crate::signature::{self, SIGNATURE_LEN, Signature, VerifyingKey};
use crate::{Error, Kind, MAX_NAME_LEN};

/// A member's name and signing key. The name stays for as long as it is a member, and the key until
/// the member [replaces](crate::Group::replace_signing_key) it.
///
/// Anyone can claim any name. It is the application that must know whose key this is.
#[derive(Clone, PartialEq, Eq)]
pub struct Identity {
    name: Box<str>,
    pub(crate) key: VerifyingKey,
}

pub fn fingerprint(key: &VerifyingKey) -> Digest {
    Sha256::digest(key).into()
}

/// Reads a name, without checking its length or its characters.
pub fn read_name<'a>(input: &mut Reader<'a>) -> Result<&'a str, Error> {
    str::from_utf8(input.vector::<1>()?.rest()).map_err(|_| Error::InvalidName)
}

impl Identity {
    pub(crate) fn new(name: &str, key: VerifyingKey) -> Result<Self, Error> {
        if !(1..=MAX_NAME_LEN).contains(&name.len()) || name.contains(char::is_control) {
            return Err(Error::InvalidName);
        }
        Ok(Self { name: name.into(), key })
    }

    pub(crate) fn with_key(&self, key: &VerifyingKey) -> Self {
        Self { name: self.name.clone(), key: *key }
    }

    /// The name, which no other member of the group has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// SHA-256 of the ML-DSA-44 public key, which no other member of the group has.
    pub fn fingerprint(&self) -> [u8; 32] {
        fingerprint(&self.key)
    }

    pub(crate) fn verify(
        &self,
        kind: Kind,
        digest: &Digest,
        signature: &Signature,
    ) -> Result<(), Error> {
        signature::verify(&self.key, kind, digest, signature)
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").field(&self.name).finish()
    }
}

/// A leaf comes from a package, or from its owner's last commit.
///
/// Either has one signature, over the leaf and a hash of the rest. The leaf keeps that hash, so a
/// joiner can check it, and a commit needs no second signature.
#[derive(Clone)]
pub struct Leaf {
    pub identity: Arc<Identity>,
    pub key: Box<[u8]>,
    /// `None` in a package's leaf.
    pub parent_hash: Option<Digest>,
    /// The hash of the fields above.
    pub digest: Digest,
    /// The hash of the rest of the package or the commit.
    pub seal: Digest,
    pub signature: Signature,
}

impl Leaf {
    pub fn unsigned(identity: Arc<Identity>, key: &[u8], parent_hash: Option<Digest>) -> Self {
        let (seal, signature) = (Digest::default(), [0; SIGNATURE_LEN]);
        let mut leaf =
            Self { identity, key: key.into(), parent_hash, digest: seal, seal, signature };
        let mut content = Vec::new();
        leaf.write_content(&mut content);
        leaf.digest = hash("leaf", &[&content]);
        leaf
    }

    /// The digest that a package's signature covers.
    pub fn as_packaged(&self, algorithm: Algorithm) -> Digest {
        hash("packaged leaf", &[&[algorithm.code()], &self.digest, &self.seal])
    }

    /// The digest that a commit's signature covers. It ties the leaf to one group, epoch and index.
    pub fn as_committed(&self, group: &GroupId, epoch: u64, index: LeafIndex) -> Digest {
        let (epoch, index) = (epoch.to_be_bytes(), index.0.to_be_bytes());
        hash("committed leaf", &[group, &epoch, &index, &self.digest, &self.seal])
    }

    pub fn verify_packaged(&self, algorithm: Algorithm) -> Result<(), Error> {
        self.identity.verify(Kind::Package, &self.as_packaged(algorithm), &self.signature)
    }

    pub fn verify_committed(
        &self,
        group: &GroupId,
        epoch: u64,
        index: LeafIndex,
    ) -> Result<(), Error> {
        self.identity.verify(Kind::Commit, &self.as_committed(group, epoch, index), &self.signature)
    }

    fn write_content(&self, out: &mut Vec<u8>) {
        out.vector::<1>(self.identity.name.as_bytes());
        out.extend(&self.identity.key);
        out.extend(&*self.key);
        out.vector::<1>(self.parent_hash.as_slice().as_flattened());
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        self.write_content(out);
        out.extend(&self.seal);
        out.extend(&self.signature);
    }

    /// Parses a leaf, without checking its key or its signature.
    pub fn read(input: &mut Reader, algorithm: Algorithm) -> Result<Self, Error> {
        let identity = Identity::new(read_name(input)?, *input.array()?)?;
        let key = input.take(algorithm.encapsulation_key_len())?;
        let parent_hash = match input.vector::<1>()?.rest() {
            [] => None,
            hash => Some(hash.try_into().map_err(|_| input.malformed())?),
        };
        let leaf = Self::unsigned(identity.into(), key, parent_hash);
        Ok(Self { seal: *input.array()?, signature: *input.array()?, ..leaf })
    }

    /// Like [`read`](Self::read), for a leaf that must be a package's.
    pub fn read_packaged(input: &mut Reader, algorithm: Algorithm) -> Result<Self, Error> {
        let leaf = Self::read(input, algorithm)?;
        if leaf.parent_hash.is_none() { Ok(leaf) } else { Err(input.malformed()) }
    }
}
