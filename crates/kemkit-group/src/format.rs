//! The envelope of every message and state, and the hash of public values.

use kemkit_kernels::ct::Mask;
use sha2::{Digest as _, Sha256};

use crate::Error;
use crate::kind::{Kind, MAGIC};

pub type Reader<'a> = kemkit_wire::Reader<'a, Error>;
pub type Digest = [u8; 32];

pub const HEADER_LEN: usize = MAGIC.len() + 2;
pub const CHECKSUM_LEN: usize = 16;

impl Kind {
    /// Returns the header. The caller appends the contents, and then calls [`close`].
    pub(crate) fn begin(self) -> Vec<u8> {
        [&MAGIC[..], &[self.letter(), self.version()]].concat()
    }

    /// Checks the envelope, and reads what is in it.
    pub(crate) fn open(self, bytes: &[u8]) -> Result<Reader<'_>, Error> {
        let found = Self::of(bytes);
        if found != Some(self) {
            return Err(Error::WrongKind { expected: self, found });
        }
        if let Some(version) =
            version_of(bytes).filter(|found| !(1..=self.version()).contains(found))
        {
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

/// The format version in the header of `bytes`.
pub fn version_of(bytes: &[u8]) -> Option<u8> {
    bytes.get(HEADER_LEN - 1).copied()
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

/// SHA-256 under a label. Every part except the last must have a fixed or a stated length.
pub fn hash(label: &str, parts: &[&[u8]]) -> Digest {
    let mut hash = Sha256::new_with_prefix("kemkit group ").chain_update(label).chain_update([0]);
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}
