//! Why a file cannot be encrypted or decrypted.

use std::{fmt, io};

use kemkit::any::Algorithm;

use crate::limits::{MAX_HEADER_FIELDS, MAX_HEADER_LEN, MAX_TEXT, MAX_WORK_FACTOR};

/// Why a file cannot be encrypted or decrypted. No variant quotes its input.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs)] // Each variant's comment explains its fields.
pub enum Error {
    /// A key is not X-Wing, MLKEM768-P256 or multi-recipient.
    #[non_exhaustive]
    Unusable { algorithm: Algorithm },
    /// A string is not a recipient, or not an identity, that kemkit can use.
    #[non_exhaustive]
    InvalidString { cause: &'static str },
    /// A key's matrix is not that of the earlier keys of its algorithm.
    #[non_exhaustive]
    OtherMatrix { algorithm: Algorithm },
    /// There is nobody to encrypt to.
    NoRecipient,
    /// With one more recipient, the header would be past its limit.
    TooManyRecipients,
    /// The input is not an age file.
    NotAge,
    /// The input holds more than one armored file.
    SeveralFiles,
    /// There is more text around an armored file, or blank space in it, than the limit.
    TooMuchText,
    /// The file is of a later version of the age format.
    UnknownVersion,
    /// The file's header is past its limit.
    HeaderTooLarge,
    /// The file is encrypted with a passphrase.
    Passphrase,
    /// The passphrase does not open the file.
    WrongPassphrase,
    /// The scrypt of the file's passphrase is past its limit.
    TooMuchWork,
    /// A binary file was taken for text, and its line ends were changed.
    ChangedLineEnds,
    /// The file was taken for text, and encoded anew.
    ChangedEncoding,
    /// None of the keys is among the file's recipients.
    NotAddressed,
    /// The file ends before its header or its last chunk does.
    Truncated,
    /// The file's header is malformed, or fails its MAC.
    DamagedHeader,
    /// A chunk fails its tag, or the file's armor is malformed.
    DamagedContents,
    /// There is not enough memory for the file's header, or its passphrase's scrypt. The file may be intact.
    OutOfMemory,
    /// The input cannot be read.
    Read(io::Error),
    /// The output cannot be written.
    Write(io::Error),
    /// A key is invalid, or there is no randomness.
    Kem(kemkit::Error),
}

impl Error {
    /// Wraps the error so that it passes through the armor's readers. [`Self::from_io`]
    /// unwraps it.
    pub(crate) fn into_io(self) -> io::Error {
        io::Error::other(self)
    }

    /// What an error from one of those readers means.
    pub(crate) fn from_io(error: io::Error) -> Self {
        match error.downcast() {
            Ok(ours) => ours,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::Truncated,
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            Err(_) => Self::DamagedContents,
        }
    }
}

impl From<kemkit::Error> for Error {
    fn from(error: kemkit::Error) -> Self {
        Self::Kem(error)
    }
}

/// The way out, for a file that was taken for text.
const AS_TEXT: &str = "get an unchanged copy, or have it written again with -o or --armor";

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = MAX_HEADER_LEN >> 20;
        match self {
            Self::Unusable { algorithm } => write!(
                f,
                "{algorithm} keys cannot be used for age files; use mKEM-768-X25519, another mKEM, or X-Wing"
            ),
            Self::InvalidString { cause } => f.write_str(cause),
            Self::OtherMatrix { algorithm } => write!(
                f,
                "the key was made under another matrix than the {algorithm} keys before it, so they cannot share a file"
            ),
            Self::NoRecipient => f.write_str("there is no recipient"),
            Self::TooManyRecipients => {
                write!(f, "too many recipients: the header would be over {limit} MiB")
            }
            Self::NotAge => f.write_str("it is not an age file"),
            Self::SeveralFiles => f.write_str("it holds several armored files; give each its own"),
            Self::TooMuchText => write!(
                f,
                "the armored file has over {} KiB of other text after it, or of blank space in it",
                MAX_TEXT >> 10
            ),
            Self::UnknownVersion => {
                f.write_str("the file is of an unknown version of the age format")
            }
            Self::HeaderTooLarge => write!(
                f,
                "the file's header is over {limit} MiB, or has over {} fields",
                MAX_HEADER_FIELDS
            ),
            Self::Passphrase => {
                f.write_str("the file is encrypted with a passphrase, not to a key")
            }
            Self::WrongPassphrase => f.write_str("wrong passphrase, or the header was altered"),
            Self::TooMuchWork => write!(
                f,
                "the passphrase's scrypt has a work factor over {MAX_WORK_FACTOR}, which is the limit"
            ),
            Self::ChangedLineEnds => write!(
                f,
                "the file's line ends were changed from LF to CRLF or CR, as Git, FTP or a shell \
                 does to text; {AS_TEXT}"
            ),
            Self::ChangedEncoding => write!(
                f,
                "the file's encoding was changed to UTF-16 or UTF-8, as PowerShell's `>` or an \
                 editor does to text; {AS_TEXT}"
            ),
            Self::NotAddressed => f.write_str(
                "the file is not addressed to the given key, or its part of the header was altered",
            ),
            Self::Truncated => f.write_str("the file is truncated"),
            Self::DamagedHeader => f.write_str("the file's header is damaged, or was altered"),
            Self::DamagedContents => f.write_str("the file was altered, or is truncated"),
            Self::OutOfMemory => f.write_str(
                "there is not enough memory for the file's recipients or header, or for its scrypt",
            ),
            Self::Read(error) => write!(f, "cannot read the input: {error}"),
            Self::Write(error) => write!(f, "cannot write the output: {error}"),
            Self::Kem(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
