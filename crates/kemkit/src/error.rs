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
    /// An expanded private key fails the hash check (FIPS 203, section 7.3, and likewise FrodoKEM's and Saber's).
    HashCheck,
    /// An expanded private key does not decrypt what its own public key encrypts.
    PairwiseCheck,
    /// The expanded form was asked of an algorithm whose keys are stored only as seeds.
    NoExpandedForm,
    /// A Classic McEliece or NTRU public key has a padding bit that is not zero.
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
    /// A multi-recipient operation was asked of an algorithm that has one recipient.
    NotMultiRecipient { algorithm: &'static str },
    /// The seed of a matrix has the wrong number of bytes.
    MatrixSeedLength { expected: usize, actual: usize },
    /// The coins of an encapsulation have the wrong number of bytes.
    CoinsLength { expected: usize, actual: usize },
    /// A multi-recipient ciphertext is not a shared part and one or more whole slots.
    SlotsLength { shared: usize, slot: usize, actual: usize },
    /// A public key's X25519 half has small order, and would protect nothing.
    SmallOrderPoint,
    /// An encapsulation has no recipient.
    NoRecipient,
    /// The recipient at `index`, counted from 0, has a key of another algorithm than the setup's.
    RecipientAlgorithm { index: usize },
    /// The recipient at `index`, counted from 0, has a key of another matrix than the setup's.
    RecipientMatrix { index: usize },
    /// A multi-recipient ciphertext has no slot for the key.
    NotAddressed,
    /// A public key fails the check of a user's own scheme.
    PublicKeyCheck,
    /// A CSIDH public key is not a reduced, supersingular curve, or is the base curve.
    PublicKeyCurve,
    /// The Diffie-Hellman half of a hybrid's public key is not an element of its group.
    PublicKeyElement,
    /// The Diffie-Hellman half of a hybrid's ciphertext is not an element of its group.
    CiphertextElement,
    /// A list of recipients, or the ciphertext for them, does not fit in memory.
    OutOfMemory,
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
            Self::NotMultiRecipient { algorithm } => write!(f, "{algorithm} is not a multi-recipient KEM, as mKEM-768-X25519 is"),
            Self::MatrixSeedLength { expected, actual } => size("matrix seed", expected, actual),
            Self::CoinsLength { expected, actual } => size("coins", expected, actual),
            Self::SlotsLength { shared, slot, actual } => write!(
                f,
                "wrong ciphertext size: expected {shared} bytes and {slot} for each recipient, got {actual}"
            ),
            Self::SmallOrderPoint => {
                f.write_str("the public key's X25519 half is a point of small order")
            }
            Self::NoRecipient => f.write_str("there is no recipient"),
            Self::RecipientAlgorithm { index } => {
                write!(f, "the key at index {index} is of another algorithm")
            }
            Self::RecipientMatrix { index } => {
                write!(f, "the key at index {index} was made under another matrix")
            }
            Self::NotAddressed => {
                f.write_str("the ciphertext is not addressed to this key, or was altered")
            }
            Self::PublicKeyCheck => f.write_str("the public key fails its scheme's check"),
            Self::PublicKeyCurve => f.write_str("the public key is not a supersingular curve, or is the base curve: it is damaged or forged"),
            Self::PublicKeyElement => {
                f.write_str("the public key's Diffie-Hellman half is not a point of its curve")
            }
            Self::CiphertextElement => {
                f.write_str("the ciphertext's Diffie-Hellman half is not a point of its curve")
            }
            Self::OutOfMemory => f.write_str("there is not enough memory for so many recipients"),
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
