//! What can be wrong with a certificate, a revocation list, a name or an authority's key.

use std::fmt;

use kemkit::any::Algorithm;
use kemkit::keyfile;

use super::algorithm::ALGORITHMS;
use super::limits::{MAX_CHAIN_LEN, MAX_COMMON_NAME_LEN, MAX_PER_SUBJECT};
use super::role::Role;

/// Why a certificate cannot be read, issued or trusted. Text in a field is for people, and may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // The fields' names explain them.
pub enum Error {
    /// A certificate in the chain has expired.
    Expired,
    /// A certificate in the chain is not valid yet.
    NotYetValid,
    /// The chain leads to no trusted authority.
    UnknownIssuer,
    /// A signature in the chain is wrong.
    BadSignature,
    /// The certificate is not for the name that the client asked for.
    WrongName { expected: String },
    /// A certificate's key usage, plain or extended, does not allow what it is used for. For a
    /// [`Role`] that it was not issued for, `missing` is `serverAuth` or `clientAuth`.
    KeyUsage { missing: &'static str },
    /// A certificate that is used as an authority's is not one.
    NotAnAuthority,
    /// The chain breaks a constraint of one of its certificates.
    Constraint { what: &'static str },
    /// The chain has too many certificates, in all or for one subject.
    TooMany,
    /// The chain does not fit in a handshake message.
    TooLong { limit: usize, actual: usize },
    /// A certificate or a key does not parse.
    Malformed { cause: String },
    /// A certificate or a key is of a kind that kemkit cannot use.
    Unsupported { found: String },

    /// The certificate has none of the allowed names. These are its own.
    NameNotAllowed { names: Vec<String> },
    /// The certificate with this serial number, the peer's or an intermediate's, has been revoked.
    Revoked { serial: String },
    /// A revocation list is past its next update.
    StaleCrl,
    /// A revocation list is dated in the future.
    CrlNotYetValid,
    /// No trusted authority signed a revocation list.
    ForeignCrl,
    /// Revocation is checked, and there is no list from this authority.
    NoCrl { authority: String },
    /// A revocation list does not parse.
    MalformedCrl { cause: String },
    /// A revocation list is, or would become, longer than [`keyfile::MAX_LEN`].
    CrlTooLong,
    /// The file holds no revocation list.
    NotACrl,

    /// A file is empty, too large or damaged, or its password is missing or wrong.
    File(keyfile::Error),
    /// The file holds no certificate.
    NoCertificate,
    /// The file does not hold exactly one private key.
    NoSigningKey,
    /// The certificate is not for the private key that comes with it.
    KeyMismatch,

    /// No [`SignatureAlgorithm`](super::SignatureAlgorithm) has this name.
    UnknownAlgorithm,
    /// The KEM has no object identifier, so its keys can only be pinned.
    NoIdentifier { algorithm: Algorithm },
    /// A certificate was asked for without a name.
    NoName,
    /// A certificate was asked for without a role.
    NoRole,
    /// A name is neither a DNS name nor an IP address.
    InvalidName { name: String },
    /// An authority's name is too long.
    NameTooLong,
    /// The validity is empty, or outside the years 1970 to 9999.
    InvalidValidity,
    /// The authority is valid at no time in the validity that was asked for.
    OutsideAuthority,
    /// An authority was asked to revoke a certificate that it did not issue.
    OtherIssuer,
    /// An authority that another has certified was asked to renew its own certificate.
    NotSelfSigned,
    /// The source of randomness failed.
    Randomness,
}

impl Error {
    pub(super) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed { cause: cause.to_string() }
    }

    pub(super) fn lacks(role: Role) -> Self {
        Self::KeyUsage { missing: role.purpose_name() }
    }

    pub(super) fn unsupported(found: &str) -> Self {
        Self::Unsupported { found: found.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expired => f.write_str("a certificate has expired"),
            Self::NotYetValid => f.write_str("a certificate is not valid yet"),
            Self::UnknownIssuer => f.write_str("the certificate's issuer is not trusted"),
            Self::BadSignature => f.write_str("a certificate's signature is wrong"),
            Self::WrongName { expected } => write!(f, "the certificate is not for {expected}"),
            Self::KeyUsage { missing } if *self == Self::lacks(Role::Server) => {
                write!(f, "a certificate was not issued for the role server: it lacks {missing}")
            }
            Self::KeyUsage { missing } if *self == Self::lacks(Role::Client) => {
                write!(f, "a certificate was not issued for the role client: it lacks {missing}")
            }
            Self::KeyUsage { missing } => write!(f, "a certificate's key usage lacks {missing}"),
            Self::NotAnAuthority => {
                f.write_str("a certificate that is used as an authority's is not one")
            }
            Self::Constraint { what } => write!(f, "the chain breaks a {what} constraint"),
            Self::TooMany => write!(
                f,
                "a chain may have {MAX_CHAIN_LEN} certificates, {MAX_PER_SUBJECT} of them for one \
                 authority, and a path through it 6 intermediates"
            ),
            Self::TooLong { limit, actual } => {
                write!(f, "a chain of {actual} bytes is over the limit of {limit}")
            }
            Self::Malformed { cause } => write!(f, "malformed certificate or key: {cause}"),
            Self::Unsupported { found } => write!(f, "kemkit cannot use {found} here"),
            Self::NameNotAllowed { names } => {
                write!(
                    f,
                    "the certificate has no allowed name: it is for [{:.300}]",
                    names.join(", ")
                )
            }
            Self::Revoked { serial } => {
                write!(f, "the certificate with serial number {serial} is revoked")
            }
            Self::StaleCrl => {
                f.write_str("the authority's revocation list is past its next update")
            }
            Self::CrlNotYetValid => f.write_str("the authority's revocation list is not valid yet"),
            Self::ForeignCrl => {
                f.write_str("the revocation list is from another authority, or has been altered")
            }
            Self::NoCrl { authority } => {
                write!(f, "there is no revocation list from the authority {authority:.300}")
            }
            Self::MalformedCrl { cause } => write!(f, "malformed revocation list: {cause}"),
            Self::CrlTooLong => {
                write!(f, "a revocation list may have {} MiB", keyfile::MAX_LEN >> 20)
            }
            Self::NotACrl => f.write_str("the file holds no revocation list"),
            Self::File(error) => error.fmt(f),
            Self::NoCertificate => f.write_str("the file holds no certificate"),
            Self::NoSigningKey => f.write_str("the file must hold one private key"),
            Self::KeyMismatch => f.write_str("the certificate is for another key"),
            Self::UnknownAlgorithm => {
                write!(f, "expected one of {}", ALGORITHMS.map(|it| it.to_string()).join(", "))
            }
            Self::NoIdentifier { algorithm } => write!(
                f,
                "{algorithm} has no object identifier, so it cannot be in a certificate; pin the key"
            ),
            Self::NoName => f.write_str("a certificate needs a name"),
            Self::NoRole => f.write_str("a certificate needs a role: server, client or both"),
            Self::InvalidName { name } => {
                let name = name.escape_default().to_string();
                write!(f, "\"{name:.300}\" is neither a DNS name nor an IP address")
            }
            Self::NameTooLong => {
                write!(f, "an authority's name may have {MAX_COMMON_NAME_LEN} characters")
            }
            Self::InvalidValidity => {
                f.write_str("the validity must be a period within the years 1970 to 9999")
            }
            Self::OutsideAuthority => f.write_str(
                "the authority has expired, or is not valid yet, for all of that period",
            ),
            Self::OtherIssuer => f.write_str("this authority did not issue the certificate"),
            Self::NotSelfSigned => {
                f.write_str("the authority is an intermediate, which only its issuer can renew")
            }
            Self::Randomness => kemkit::Error::Randomness.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
