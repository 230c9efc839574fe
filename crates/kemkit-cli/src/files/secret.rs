//! Recognizing the files that cannot be made again, which `--force` alone must not destroy.

use std::fs::File;
use std::io::{self, Seek};

use kemkit::keyfile::{self, ReadOptions};
use kemkit_group::{Kind, StateKey};

use super::read::read_from;
use super::text::decode;
use crate::arguments::{count_identities, has_private_pem};

/// The largest key file fits in this, even as UTF-16.
const MAX_KEY_LEN: usize = 4 << 20;

/// The kind of secret in a file. A raw key looks like any other data, and is not recognized.
#[derive(Clone, Copy, PartialEq)]
pub enum Secret {
    /// The private key of a KEM.
    KemKey,
    /// A private key of another algorithm, such as an authority's signing key.
    OtherKey,
    /// A private key that may be either: one under a password, an age identity, or a damaged one.
    UnknownKey,
    /// A state from `group init` that is in no group yet.
    Candidate,
    /// The state of a group's member.
    Member,
}

impl Secret {
    pub fn in_file(mut file: &File) -> io::Result<Option<Self>> {
        let size = file.metadata()?.len();
        // A larger file is no key, but may be a group's state, which its first bytes show.
        let limit = if size <= MAX_KEY_LEN as u64 { MAX_KEY_LEN } else { 8 };
        file.rewind()?;
        let bytes = read_from(file, Some(size), limit)?;
        Ok(match StateKey::kind_in(&bytes).or(Kind::of(&bytes)) {
            Some(Kind::Group | Kind::EncryptedState) => Some(Self::Member),
            Some(Kind::Candidate) => Some(Self::Candidate),
            Some(_) => None,
            None if bytes.starts_with(b"age-encryption.org/") => None,
            None => Self::key_in(&bytes, &decode(&bytes)?),
        })
    }

    fn key_in(bytes: &[u8], text: &[u8]) -> Option<Self> {
        let has_pem = has_private_pem(text);
        match keyfile::read(bytes, &ReadOptions::default()) {
            Ok(file) if file.form().is_some() => Some(Self::KemKey),
            Err(keyfile::Error::PasswordRequired | keyfile::Error::KdfTooCostly { .. }) => {
                Some(Self::UnknownKey)
            }
            Err(keyfile::Error::Unsupported { .. })
                if has_pem || keyfile::read_pkcs8(bytes, None).is_ok() =>
            {
                Some(Self::OtherKey)
            }
            _ => (has_pem || count_identities(text) > 0).then_some(Self::UnknownKey),
        }
    }

    /// Whether `--force` lets a file with the secret `new`, or with none, take this one's place.
    pub fn may_be_replaced_by(self, new: Option<Self>) -> bool {
        use Secret::*;
        matches!(
            (self, new),
            (KemKey | UnknownKey, Some(KemKey | UnknownKey))
                | (OtherKey | UnknownKey, Some(OtherKey | UnknownKey))
                | (Candidate, Some(Candidate))
        )
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::KemKey | Self::UnknownKey => "a private key",
            Self::OtherKey => "a private key that is not a KEM's",
            Self::Candidate => "a state from `group init`",
            Self::Member => "the state of a group's member",
        }
    }
}
