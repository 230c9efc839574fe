//! Algorithms as values: their names, sizes and standing.

use core::fmt;

use kemkit_wire::same_name;

use super::row::{Row, Status};
use super::table::TABLE;
use crate::Error;
use crate::kem::erased::ErasedStorage;
#[cfg(feature = "mkem")]
use crate::transform::multi::erased::ErasedMulti;

/// A KEM with its parameters. Parse one from its name, ignoring case, `-` and `_`.
///
/// X-Wing also answers to `MLKEM768-X25519`.
#[derive(Clone, Copy)]
pub struct Algorithm(pub(super) &'static Row);

impl Algorithm {
    /// The algorithm of this name. Unlike parsing, it works in a `const`.
    pub const fn from_name(name: &str) -> Option<Self> {
        let mut groups = TABLE;
        while let [group, other_groups @ ..] = groups {
            let mut rows = *group;
            while let [row, other_rows @ ..] = rows {
                if same_name(row.name, name) || is_among(row.aliases, name) {
                    return Some(Self(row));
                }
                rows = other_rows;
            }
            groups = other_groups;
        }
        None
    }

    /// Every algorithm.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().copied().flatten().map(Self)
    }

    /// Its name, such as `ML-KEM-768`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Its standing.
    pub fn status(self) -> Status {
        self.0.status
    }

    /// What a user must know before relying on it, such as a published attack. Most have none.
    pub fn warning(self) -> Option<&'static str> {
        self.0.warning
    }

    /// Whether it is in NIST's highest security category, which is to be as hard to break as AES-256.
    /// Classic McEliece is not counted, because of the attacks in its [`warning`](Self::warning).
    pub fn is_category_5(self) -> bool {
        self.0.is_category_5
    }

    /// The object identifier of its keys in PKCS#8 and X.509, in dotted form. Only a key that has one can
    /// be in a certificate. FrodoKEM's and Classic McEliece's are ISO's, which key files use only on request.
    pub fn oid(self) -> Option<&'static str> {
        self.0.oid
    }

    #[cfg(feature = "keyfile")]
    pub(crate) fn has_iso_oid(self) -> bool {
        self.0.has_iso_oid
    }

    #[cfg(feature = "keyfile")]
    pub(crate) fn jwk_name(self) -> Option<&'static str> {
        self.0.jwk_name
    }

    /// Its identifier in IANA's registry of HPKE KEMs, if it has one.
    pub fn hpke_id(self) -> Option<u16> {
        self.0.hpke_id
    }

    /// The size of a public key in bytes.
    pub fn encapsulation_key_len(self) -> usize {
        self.0.kem.public_key_len
    }

    /// The size of a ciphertext for one recipient, in bytes.
    pub fn ciphertext_len(self) -> usize {
        self.0.kem.ciphertext_len
    }

    /// The size of a shared secret in bytes.
    pub fn shared_secret_len(self) -> usize {
        self.0.kem.secret_len
    }

    /// The size of a long-term key's seed in bytes, unless the algorithm has no such keys.
    pub fn seed_len(self) -> Option<usize> {
        self.0.storage.as_ref().map(|storage| storage.seed_len)
    }

    /// Whether a key may decapsulate only once, and so can only be an
    /// [`EphemeralKey`](super::EphemeralKey).
    pub fn is_single_use(self) -> bool {
        self.0.storage.is_none()
    }

    /// Whether one ciphertext can address many keys, through [`mkem`](crate::mkem).
    #[cfg(feature = "mkem")]
    pub fn is_multi_recipient(self) -> bool {
        self.multi_recipient().is_ok()
    }

    /// How many encapsulations to a plain key lose as much time as [preparing](super::EncapsulationKey::prepare)
    /// it takes. Waiting that long never costs more than twice the best choice in hindsight.
    ///
    /// This is for kemkit's other crates, and is not part of the stable API.
    #[doc(hidden)]
    pub fn plain_uses(self) -> u32 {
        (self.0.plain_uses)()
    }

    /// The byte that stands for it in kemkit's protocols. It never changes.
    pub fn code(self) -> u8 {
        self.0.code
    }

    /// The algorithm with this [`code`](Self::code).
    pub fn from_code(code: u8) -> Option<Self> {
        Self::all().find(|algorithm| algorithm.code() == code)
    }

    /// Whether deriving the public key is so slow that a private key is stored with it.
    #[cfg(feature = "keyfile")]
    pub(crate) fn is_stored_as_pair(self) -> bool {
        self.long_term().is_ok_and(|storage| storage.from_pair.is_some())
    }

    pub(crate) fn long_term(self) -> Result<&'static ErasedStorage, Error> {
        self.0.storage.as_ref().ok_or(Error::SingleUse)
    }

    #[cfg(feature = "mkem")]
    pub(crate) fn multi_recipient(self) -> Result<&'static ErasedMulti, Error> {
        self.0.multi.as_ref().ok_or(Error::NotMultiRecipient { algorithm: self.name() })
    }
}

const fn is_among(names: &[&str], name: &str) -> bool {
    match names {
        [first, rest @ ..] => same_name(first, name) || is_among(rest, name),
        [] => false,
    }
}

impl PartialEq for Algorithm {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code()
    }
}

impl Eq for Algorithm {}

impl core::hash::Hash for Algorithm {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.code().hash(state);
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
