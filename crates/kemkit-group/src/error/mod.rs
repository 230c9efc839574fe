//! Why a call failed.

mod name;
mod text;

use kemkit::any::Algorithm;

use crate::kind::Kind;

/// Why a call failed. It has changed nothing.
///
/// The group, the epoch and the history of a commit or a message are compared before its signature is
/// checked, so anyone can cause those errors. Never discard a state because of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // The fields' names describe them.
pub enum Error {
    /// The arity is below 2 or above [`MAX_MEMBERS`](crate::MAX_MEMBERS).
    InvalidArity { arity: usize },
    /// A name is empty, longer than [`MAX_NAME_LEN`](crate::MAX_NAME_LEN), or has a control character.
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
    /// The group would have more than [`MAX_MEMBERS`](crate::MAX_MEMBERS).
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

    /// It is for another group.
    WrongGroup,
    /// The commit starts an epoch that has already begun: it was applied, or a rival was.
    PastEpoch { starts: u64, current: u64 },
    /// Other commits must be applied first.
    FutureEpoch { starts: u64, current: u64 },
    /// The commit or the message follows other commits than those that this member applied.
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
    /// The package with this name has a signing key that was removed or replaced.
    WasRemoved { name: String },
    /// The state has a section that only a later release can read.
    UnknownSection { code: u8 },
    /// The package with this name has expired.
    PackageExpired { name: String },
    /// The request to leave is signed with another key than the member with this name has now.
    OutdatedRequest { name: String },

    /// The commit has version 1. It cannot be cut, nor follow a commit of version 2.
    OutdatedCommit,
    /// The commit has no part for this leaf.
    NoSuchLeaf { leaf: u32 },
    /// The part was cut for another member.
    WrongPart,
    /// The welcome does not belong to the commit that came with it.
    WrongWelcome,

    /// A version 1 commit began this epoch, so it has no message keys.
    NoMessages,
    /// The text or the associated data is past its limit.
    MessageTooLong,
    /// The sender has used every position of its chain in this epoch.
    TooManyMessages,
    /// More than [`MAX_LATE_EPOCHS`](crate::MAX_LATE_EPOCHS) were asked for.
    TooManyLateEpochs,
    /// The message is from an epoch that this member has not entered yet.
    FutureMessage { epoch: u64, current: u64 },
    /// A member does not have this epoch's message keys, or a delivery service its commit.
    EpochNotKept { epoch: u64, current: u64 },
    /// The message does not decrypt.
    BadMessage,
    /// The message names this member as its sender, who erased its key in sealing it.
    OwnMessage,
    /// The message's sender is no longer a member.
    SenderRemoved,
    /// A message at this position of the sender's chain has been opened already.
    Replayed,
    /// The message skips more than 1,024 positions of its sender's chain.
    TooFarAhead,
    /// The message is so far behind its sender's latest that its key has been erased.
    KeyErased,

    /// The state is encrypted. A [`StateKey`](crate::StateKey) decrypts it.
    PasswordRequired,
    /// The state is under another password, or another key of the same password.
    WrongPassword,
    /// A new password is empty.
    EmptyPassword,
    /// The state demands scrypt with `N` = 2^`cost`, and the limit is 2^20.
    KdfTooCostly { cost: u8 },
    /// There is not enough memory for scrypt, or for a copy of the state.
    OutOfMemory,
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
