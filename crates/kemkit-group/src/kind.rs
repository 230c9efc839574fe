//! The kinds of message and state, and how their first bytes tell them apart.

use std::fmt;

pub const MAGIC: &[u8; 7] = b"kkgroup";

/// What a string of bytes is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A [`Package`](crate::Package).
    Package,
    /// A change to a group, which starts an epoch.
    Commit,
    /// A [`Welcome`](crate::Welcome).
    Welcome,
    /// A saved [`Candidate`](crate::Candidate).
    Candidate,
    /// A saved [`Group`](crate::Group).
    Group,
    /// One member's [part](crate::Commit::cut) of a commit.
    Part,
    /// A [sealed](crate::Group::seal) text.
    Message,
    /// A member's [request to leave](crate::Group::ask_to_leave).
    LeaveRequest,
    /// What a [`DeliveryService`](crate::DeliveryService) knows of a group.
    PublicState,
    /// A saved candidate or group under a password.
    EncryptedState,
}

/// The version of a format. An epoch has the version of the commit that began it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    One = 1,
    Two = 2,
}

/// Each kind's letter, its name, and the version that this release writes.
const KINDS: [(Kind, u8, &str, Version); 10] = [
    (Kind::Package, b'P', "package", Version::Two),
    (Kind::Commit, b'C', "commit", Version::Two),
    (Kind::Welcome, b'W', "welcome", Version::Two),
    (Kind::Candidate, b'I', "candidate's state", Version::Two),
    (Kind::Group, b'S', "member's state", Version::Two),
    (Kind::Part, b'T', "part of a commit", Version::One),
    (Kind::Message, b'M', "message", Version::One),
    (Kind::LeaveRequest, b'L', "request to leave", Version::One),
    (Kind::PublicState, b'D', "public state", Version::One),
    (Kind::EncryptedState, b'E', "state with a password", Version::One),
];

impl Kind {
    /// The kind that `bytes` claim to be. Only the first eight bytes are read.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let letter = bytes.strip_prefix(MAGIC)?.first()?;
        KINDS.iter().find(|(_, known, ..)| known == letter).map(|&(kind, ..)| kind)
    }

    /// Signatures cover these names, so they must never change.
    pub(crate) fn name(self) -> &'static str {
        KINDS[self as usize].2
    }

    pub(crate) fn letter(self) -> u8 {
        KINDS[self as usize].1
    }

    /// The format version that this release writes. It reads the earlier ones too.
    pub(crate) fn version(self) -> Version {
        KINDS[self as usize].3
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
