//! Error codes. Their numbers never change.

use std::ffi::c_char;

use kemkit::{Error, hpke, keyfile};

/// `KEMKIT_OK`, or why a call failed. Later versions may add codes, and never renumber one.
pub type Status = i32;

/// The call succeeded.
pub const KEMKIT_OK: Status = 0;
/// A pointer is null.
pub const KEMKIT_ERROR_NULL_POINTER: Status = 1;
/// No algorithm has this name.
pub const KEMKIT_ERROR_UNKNOWN_ALGORITHM: Status = 2;
/// The length given for a public key is not `kemkit_public_key_len`.
pub const KEMKIT_ERROR_PUBLIC_KEY_LENGTH: Status = 3;
/// The length given for a ciphertext is not `kemkit_ciphertext_len`, or in an mKEM function, not
/// `kemkit_mkem_ciphertext_len`.
pub const KEMKIT_ERROR_CIPHERTEXT_LENGTH: Status = 4;
/// The length given for a shared secret is not `kemkit_shared_secret_len`.
pub const KEMKIT_ERROR_SHARED_SECRET_LENGTH: Status = 5;
/// The length given for a seed is not `kemkit_seed_len`.
pub const KEMKIT_ERROR_SEED_LENGTH: Status = 6;
/// The buffer has no room for the key file.
pub const KEMKIT_ERROR_BUFFER_TOO_SMALL: Status = 7;
/// A public key fails its algorithm's checks.
pub const KEMKIT_ERROR_INVALID_PUBLIC_KEY: Status = 8;
/// A private key fails its algorithm's checks, or the parts of its file do not match.
pub const KEMKIT_ERROR_INVALID_PRIVATE_KEY: Status = 9;
/// A ciphertext is malformed: it has a nonzero padding bit, or a point that is not on its curve.
pub const KEMKIT_ERROR_INVALID_CIPHERTEXT: Status = 10;
/// An ML-KEM-EtM ciphertext or an HPKE message was altered, or made for another key; or an mKEM
/// ciphertext has no intact part for this key.
pub const KEMKIT_ERROR_REJECTED: Status = 11;
/// A single-use key cannot be imported or exported.
pub const KEMKIT_ERROR_SINGLE_USE: Status = 12;
/// A single-use key has already decapsulated.
pub const KEMKIT_ERROR_SPENT: Status = 13;
/// A single-use key or an HPKE context was made by another process.
pub const KEMKIT_ERROR_FORKED: Status = 14;
/// The key came from a file, and a seed alone does not give it.
pub const KEMKIT_ERROR_NO_SEED: Status = 15;
/// The bytes are not a key file, or it is damaged, holds several keys or exceeds 16 MiB.
pub const KEMKIT_ERROR_INVALID_FILE: Status = 16;
/// The file holds something other than a key of one of kemkit's algorithms.
pub const KEMKIT_ERROR_UNSUPPORTED_FILE: Status = 17;
/// The file is protected by a password.
pub const KEMKIT_ERROR_ENCRYPTED_FILE: Status = 18;
/// The file holds a public key, but a private key is needed.
pub const KEMKIT_ERROR_NOT_PRIVATE: Status = 19;
/// The operating system gave no randomness.
pub const KEMKIT_ERROR_RANDOMNESS: Status = 20;
/// kemkit has a bug.
pub const KEMKIT_ERROR_INTERNAL: Status = 21;
/// The algorithm is not one of HPKE's, or not a multi-recipient KEM, and the function needs that.
pub const KEMKIT_ERROR_UNSUPPORTED_ALGORITHM: Status = 22;
/// No HPKE suite has this name.
pub const KEMKIT_ERROR_UNKNOWN_SUITE: Status = 23;
/// The lengths of a message and its encryption do not match, or exceed what the AEAD allows.
pub const KEMKIT_ERROR_MESSAGE_LENGTH: Status = 24;
/// A pre-shared key or its identifier is too short, or one of them, `info` or an export is too long.
pub const KEMKIT_ERROR_PARAMETER_LENGTH: Status = 25;
/// The suite has no AEAD, so it only exports secrets.
pub const KEMKIT_ERROR_EXPORT_ONLY: Status = 26;
/// An HPKE context has used its last sequence number, after 2^64 - 1 messages.
pub const KEMKIT_ERROR_MESSAGE_LIMIT: Status = 27;
/// There are no recipients, or none at this index.
pub const KEMKIT_ERROR_NO_RECIPIENT: Status = 28;
/// The recipients' keys differ in their algorithm or their matrix.
pub const KEMKIT_ERROR_MIXED_RECIPIENTS: Status = 29;
/// There is no memory for a copy of an HPKE message, or for a ciphertext to so many recipients.
pub const KEMKIT_ERROR_OUT_OF_MEMORY: Status = 30;

/// What a status means, in English. It is never NULL, even for a number that is no status.
#[unsafe(no_mangle)]
pub extern "C" fn kemkit_strerror(status: Status) -> *const c_char {
    let message = match status {
        KEMKIT_OK => c"success",
        KEMKIT_ERROR_NULL_POINTER => c"a pointer is null",
        KEMKIT_ERROR_UNKNOWN_ALGORITHM => c"unknown algorithm",
        KEMKIT_ERROR_PUBLIC_KEY_LENGTH => c"wrong public key length",
        KEMKIT_ERROR_CIPHERTEXT_LENGTH => c"wrong ciphertext length",
        KEMKIT_ERROR_SHARED_SECRET_LENGTH => c"wrong shared secret length",
        KEMKIT_ERROR_SEED_LENGTH => c"wrong seed length",
        KEMKIT_ERROR_BUFFER_TOO_SMALL => c"the buffer has no room for the key file",
        KEMKIT_ERROR_INVALID_PUBLIC_KEY => c"the public key fails its algorithm's checks",
        KEMKIT_ERROR_INVALID_PRIVATE_KEY => c"the private key is invalid or inconsistent",
        KEMKIT_ERROR_INVALID_CIPHERTEXT => {
            c"the ciphertext has invalid padding or an invalid point"
        }
        KEMKIT_ERROR_REJECTED => c"the ciphertext was altered, or made for another key",
        KEMKIT_ERROR_SINGLE_USE => c"a single-use key cannot be imported or exported",
        KEMKIT_ERROR_SPENT => c"the single-use key has already decapsulated",
        KEMKIT_ERROR_FORKED => c"the single-use key or HPKE context was made by another process",
        KEMKIT_ERROR_NO_SEED => c"a seed alone does not give this key",
        KEMKIT_ERROR_INVALID_FILE => c"not an intact PEM or DER file with one key",
        KEMKIT_ERROR_UNSUPPORTED_FILE => c"the file holds no key of an algorithm that kemkit has",
        KEMKIT_ERROR_ENCRYPTED_FILE => c"the key file is protected by a password",
        KEMKIT_ERROR_NOT_PRIVATE => c"the file holds a public key, but a private key is needed",
        KEMKIT_ERROR_RANDOMNESS => c"the operating system gave no randomness",
        KEMKIT_ERROR_INTERNAL => c"internal error in kemkit",
        KEMKIT_ERROR_UNSUPPORTED_ALGORITHM => {
            c"HPKE needs ML-KEM or one of its hybrids, and many recipients need an mKEM"
        }
        KEMKIT_ERROR_UNKNOWN_SUITE => c"unknown HPKE suite",
        KEMKIT_ERROR_MESSAGE_LENGTH => c"wrong length of a message or of its encryption",
        KEMKIT_ERROR_PARAMETER_LENGTH => {
            c"a pre-shared key, its identifier, info or an export is too short or too long"
        }
        KEMKIT_ERROR_EXPORT_ONLY => c"the HPKE suite only exports secrets",
        KEMKIT_ERROR_MESSAGE_LIMIT => c"the HPKE context has used its last sequence number",
        KEMKIT_ERROR_NO_RECIPIENT => c"there are no recipients, or none at this index",
        KEMKIT_ERROR_MIXED_RECIPIENTS => c"the recipients differ in their algorithm or matrix",
        KEMKIT_ERROR_OUT_OF_MEMORY => c"not enough memory for the message or the recipients",
        _ => c"unknown status",
    };
    message.as_ptr()
}

/// A buffer's length is checked before the library sees it, so a length error here is a file's.
pub(crate) fn of_kem(error: Error) -> Status {
    match error {
        Error::PublicKeyLength { .. }
        | Error::ModulusCheck
        | Error::PublicKeyPadding
        | Error::PublicKeyCurve
        | Error::PublicKeyElement
        | Error::SmallOrderPoint => KEMKIT_ERROR_INVALID_PUBLIC_KEY,
        Error::PrivateKeyLength { .. }
        | Error::HashCheck
        | Error::PairwiseCheck
        | Error::NoExpandedForm
        | Error::GoppaCheck
        | Error::SeedCheck => KEMKIT_ERROR_INVALID_PRIVATE_KEY,
        Error::CiphertextPadding | Error::CiphertextElement => KEMKIT_ERROR_INVALID_CIPHERTEXT,
        Error::Rejected | Error::NotAddressed => KEMKIT_ERROR_REJECTED,
        Error::NotMultiRecipient { .. } => KEMKIT_ERROR_UNSUPPORTED_ALGORITHM,
        Error::RecipientAlgorithm { .. } | Error::RecipientMatrix { .. } => {
            KEMKIT_ERROR_MIXED_RECIPIENTS
        }
        Error::OutOfMemory => KEMKIT_ERROR_OUT_OF_MEMORY,
        Error::SingleUse => KEMKIT_ERROR_SINGLE_USE,
        Error::Randomness => KEMKIT_ERROR_RANDOMNESS,
        _ => KEMKIT_ERROR_INTERNAL,
    }
}

pub(crate) fn of_hpke(error: hpke::Error) -> Status {
    use hpke::Error::*;
    match error {
        Kem(error) => of_kem(error),
        Unsupported { .. } => KEMKIT_ERROR_UNSUPPORTED_ALGORITHM,
        Rejected | Truncated { .. } => KEMKIT_ERROR_REJECTED,
        TooLong => KEMKIT_ERROR_MESSAGE_LENGTH,
        BelowMinimum { .. } | AboveMaximum { .. } => KEMKIT_ERROR_PARAMETER_LENGTH,
        ExportOnly => KEMKIT_ERROR_EXPORT_ONLY,
        MessageLimit => KEMKIT_ERROR_MESSAGE_LIMIT,
        OutOfMemory { .. } => KEMKIT_ERROR_OUT_OF_MEMORY,
        _ => KEMKIT_ERROR_INTERNAL,
    }
}

pub(crate) fn of_file(error: keyfile::Error) -> Status {
    use keyfile::Error::*;
    match error {
        Key(error) => of_kem(error),
        SeedMismatch | PublicKeyMismatch => KEMKIT_ERROR_INVALID_PRIVATE_KEY,
        Unsupported { .. } => KEMKIT_ERROR_UNSUPPORTED_FILE,
        PasswordRequired | KdfTooCostly { .. } => KEMKIT_ERROR_ENCRYPTED_FILE,
        NotPrivate => KEMKIT_ERROR_NOT_PRIVATE,
        _ => KEMKIT_ERROR_INVALID_FILE,
    }
}
