//! Why a connection failed, and the alerts that tell the peer.

use std::{fmt, io};

use kemkit::any::Algorithm;

/// Why a connection failed, or could not be set up.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // On the fields, whose names say it all.
pub enum Error {
    /// The settings are incomplete or inconsistent, or a call came at the wrong time.
    Usage { cause: String },
    /// A key does not fit in the message that would carry it.
    KeyTooLarge { algorithm: Algorithm, limit: usize },

    /// The peer speaks another protocol, named here if it is a common one.
    Foreign { looks_like: Option<&'static str> },
    /// The client's ephemeral KEM is not accepted. `None` is one that this version does not know.
    KemNotAccepted { theirs: Option<Algorithm> },
    /// The two ends have no cipher suite in common.
    NoCommonSuite,
    /// The server has neither the key that the client holds nor another to send it.
    NoUsableKey,

    /// The client had to prove who it is, and has no key.
    Anonymous,
    /// The peer's key is not pinned, and comes with no certificate that could vouch for it.
    UnlistedKey { fingerprint: [u8; 32] },
    /// A certificate is not valid, or not trusted.
    Certificate(crate::cert::Error),

    /// A message or a record does not parse.
    Malformed { what: &'static str },
    /// A message or a record is longer than allowed.
    TooLong { what: &'static str, limit: usize, actual: usize },
    /// A message or a record came out of turn.
    Unexpected { what: &'static str },
    /// The server chose something that the client did not offer.
    NotOffered { what: &'static str },
    /// A record fails authentication.
    BadRecord,
    /// The peer's Finished message is wrong.
    BadFinished,
    /// The stream ended without close_notify, so data may be missing.
    Truncated,
    /// The peer sent an alert. Before the handshake is confirmed, anyone could have.
    Alert { code: u8 },
    /// A KEM failed.
    Kem(kemkit::Error),
}

#[doc(hidden)]
impl kemkit_wire::Malformed for Error {
    fn malformed(what: &'static str) -> Self {
        Self::Malformed { what }
    }
}

/// The alerts of RFC 8446, section 6.
pub(crate) mod alert {
    pub const CLOSE_NOTIFY: u8 = 0;
    pub const UNEXPECTED_MESSAGE: u8 = 10;
    pub const BAD_RECORD_MAC: u8 = 20;
    pub const RECORD_OVERFLOW: u8 = 22;
    pub const HANDSHAKE_FAILURE: u8 = 40;
    pub const BAD_CERTIFICATE: u8 = 42;
    pub const CERTIFICATE_EXPIRED: u8 = 45;
    pub const ILLEGAL_PARAMETER: u8 = 47;
    pub const UNKNOWN_CA: u8 = 48;
    pub const ACCESS_DENIED: u8 = 49;
    pub const DECODE_ERROR: u8 = 50;
    pub const DECRYPT_ERROR: u8 = 51;
    pub const PROTOCOL_VERSION: u8 = 70;
    pub const INSUFFICIENT_SECURITY: u8 = 71;
    pub const INTERNAL_ERROR: u8 = 80;
    pub const UNKNOWN_PSK_IDENTITY: u8 = 115;
    pub const CERTIFICATE_REQUIRED: u8 = 116;

    pub fn explain(code: u8) -> &'static str {
        match code {
            CLOSE_NOTIFY => "it closed the connection during the handshake",
            UNEXPECTED_MESSAGE => "a message of ours came out of turn",
            BAD_RECORD_MAC => "a record of ours failed authentication",
            RECORD_OVERFLOW => "a message of ours was too long",
            HANDSHAKE_FAILURE => "it does not accept our ephemeral KEM, or speaks ordinary TLS",
            BAD_CERTIFICATE => "it does not accept our certificate",
            CERTIFICATE_EXPIRED => "our certificate has expired or is not valid yet",
            ILLEGAL_PARAMETER => "a value that we sent is invalid",
            UNKNOWN_CA => "it does not trust our certificate's issuer",
            ACCESS_DENIED => "our key is not one that it lists",
            DECODE_ERROR => "a message of ours was malformed",
            DECRYPT_ERROR => "our Finished message was wrong",
            PROTOCOL_VERSION => "it speaks ordinary TLS, or another version of KEMTLS",
            INSUFFICIENT_SECURITY => "we have no cipher suite in common",
            INTERNAL_ERROR => "it had an error of its own",
            UNKNOWN_PSK_IDENTITY => {
                "it has no key that we would accept; is our copy of its key stale?"
            }
            CERTIFICATE_REQUIRED => "it requires a client key",
            _ => "for a reason that this version does not know",
        }
    }
}

impl Error {
    pub(crate) fn usage(cause: impl ToString) -> Self {
        Self::Usage { cause: cause.to_string() }
    }

    pub(crate) fn alert(&self) -> Option<u8> {
        use crate::cert::Error::{Expired, NotYetValid, UnknownIssuer};
        Some(match self {
            Self::Truncated | Self::Alert { .. } => return None,
            Self::Usage { .. }
            | Self::KeyTooLarge { .. }
            | Self::Kem(kemkit::Error::Randomness) => alert::INTERNAL_ERROR,
            Self::Foreign { .. } => alert::PROTOCOL_VERSION,
            Self::KemNotAccepted { .. } => alert::HANDSHAKE_FAILURE,
            Self::NoCommonSuite => alert::INSUFFICIENT_SECURITY,
            Self::NoUsableKey => alert::UNKNOWN_PSK_IDENTITY,
            Self::Anonymous => alert::CERTIFICATE_REQUIRED,
            Self::UnlistedKey { .. } => alert::ACCESS_DENIED,
            Self::Certificate(Expired | NotYetValid) => alert::CERTIFICATE_EXPIRED,
            Self::Certificate(UnknownIssuer) => alert::UNKNOWN_CA,
            Self::Certificate(_) => alert::BAD_CERTIFICATE,
            Self::Malformed { .. } => alert::DECODE_ERROR,
            Self::TooLong { .. } => alert::RECORD_OVERFLOW,
            Self::Unexpected { .. } => alert::UNEXPECTED_MESSAGE,
            Self::NotOffered { .. } | Self::Kem(_) => alert::ILLEGAL_PARAMETER,
            Self::BadRecord => alert::BAD_RECORD_MAC,
            Self::BadFinished => alert::DECRYPT_ERROR,
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage { cause } => f.write_str(cause),
            Self::KeyTooLarge { algorithm, limit } => write!(
                f,
                "a {algorithm} key has {} bytes, and its TLS field holds {limit}; it can only be a \
                 server's pre-distributed key",
                algorithm.encapsulation_key_len()
            ),
            Self::Foreign { looks_like: Some(protocol) } => write!(f, "the peer speaks {protocol}, not KEMTLS"),
            Self::Foreign { looks_like: None } => f.write_str("the peer sent something that is not KEMTLS"),
            Self::KemNotAccepted { theirs } => {
                write!(f, "the client's ephemeral KEM ({}) is not accepted", theirs.map_or("unknown", Algorithm::name))
            }
            Self::NoCommonSuite => f.write_str("the client offers no cipher suite that is accepted"),
            Self::NoUsableKey => f.write_str(
                "no key of ours would do for the client: its copy may be stale, and we have none of \
                 its KEMs that is small enough to send",
            ),
            Self::Anonymous => f.write_str("the client has no key, and one is required"),
            Self::UnlistedKey { fingerprint } => {
                f.write_str("the peer's key is not listed: sha256:")?;
                fingerprint.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
            Self::Certificate(error) => error.fmt(f),
            Self::Malformed { what } => write!(f, "the peer sent a malformed {what}"),
            Self::TooLong { what, limit, actual } => write!(f, "a {what} of {actual} bytes is over the limit of {limit}"),
            Self::Unexpected { what } => write!(f, "the peer sent an unexpected {what}"),
            Self::NotOffered { what } => write!(f, "the server chose {what} that was not offered"),
            Self::BadRecord => f.write_str(
                "a record failed authentication: a message was altered, lost or replayed, or the \
                 peer lacks its private key",
            ),
            Self::BadFinished => f.write_str(
                "the peer's Finished is wrong: a message was altered, or it lacks its private key",
            ),
            Self::Truncated => f.write_str("the connection was cut off without close_notify"),
            Self::Alert { code } => write!(f, "the peer gave up (alert {code}): {}", alert::explain(*code)),
            Self::Kem(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<kemkit::Error> for Error {
    fn from(error: kemkit::Error) -> Self {
        Self::Kem(error)
    }
}

impl From<crate::cert::Error> for Error {
    fn from(error: crate::cert::Error) -> Self {
        Self::Certificate(error)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Truncated => io::ErrorKind::UnexpectedEof,
            Error::Usage { .. } => io::ErrorKind::InvalidInput,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}
