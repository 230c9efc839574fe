//! What can go wrong in a KEM.

use core::fmt;

use kemkit_kernels::Backend;

/// Why a KEM operation failed. No variant carries anything derived from a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // On the fields, whose names say it all.
pub enum Error {
    /// A public key has the wrong number of bytes.
    PublicKeyLength { expected: usize, actual: usize },
    /// A seed or an expanded private key has the wrong number of bytes.
    PrivateKeyLength { expected: usize, actual: usize },
    /// A ciphertext has the wrong number of bytes.
    CiphertextLength { expected: usize, actual: usize },
    /// A batch has room for more or fewer results than it has inputs.
    BatchLength { expected: usize, actual: usize },
    /// A public key fails the modulus check (FIPS 203, section 7.2).
    ModulusCheck,
    /// An expanded private key fails the hash check (FIPS 203, section 7.3).
    HashCheck,
    /// An expanded private key does not decrypt what its own public key encrypts.
    PairwiseCheck,
    /// The expanded form was asked of an algorithm whose keys are stored only as seeds.
    NoExpandedForm,
    /// A Classic McEliece public key has a padding bit that is not zero.
    PublicKeyPadding,
    /// A Classic McEliece ciphertext has a padding bit that is not zero.
    CiphertextPadding,
    /// A Classic McEliece private key's Goppa polynomial is badly encoded or has a root.
    GoppaCheck,
    /// An expanded Classic McEliece private key is not what its seed generates.
    SeedCheck,
    /// An encrypt-then-MAC ciphertext has the wrong tag.
    Rejected,
    /// A long-term key was asked of an algorithm whose keys decapsulate only once.
    SingleUse,
    /// The source of randomness failed.
    Randomness,
    /// `KEMKIT_BACKEND` names a back end that does not exist or that this CPU cannot run.
    Backend,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut size = |what, expected, actual| {
            write!(f, "wrong {what} size: expected {expected} bytes, got {actual}")
        };
        match *self {
            Self::PublicKeyLength { expected, actual } => size("public key", expected, actual),
            Self::PrivateKeyLength { expected, actual } => size("private key", expected, actual),
            Self::CiphertextLength { expected, actual } => size("ciphertext", expected, actual),
            Self::BatchLength { expected, actual } => {
                write!(f, "the batch has {expected} inputs but room for {actual} results")
            }
            Self::ModulusCheck => f.write_str(
                "the public key fails the modulus check: it has a coefficient of 3329 or more",
            ),
            Self::HashCheck => f.write_str(
                "the private key fails the hash check: its stored hash is not that of its public key",
            ),
            Self::PairwiseCheck => f.write_str(
                "the private key fails the pairwise check: it does not match its own public key",
            ),
            Self::NoExpandedForm => f.write_str("keys of this algorithm are stored only as seeds"),
            Self::PublicKeyPadding => f.write_str("the public key has a nonzero padding bit"),
            Self::CiphertextPadding => f.write_str("the ciphertext has a nonzero padding bit"),
            Self::GoppaCheck => f.write_str(
                "the private key's Goppa polynomial has a root, or a coefficient outside the field",
            ),
            Self::SeedCheck => {
                f.write_str("the private key is not what its seed generates")
            }
            Self::Rejected => f.write_str(
                "the ciphertext's tag is wrong: it was altered, or made for another key",
            ),
            Self::SingleUse => f.write_str(
                "ML-KEM-EtM cannot be a long-term key: a few thousand chosen ciphertexts recover \
                 a key that is reused, so each key decapsulates once",
            ),
            Self::Randomness => f.write_str("the source of randomness failed"),
            Self::Backend => {
                f.write_str("KEMKIT_BACKEND names no back end that this CPU can run; it can run:")?;
                Backend::supported().try_for_each(|backend| write!(f, " {}", backend.name()))
            }
        }
    }
}

impl core::error::Error for Error {}

/// Checks a length, and otherwise returns the named variant of [`Error`].
macro_rules! ensure_length {
    ($variant:ident, $actual:expr, $expected:expr) => {
        let (expected, actual) = ($expected, $actual);
        if expected != actual {
            return Err($crate::Error::$variant { expected, actual });
        }
    };
}
pub(crate) use ensure_length;
