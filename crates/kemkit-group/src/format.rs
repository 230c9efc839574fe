//! The envelope of every message and state, and the hash of public values.

use std::collections::BTreeMap;

use kemkit_kernels::ct::Mask;
use sha2::{Digest as _, Sha256};

use crate::Error;
use crate::kind::{Kind, MAGIC, Version};

pub type Reader<'a> = kemkit_wire::Reader<'a, Error>;
pub type Digest = [u8; 32];

pub const HEADER_LEN: usize = MAGIC.len() + 2;
pub const CHECKSUM_LEN: usize = 16;

impl Kind {
    /// Returns the header. The caller appends the contents, and then calls [`close`].
    pub(crate) fn begin(self) -> Vec<u8> {
        self.begin_versioned(self.version())
    }

    pub(crate) fn begin_versioned(self, version: Version) -> Vec<u8> {
        [&MAGIC[..], &[self.letter(), version as u8]].concat()
    }

    /// Checks the envelope, and reads what is in it.
    pub(crate) fn open(self, bytes: &[u8]) -> Result<Reader<'_>, Error> {
        self.open_versioned(bytes).map(|(_, contents)| contents)
    }

    pub(crate) fn open_versioned(self, bytes: &[u8]) -> Result<(Version, Reader<'_>), Error> {
        let found = Self::of(bytes);
        if found != Some(self) {
            return Err(Error::WrongKind { expected: self, found });
        }
        let damaged = || Error::Damaged { kind: self };
        let version = match *bytes.get(HEADER_LEN - 1).ok_or_else(damaged)? {
            1 => Version::One,
            2 if self.version() == Version::Two => Version::Two,
            version => return Err(Error::UnknownVersion { kind: self, version }),
        };
        let (covered, stated) = bytes.split_last_chunk::<CHECKSUM_LEN>().ok_or_else(damaged)?;
        // A state's checksum depends on its secrets, but the verdict does not.
        if !Mask::equal(&Sha256::digest(covered)[..CHECKSUM_LEN], stated).declassify() {
            return Err(damaged());
        }
        Ok((version, Reader::new(self.name(), covered.get(HEADER_LEN..).ok_or_else(damaged)?)))
    }
}

/// Appends the checksum. It only tells damage from the other errors: anyone can compute it.
pub fn close(bytes: &mut Vec<u8>) {
    let checksum = Sha256::digest(&bytes);
    bytes.extend(&checksum[..CHECKSUM_LEN]);
}

/// The start that many envelopes have in common, hashed once for all their checksums.
#[derive(Clone)]
pub struct Prefix {
    bytes: Vec<u8>,
    checksum: Sha256,
}

impl Prefix {
    pub fn new(kind: Kind, contents: &[u8]) -> Self {
        let bytes = [&kind.begin(), contents].concat();
        Self { checksum: Sha256::new_with_prefix(&bytes), bytes }
    }

    pub fn contents(&self) -> &[u8] {
        &self.bytes[HEADER_LEN..]
    }

    /// The whole envelope whose contents end in `rest`.
    pub fn close_with(&self, rest: &[u8]) -> Vec<u8> {
        let checksum = self.checksum.clone().chain_update(rest).finalize();
        [&self.bytes, rest, &checksum[..CHECKSUM_LEN]].concat()
    }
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

/// Reads `0x00`, or `0x01` and an array.
pub fn read_optional<'a, const N: usize>(
    input: &mut Reader<'a>,
) -> Result<Option<&'a [u8; N]>, Error> {
    match input.array()? {
        [0] => Ok(None),
        [1] => input.array().map(Some),
        _ => Err(input.malformed()),
    }
}

/// Reads a count of four bytes, and that many entries. Their keys must ascend, so that a map has one encoding.
pub fn read_map<K: Ord, V>(
    input: &mut Reader,
    mut read_entry: impl FnMut(&mut Reader) -> Result<(K, V), Error>,
) -> Result<BTreeMap<K, V>, Error> {
    let entries = (0..read_u32(input)?).map(|_| read_entry(input));
    let entries = entries.collect::<Result<Vec<_>, _>>()?;
    if entries.is_sorted_by(|a, b| a.0 < b.0) {
        Ok(BTreeMap::from_iter(entries))
    } else {
        Err(input.malformed())
    }
}

/// SHA-256 under a label. Every part except the last must have a fixed or a stated length.
pub fn hash(label: &str, parts: &[&[u8]]) -> Digest {
    let mut hash = Sha256::new_with_prefix("kemkit group ").chain_update(label).chain_update([0]);
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}
