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
}

const KINDS: [(Kind, u8, &str); 5] = [
    (Kind::Package, b'P', "package"),
    (Kind::Commit, b'C', "commit"),
    (Kind::Welcome, b'W', "welcome"),
    (Kind::Candidate, b'I', "candidate's state"),
    (Kind::Group, b'S', "member's state"),
];

impl Kind {
    /// The kind that `bytes` claim to be. Only the first eight bytes are read.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let letter = bytes.strip_prefix(MAGIC)?.first()?;
        KINDS.iter().find(|(_, known, _)| known == letter).map(|&(kind, ..)| kind)
    }

    /// Signatures cover the names of the messages, so those names must never change.
    pub(crate) fn name(self) -> &'static str {
        KINDS[self as usize].2
    }

    pub(crate) fn letter(self) -> u8 {
        KINDS[self as usize].1
    }

    /// The format version that this release writes. It reads the earlier ones too.
    pub(crate) fn version(self) -> u8 {
        if self == Self::Group { 2 } else { 1 }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
