//! What each error says to a person.

use std::fmt;

use crate::Error;
use crate::limits::{
    MAX_ASSOCIATED_DATA_LEN, MAX_EXPORT_LEN, MAX_LATE_EPOCHS, MAX_MEMBERS, MAX_MESSAGE_LEN,
    MAX_NAME_LEN, MAX_SKIPPED,
};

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

            Self::WrongGroup => f.write_str("it is for another group"),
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
                "the group has forked: its sender has applied other commits than this member",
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
                "{name:?} has the signing key of a removed member, or one that was replaced, which \
                 may be stolen; to come back, a member makes a new package"
            ),
            Self::UnknownSection { code } => {
                write!(f, "the state has a section of type {code}, which only a later release can read")
            }
            Self::PackageExpired { name } => write!(
                f,
                "the package of {name:?} has expired by this computer's clock; ask its owner for a new one"
            ),
            Self::OutdatedRequest { name } => write!(
                f,
                "the request is from another signing key than {name:?} has now; the member must ask again"
            ),

            Self::OutdatedCommit => f.write_str(
                "the commit has format version 1, which cannot be cut into parts or follow version 2; \
                 its author must upgrade kemkit and commit again",
            ),
            Self::NoSuchLeaf { leaf } => write!(f, "the commit has no part for leaf {leaf}"),
            Self::WrongPart => f.write_str("the part was cut for another member's leaf"),
            Self::WrongWelcome => f.write_str("the welcome does not belong to this commit"),

            Self::NoMessages => f.write_str(
                "an earlier release began this epoch, so it has no messages; the next commit brings them",
            ),
            Self::MessageTooLong => write!(
                f,
                "a message can have at most {MAX_MESSAGE_LEN} bytes of text and \
                 {MAX_ASSOCIATED_DATA_LEN} of associated data"
            ),
            Self::TooManyMessages => {
                f.write_str("the sender has no message keys left in this epoch; a commit brings more")
            }
            Self::TooManyLateEpochs => {
                write!(f, "at most {MAX_LATE_EPOCHS} earlier epochs can be kept")
            }
            Self::FutureMessage { epoch, current } => write!(
                f,
                "the message is from epoch {epoch}, and this member is in epoch {current}; apply the \
                 commits between them first"
            ),
            Self::EpochNotKept { epoch, current } => {
                write!(f, "nothing is kept of epoch {epoch}; the group is in epoch {current}")
            }
            Self::BadMessage => f.write_str("the message does not decrypt: it was altered or forged"),
            Self::OwnMessage => {
                f.write_str("the message is this member's own, and its key was erased when it was sealed")
            }
            Self::SenderRemoved => f.write_str("the message's sender is no longer a member"),
            Self::Replayed => f.write_str(
                "the message is a replay, or its sender went back to an old copy of its state: its key \
                 has been used",
            ),
            Self::TooFarAhead => write!(
                f,
                "more than {MAX_SKIPPED} earlier messages of this sender are missing; open those first"
            ),
            Self::KeyErased => write!(
                f,
                "the message's key has been erased: only those of a sender's last {MAX_SKIPPED} missing \
                 messages are kept"
            ),

            Self::PasswordRequired => f.write_str("the state is encrypted, and needs its password"),
            Self::WrongPassword => f.write_str("the password is wrong"),
            Self::EmptyPassword => f.write_str("the password is empty"),
            Self::KdfTooCostly { cost } => {
                write!(f, "the state demands scrypt with N = 2^{cost}, which is past the limit")
            }
            Self::OutOfMemory => {
                f.write_str("there is not enough memory to encrypt or decrypt the state")
            }
        }
    }
}
