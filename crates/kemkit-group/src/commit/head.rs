//! The head of a commit: all that its parts have in common.

use super::edits::Edits;
use crate::format::{Digest, Reader, hash, read_optional, read_u32, read_u64, take_last};
use crate::kind::Version;
use crate::parameters::{GroupId, algorithm_of};
use crate::schedule::seal;
use crate::shape::LeafIndex;
use crate::signature::{Signature, VerifyingKey};
use crate::{Error, Kind};

/// What the author of a commit states, apart from the ciphertexts.
pub struct Body<'a> {
    pub group: &'a GroupId,
    /// The epoch that it starts.
    pub epoch: u64,
    /// The seal of the epoch before it. In version 1, it is that epoch's transcript.
    pub follows: &'a Digest,
    pub author: LeafIndex,
    pub leaf_key: &'a [u8],
    pub parent_hash: &'a Digest,
    pub edits: Edits,
    /// The signing key that the author has from now on, if it replaces its own.
    pub signing_key: Option<&'a VerifyingKey>,
    /// The keys of the steps but the root. Version 1 does not say how many there are, so there this
    /// has the ciphertexts too.
    pub parent_keys: &'a [u8],
    /// The Merkle root of the ciphertexts. Version 1 has none.
    pub root: Option<&'a Digest>,
}

impl<'a> Body<'a> {
    pub fn version(&self) -> Version {
        if self.root.is_some() { Version::Two } else { Version::One }
    }

    /// Appends the body, and returns its transcript.
    pub fn write(&self, out: &mut Vec<u8>) -> Digest {
        let start = out.len();
        out.extend(self.group);
        out.extend(self.epoch.to_be_bytes());
        out.extend(self.follows);
        out.extend(self.author.0.to_be_bytes());
        out.extend(self.leaf_key);
        out.extend(self.parent_hash);
        self.edits.write(out);
        if let Some(root) = self.root {
            out.push(self.signing_key.is_some().into());
            out.extend(self.signing_key.into_iter().flatten());
            out.push((self.parent_keys.len() / self.leaf_key.len()) as u8);
            out.extend(self.parent_keys);
            out.extend(root);
        } else {
            out.extend(self.parent_keys);
        }
        self.transcript(&out[start..])
    }

    /// Reads a body, and returns it with its transcript. In version 1, it takes all of `input`.
    fn read(input: &mut Reader<'a>, version: Version) -> Result<(Self, Digest), Error> {
        let (start, group): (_, &GroupId) = (input.rest(), input.array()?);
        let algorithm = algorithm_of(group[0])?;
        let key_len = algorithm.encapsulation_key_len();
        let mut body = Self {
            group,
            epoch: read_u64(input)?,
            follows: input.array()?,
            author: LeafIndex(read_u32(input)?),
            leaf_key: input.take(key_len)?,
            parent_hash: input.array()?,
            edits: Edits::read(input, algorithm)?,
            signing_key: None,
            parent_keys: &[],
            root: None,
        };
        if version == Version::One {
            body.parent_keys = input.take(input.rest().len())?;
        } else {
            body.signing_key = read_optional(input)?;
            let count = input.number::<1>()?;
            body.parent_keys = input.take(count * key_len)?;
            body.root = Some(input.array()?);
        }
        let transcript = body.transcript(&start[..start.len() - input.rest().len()]);
        Ok((body, transcript))
    }

    /// The labels differ, so that a signature of one version does not count for the other.
    fn transcript(&self, encoded: &[u8]) -> Digest {
        match self.version() {
            Version::One => hash("transcript", &[encoded]),
            Version::Two => hash("transcript 2", &[encoded]),
        }
    }
}

/// A body, with the confirmation tag and the signatures.
pub struct Head<'a> {
    pub body: Body<'a>,
    pub transcript: Digest,
    pub tag: &'a Digest,
    /// The signature of the author's new leaf, under the signing key in that leaf.
    pub signature: &'a Signature,
    /// The signature of the author's old signing key, if it replaces that.
    pub endorsement: Option<&'a Signature>,
}

/// What the old signing key signs, given the digest that the new one signs.
pub fn endorsed(committed_leaf: &Digest) -> Digest {
    hash("new signing key", &[committed_leaf])
}

impl<'a> Head<'a> {
    /// Opens a commit or a part. It returns the kind, the version of the commit, and the contents.
    pub fn open(bytes: &'a [u8]) -> Result<(Kind, Version, Reader<'a>), Error> {
        if Kind::of(bytes) == Some(Kind::Part) {
            return Ok((Kind::Part, Version::Two, Kind::Part.open(bytes)?));
        }
        let (version, contents) = Kind::Commit.open_versioned(bytes)?;
        Ok((Kind::Commit, version, contents))
    }

    pub fn read(input: &mut Reader<'a>, version: Version) -> Result<Self, Error> {
        if version == Version::One {
            let signature = take_last(input, Kind::Commit)?;
            let tag = take_last(input, Kind::Commit)?;
            let (body, transcript) = Body::read(input, version)?;
            return Ok(Self { body, transcript, tag, signature, endorsement: None });
        }
        let (body, transcript) = Body::read(input, version)?;
        let (tag, signature) = (input.array()?, input.array()?);
        let endorsement = body.signing_key.map(|_| input.array()).transpose()?;
        Ok(Self { body, transcript, tag, signature, endorsement })
    }

    /// The seal of the epoch that the commit starts.
    pub fn seal(&self) -> Digest {
        seal(&self.transcript, self.tag)
    }
}
