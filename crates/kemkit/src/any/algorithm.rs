//! Algorithms as values: their names, sizes and standing.

use core::fmt;
use core::str::FromStr;

use kemkit_wire::same_name;

use super::UnknownAlgorithm;
use super::schemes::{LongTerm, Scheme};
use crate::Error;

/// The codes are part of the wire formats, and never change.
static FAMILIES: &[&[Scheme]] = &[
    super::mlkem::SCHEMES,
    #[cfg(feature = "xwing")]
    super::xwing::SCHEMES,
    #[cfg(feature = "etm")]
    super::etm::SCHEMES,
    #[cfg(feature = "frodo")]
    super::frodo::SCHEMES,
    #[cfg(feature = "mceliece")]
    super::mceliece::SCHEMES,
    #[cfg(feature = "mkem")]
    super::mkem::SCHEMES,
];

/// A KEM with its parameters. Parse one from its name, ignoring case, `-` and `_`.
#[derive(Clone, Copy)]
pub struct Algorithm(pub(super) &'static Scheme);

/// How far an algorithm has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A published standard.
    Standard,
    /// An IETF draft, which may still change.
    Draft,
    /// A stable specification by its designers, which is not a NIST or IETF standard.
    Specification,
    /// A research paper's proposal.
    Research,
}

impl Algorithm {
    /// The algorithm of this name. Unlike parsing, it works in a `const`.
    pub const fn from_name(name: &str) -> Option<Self> {
        let mut families = FAMILIES;
        while let [family, others @ ..] = families {
            let mut schemes = *family;
            while let [scheme, rest @ ..] = schemes {
                if same_name(scheme.name, name) {
                    return Some(Self(scheme));
                }
                schemes = rest;
            }
            families = others;
        }
        None
    }

    /// Every algorithm.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        FAMILIES.iter().copied().flatten().map(Self)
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
        self.name().starts_with("mceliece").then_some(
            "Classic McEliece is under attack: key recovery published in 2026 is conjectured to put \
             every parameter set below NIST's category 1. Do not choose it for new keys",
        )
    }

    /// Its identifier in IANA's registry of HPKE KEMs.
    #[cfg(feature = "hpke")]
    pub(crate) fn hpke_id(self) -> Option<u16> {
        match self.code() {
            code @ 1..=3 => Some(0x3f + u16::from(code)),
            8 => Some(0x647a),
            _ => None,
        }
    }

    /// The size of a public key in bytes.
    pub fn encapsulation_key_len(self) -> usize {
        self.0.public_len
    }

    /// The size of a ciphertext for one recipient, in bytes.
    pub fn ciphertext_len(self) -> usize {
        self.0.ciphertext_len
    }

    /// The size of a shared secret in bytes.
    pub fn shared_secret_len(self) -> usize {
        self.0.secret_len
    }

    /// The size of a long-term key's seed in bytes, unless the algorithm has no such keys.
    pub fn seed_len(self) -> Option<usize> {
        self.0.long_term.as_ref().map(|long_term| long_term.seed_len)
    }

    /// Whether a key may decapsulate only once, and so can only be an
    /// [`EphemeralKey`](super::EphemeralKey).
    pub fn is_single_use(self) -> bool {
        self.0.long_term.is_none()
    }

    /// Whether one ciphertext can address many keys, through [`mkem`](crate::mkem).
    #[cfg(feature = "mkem")]
    pub fn is_multi_recipient(self) -> bool {
        self.multi_recipient().is_ok()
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
        self.long_term().is_ok_and(|long_term| long_term.from_pair.is_some())
    }

    pub(crate) fn long_term(self) -> Result<&'static LongTerm, Error> {
        self.0.long_term.as_ref().ok_or(Error::SingleUse)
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

impl FromStr for Algorithm {
    type Err = UnknownAlgorithm;

    fn from_str(name: &str) -> Result<Self, UnknownAlgorithm> {
        Self::from_name(name).ok_or_else(|| UnknownAlgorithm::new(name))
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

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standard => "standard",
            Self::Draft => "draft",
            Self::Specification => "specification",
            Self::Research => "research",
        })
    }
}
