//! Why a connection failed.

use std::{fmt, io};

use base16ct::HexDisplay;
use kemkit::any::Algorithm;

use crate::{alert, cert};

/// Why a connection failed, or could not be set up. Text in a field is for people, and may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // The fields' names explain them.
pub enum Error {
    /// A list in the settings is empty.
    EmptySetting { what: &'static str },
    /// The settings trust no key and no authority.
    NoTrust,
    /// A server's settings have neither `clients` nor `accept_anyone`, or have both.
    ClientRule,
    /// A client has authorities without a server name, or the reverse.
    ServerName,
    /// The settings allow names, and trust no authority that could vouch for one.
    NamesWithoutAuthority,
    /// A key does not fit in the message that would carry it.
    KeyTooLarge { algorithm: Algorithm, limit: usize },

    /// This end has closed the connection for writing, or abandoned its handshake.
    Closed,
    /// Nothing can be exported until the peer is confirmed.
    NotConfirmed,
    /// An exporter's label or output is of a length that it cannot have.
    ExportLength,
    /// More bytes were said to be received than there was room for. None of them was taken.
    Overrun,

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
    /// The peer's key is one of those that the settings deny.
    DeniedKey { fingerprint: [u8; 32] },
    /// A certificate is not valid, or not trusted.
    Certificate(cert::Error),

    /// A message or a record does not parse.
    Malformed { what: &'static str },
    /// A field has a value that the protocol forbids.
    Illegal { what: &'static str },
    /// A message lacks an extension that it must have.
    MissingExtension { code: u16 },
    /// A message has an extension that was not asked for.
    UnsolicitedExtension { code: u16 },
    /// A record is longer than allowed.
    RecordTooLong { limit: usize, actual: usize },
    /// A handshake message is longer than allowed.
    MessageTooLong { limit: usize, actual: usize },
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

impl Error {
    /// A name for the cause, for logs and metrics, such as `revoked`. There are few, they hold nothing
    /// from the peer, and they never change. `docs/kemtls.md` lists them.
    pub fn name(&self) -> &'static str {
        self.classify().0
    }

    /// The alert that tells the peer of this error.
    pub(crate) fn alert(&self) -> Option<u8> {
        self.classify().1
    }

    /// The error's name and its alert.
    fn classify(&self) -> (&'static str, Option<u8>) {
        use alert::*;
        use cert::Error::*;
        const VIOLATION: &str = "protocol_violation";
        let (name, alert) = match self {
            Self::Truncated => return ("truncated", None),
            Self::Alert { .. } => return ("peer_alert", None),
            Self::EmptySetting { .. }
            | Self::NoTrust
            | Self::ClientRule
            | Self::ServerName
            | Self::NamesWithoutAuthority
            | Self::KeyTooLarge { .. }
            | Self::Closed
            | Self::NotConfirmed
            | Self::ExportLength
            | Self::Overrun
            | Self::Kem(kemkit::Error::Randomness) => ("internal", INTERNAL_ERROR),
            Self::Foreign { .. } => ("foreign_protocol", PROTOCOL_VERSION),
            Self::KemNotAccepted { .. } => ("kem_not_accepted", HANDSHAKE_FAILURE),
            Self::NoCommonSuite => ("no_common_suite", INSUFFICIENT_SECURITY),
            Self::NoUsableKey => ("no_usable_key", UNKNOWN_PSK_IDENTITY),
            Self::Anonymous => ("anonymous", CERTIFICATE_REQUIRED),
            Self::UnlistedKey { .. } => ("unlisted_key", ACCESS_DENIED),
            Self::DeniedKey { .. } => ("denied_key", ACCESS_DENIED),
            Self::Certificate(NameNotAllowed { .. }) => ("name_not_allowed", ACCESS_DENIED),
            Self::Certificate(Revoked { .. }) => ("revoked", CERTIFICATE_REVOKED),
            Self::Certificate(StaleCrl | CrlNotYetValid) => ("stale_crl", CERTIFICATE_UNKNOWN),
            Self::Certificate(NoCrl { .. }) => ("no_crl", CERTIFICATE_UNKNOWN),
            Self::Certificate(Expired) => ("expired", CERTIFICATE_EXPIRED),
            Self::Certificate(NotYetValid) => ("not_yet_valid", CERTIFICATE_EXPIRED),
            Self::Certificate(UnknownIssuer) => ("unknown_issuer", UNKNOWN_CA),
            Self::Certificate(WrongName { .. }) => ("wrong_name", BAD_CERTIFICATE),
            Self::Certificate(Unsupported { .. }) => ("bad_certificate", UNSUPPORTED_CERTIFICATE),
            Self::Certificate(_) => ("bad_certificate", BAD_CERTIFICATE),
            Self::Malformed { .. } | Self::MessageTooLong { .. } => (VIOLATION, DECODE_ERROR),
            Self::RecordTooLong { .. } => (VIOLATION, RECORD_OVERFLOW),
            Self::Unexpected { .. } => (VIOLATION, UNEXPECTED_MESSAGE),
            Self::Illegal { .. } | Self::NotOffered { .. } | Self::Kem(_) => {
                (VIOLATION, ILLEGAL_PARAMETER)
            }
            Self::MissingExtension { .. } => (VIOLATION, MISSING_EXTENSION),
            Self::UnsolicitedExtension { .. } => (VIOLATION, UNSUPPORTED_EXTENSION),
            Self::BadRecord => ("bad_record", BAD_RECORD_MAC),
            Self::BadFinished => ("bad_finished", DECRYPT_ERROR),
        };
        (name, Some(alert))
    }
}

#[doc(hidden)]
impl kemkit_wire::Malformed for Error {
    fn malformed(what: &'static str) -> Self {
        Self::Malformed { what }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptySetting { what } => write!(f, "the settings list no {what}"),
            Self::NoTrust => f.write_str("the settings trust no key and no authority"),
            Self::ClientRule => f.write_str(
                "a server needs one rule for its clients: set either `clients` to those that may \
                 connect, or `accept_anyone`",
            ),
            Self::ServerName => f.write_str("authorities and a server name go together"),
            Self::NamesWithoutAuthority => f.write_str("allowed names need an authority to vouch for them"),
            Self::Closed => f.write_str("this end has closed the connection"),
            Self::NotConfirmed => f.write_str("nothing can be exported until the peer is confirmed"),
            Self::ExportLength => f.write_str("an exporter takes a label of 1 to 249 bytes, and gives up to 8160"),
            Self::Overrun => f.write_str("more bytes were received than there was room for"),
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
            Self::UnlistedKey { fingerprint } => write!(f, "the peer's key is not listed: sha256:{:x}", HexDisplay(fingerprint)),
            Self::DeniedKey { fingerprint } => write!(f, "the peer's key is denied: sha256:{:x}", HexDisplay(fingerprint)),
            Self::Certificate(error) => error.fmt(f),
            Self::Malformed { what } => write!(f, "the peer sent a malformed {what}"),
            Self::Illegal { what } => write!(f, "the peer sent an illegal {what}"),
            Self::MissingExtension { code } => write!(f, "the peer left out extension {code}"),
            Self::UnsolicitedExtension { code } => write!(f, "the peer sent extension {code} unasked"),
            Self::RecordTooLong { limit, actual } => write!(f, "a record of {actual} bytes is over the limit of {limit}"),
            Self::MessageTooLong { limit, actual } => write!(f, "a handshake message of {actual} bytes is over the limit of {limit}"),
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

impl From<cert::Error> for Error {
    fn from(error: cert::Error) -> Self {
        Self::Certificate(error)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Truncated => io::ErrorKind::UnexpectedEof,
            Error::Closed => io::ErrorKind::BrokenPipe,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}
