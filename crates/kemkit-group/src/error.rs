//! Why a call failed.

use std::fmt;

use kemkit::any::Algorithm;

use crate::kind::Kind;
use crate::limits::{MAX_EXPORT_LEN, MAX_MEMBERS, MAX_NAME_LEN};

/// Why a call failed. It has changed nothing.
///
/// A commit's group, epoch and history are compared before its signature is checked, so anyone can
/// cause those errors. Never discard a state because of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // The fields' names describe them.
pub enum Error {
    /// The arity is below 2 or above [`MAX_MEMBERS`].
    InvalidArity { arity: usize },
    /// A name is empty, longer than [`MAX_NAME_LEN`], or has a control character.
    InvalidName,
    /// Two members would have one name.
    NameTaken { name: String },
    /// The member with this name would have the signing key, and so the fingerprint, of another.
    FingerprintTaken { name: String },
    /// No member has this name.
    NoSuchMember { name: String },
    /// A commit would remove its own author, who knows its secrets.
    RemovesAuthor,
    /// The list of members to add or remove is empty.
    EmptyList,
    /// The group would have more than [`MAX_MEMBERS`].
    TooManyMembers,
    /// A package or a welcome is for another KEM.
    WrongAlgorithm { expected: Algorithm, found: Algorithm },
    /// An export, or its context, has more than 1 MiB.
    ExportTooLong,

    /// The bytes are something else.
    WrongKind { expected: Kind, found: Option<Kind> },
    /// The format's version is not one that this release reads.
    UnknownVersion { kind: Kind, version: u8 },
    /// The algorithm's code is not that of a multi-recipient KEM in this build.
    UnknownAlgorithm { code: u8 },
    /// The checksum is wrong.
    Damaged { kind: Kind },
    /// The checksum is right, but the contents do not parse.
    Malformed { what: &'static str },

    /// The commit is for another group.
    WrongGroup,
    /// The commit starts an epoch that has already begun: it was applied, or a rival was.
    PastEpoch { starts: u64, current: u64 },
    /// Other commits must be applied first.
    FutureEpoch { starts: u64, current: u64 },
    /// The commit follows other commits than those that this member applied.
    Forked,
    /// The commit is this member's own, but not pending in this state, so its secrets are gone.
    NotPending,
    /// The commit removes this member, who cannot follow the group any further.
    Removed { by: String },
    /// The welcome does not add this candidate's package.
    NotWelcomed,

    /// A signature is wrong. A commit or a welcome can hold the signatures of other kinds too.
    BadSignature { kind: Kind },
    /// A public key fails its algorithm's checks, or has another matrix than the group's.
    BadKey,
    /// A key in the tree is not vouched for by a member below it.
    BadParentHash,
    /// A public key on the author's path is not the one that its secret gives.
    BadDerivedKey,
    /// The confirmation tag is wrong.
    BadConfirmation,

    /// The KEM or the source of randomness failed.
    Kem(kemkit::Error),

    /// The welcome is signed by someone other than the expected inviter. `name` is what the signer claims.
    WrongInviter { name: String },
    /// This member is removing others, who have the current epoch's secrets too. `names` is empty if the
    /// cause is a commit from a version 1 state, which did not record whom it removes.
    RemovalPending { names: Vec<String> },
    /// The package with this name has the signing key of a removed member.
    WasRemoved { name: String },
    /// The state has a section that only a later release can read.
    UnknownSection { code: u8 },
}

impl fmt::Display for Error {
    // Names come from peers, so they are printed quoted and escaped.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidArity { arity } => {
                write!(f, "the arity must be from 2 to {MAX_MEMBERS}, not {arity}")
            }
            Self::InvalidName => {
                write!(f, "a name must have 1 to {MAX_NAME_LEN} bytes and no control characters")
            }
            Self::NameTaken { name } => write!(f, "two members would be named {name:?}"),
            Self::FingerprintTaken { name } => {
                write!(f, "{name:?} would have the same signing key as another member")
            }
            Self::NoSuchMember { name } => write!(f, "no member is named {name:?}"),
            Self::RemovesAuthor => {
                f.write_str("a commit cannot remove its author: another member must do that")
            }
            Self::EmptyList => f.write_str("the list of members to add or remove is empty"),
            Self::TooManyMembers => write!(f, "a group can have at most {MAX_MEMBERS} members"),
            Self::WrongAlgorithm { expected, found } => write!(f, "it is for {found}, not {expected}"),
            Self::ExportTooLong => {
                write!(f, "an export and its context can each have at most {MAX_EXPORT_LEN} bytes")
            }

            Self::WrongKind { expected, found: Some(found) } => {
                write!(f, "it is a {found}, not a {expected}")
            }
            Self::WrongKind { expected, found: None } => {
                write!(f, "it is not a kemkit {expected}, or its first bytes are damaged")
            }
            Self::UnknownVersion { kind, version } => {
                write!(f, "the {kind} has format version {version}, which this release cannot read")
            }
            Self::UnknownAlgorithm { code } => {
                write!(f, "this build has no multi-recipient KEM with code {code}")
            }
            Self::Damaged { kind } => {
                write!(f, "the {kind} is damaged or cut short: its checksum is wrong")
            }
            Self::Malformed { what } => write!(f, "the {what} is malformed"),

            Self::WrongGroup => f.write_str("the commit is for another group"),
            Self::PastEpoch { starts, current } => write!(
                f,
                "the commit is replayed, or lost to a rival: it starts epoch {starts}, and this \
                 member is already in epoch {current}"
            ),
            Self::FutureEpoch { starts, current } => write!(
                f,
                "the commit is from the future: it starts epoch {starts}, and this member is in \
                 epoch {current}; apply the commits between them first"
            ),
            Self::Forked => f.write_str(
                "the group has forked: the commit follows other commits than this member applied",
            ),
            Self::NotPending => f.write_str(
                "the commit is this member's own but not pending in this state, so its secrets are gone; \
                 if the group applied it, this member must be removed and added again",
            ),
            Self::Removed { by } => write!(f, "this member was removed from the group by {by:?}"),
            Self::NotWelcomed => f.write_str("the welcome is not for this member's package"),

            Self::BadSignature { kind } => write!(f, "the signature of a {kind} is wrong"),
            Self::BadKey => {
                f.write_str("a public key is invalid, or has another matrix than the group's")
            }
            Self::BadParentHash => {
                f.write_str("a parent hash is wrong: no member below vouches for a key in the tree")
            }
            Self::BadDerivedKey => f.write_str(
                "a public key on the author's path is not the one that its secret gives",
            ),
            Self::BadConfirmation => f.write_str(
                "the confirmation tag is wrong: the author has other secrets or another tree",
            ),
            Self::Kem(error) => error.fmt(f),

            Self::WrongInviter { name } => write!(
                f,
                "the welcome is not from the expected inviter: it is signed by another key, under \
                 the name {name:?}"
            ),
            Self::RemovalPending { names } => {
                match &names[..] {
                    [] => f.write_str("a commit from an earlier release may have been meant to remove members who still have"),
                    [name] => write!(f, "the removal of {name:?} is pending, and that member still has"),
                    [name, others @ ..] => write!(
                        f,
                        "the removal of {name:?} and {} more is pending, and they still have",
                        others.len()
                    ),
                }?;
                f.write_str(" this epoch's key; complete the removal, or withdraw it")
            }
            Self::WasRemoved { name } => write!(
                f,
                "{name:?} has the signing key of a removed member, which may be stolen; to come \
                 back, a member makes a new package"
            ),
            Self::UnknownSection { code } => {
                write!(f, "the state has a section of type {code}, which only a later release can read")
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<kemkit::Error> for Error {
    fn from(error: kemkit::Error) -> Self {
        Self::Kem(error)
    }
}

#[doc(hidden)]
impl kemkit_wire::Malformed for Error {
    fn malformed(what: &'static str) -> Self {
        Self::Malformed { what }
    }
}
