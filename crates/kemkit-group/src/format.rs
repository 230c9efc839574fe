//! The envelope of every message and state, and the hash of public values.

use std::fmt;

use kemkit_kernels::ct::Mask;
use sha2::{Digest as _, Sha256};

use crate::Error;

pub type Reader<'a> = kemkit_wire::Reader<'a, Error>;
pub type Digest = [u8; 32];

const MAGIC: &[u8; 7] = b"kkgroup";
const VERSION: u8 = 1;
pub const HEADER_LEN: usize = MAGIC.len() + 2;
pub const CHECKSUM_LEN: usize = 16;

/// What a string of bytes is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A [`Package`](crate::Package).
    Package,
    /// A change to a group, which starts an epoch.
    Commit,
    /// What new members join with.
    Welcome,
    /// A saved [`Candidate`](crate::Candidate).
    Candidate,
    /// A saved [`Group`](crate::Group).
    Group,
}

const KINDS: [(Kind, u8, &str); 5] = [
    (Kind::Package, b'P', "package"),
    (Kind::Commit, b'C', "commit"),
    (Kind::Welcome, b'W', "welcome"),
    (Kind::Candidate, b'I', "candidate's state"),
    (Kind::Group, b'S', "member's state"),
];

impl Kind {
    /// What `bytes` claim to be. Their first eight are enough.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let letter = bytes.strip_prefix(MAGIC)?.first()?;
        KINDS.iter().find(|(_, known, _)| known == letter).map(|&(kind, ..)| kind)
    }

    /// Signatures cover the names of messages, so those never change.
    pub(crate) fn name(self) -> &'static str {
        KINDS[self as usize].2
    }

    /// The header, to which the caller appends the contents and then [`close`]s it.
    pub(crate) fn begin(self) -> Vec<u8> {
        [&MAGIC[..], &[KINDS[self as usize].1, VERSION]].concat()
    }

    /// Checks the envelope, and reads what is in it.
    pub(crate) fn open(self, bytes: &[u8]) -> Result<Reader<'_>, Error> {
        let found = Self::of(bytes);
        if found != Some(self) {
            return Err(Error::WrongKind { expected: self, found });
        }
        if let Some(&version) = bytes.get(HEADER_LEN - 1).filter(|&&version| version != VERSION) {
            return Err(Error::UnknownVersion { kind: self, version });
        }
        let damaged = || Error::Damaged { kind: self };
        let (covered, stated) = bytes.split_last_chunk::<CHECKSUM_LEN>().ok_or_else(damaged)?;
        // A state's checksum depends on its secrets, but the verdict does not.
        if !Mask::equal(&Sha256::digest(covered)[..CHECKSUM_LEN], stated).declassify() {
            return Err(damaged());
        }
        Ok(Reader::new(self.name(), covered.get(HEADER_LEN..).ok_or_else(damaged)?))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Appends the checksum. It only tells damage from the other errors: anyone can compute it.
pub fn close(bytes: &mut Vec<u8>) {
    let checksum = Sha256::digest(&bytes);
    bytes.extend(&checksum[..CHECKSUM_LEN]);
}

/// Takes the last `N` bytes off `input`.
pub fn take_last<'a, const N: usize>(
    input: &mut Reader<'a>,
    kind: Kind,
) -> Result<&'a [u8; N], Error> {
    let (rest, last) = input.rest().split_last_chunk().ok_or_else(|| input.malformed())?;
    *input = Reader::new(kind.name(), rest);
    Ok(last)
}

pub fn read_u32(input: &mut Reader) -> Result<u32, Error> {
    input.array().copied().map(u32::from_be_bytes)
}

pub fn read_u64(input: &mut Reader) -> Result<u64, Error> {
    input.array().copied().map(u64::from_be_bytes)
}

/// SHA-256 under a label. Only the last part may vary in length without saying so.
pub fn hash(label: &str, parts: &[&[u8]]) -> Digest {
    let mut hash = Sha256::new_with_prefix("kemkit group ").chain_update(label).chain_update([0]);
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}
