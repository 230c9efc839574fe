//! Why an exchange failed, and how to tell the peer.

use alloc::vec::Vec;
use core::fmt;

use super::auth::Auth;
use super::header::{self, Settings, VERSION, code_of};
use crate::any::Algorithm;

/// Why an exchange failed. A `theirs` of `None` is a value that this version does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // The fields' names explain them.
pub enum Error {
    /// The caller gave other keys than the mode calls for.
    KeysForMode { auth: Auth, needs_own: bool, needs_peer: bool },
    /// The caller gave long-term keys of two algorithms.
    MixedLongTermKeys { own: Algorithm, peer: Algorithm },
    /// The caller gave a server no KEM to accept.
    NoKem,

    /// The peer speaks another protocol, named here if it is a common one.
    Foreign { looks_like: Option<&'static str> },
    /// The peer speaks another version.
    Version { theirs: u8 },
    /// The peer uses another ephemeral KEM.
    KemMismatch { ours: Algorithm, theirs: Option<Algorithm> },
    /// The peer's long-term keys are of another KEM.
    LongTermKemMismatch { ours: Option<Algorithm>, theirs: Option<Algorithm> },
    /// The peer uses another mode.
    AuthMismatch { ours: Auth, theirs: Option<Auth> },

    /// A message came out of turn.
    UnexpectedMessage { expected: u8, actual: u8 },
    /// A message is, or says that it is, longer or shorter than the settings make it.
    MessageLength { expected: usize, actual: usize },
    /// The peer's confirmation tag is wrong.
    Confirmation,
    /// The peer sent an alert, with a reason from `docs/formats.md`. Alerts are not authenticated.
    Alert { reason: u8 },
    /// A KEM failed.
    Kem(crate::Error),
}

// The reasons in an alert.
const MALFORMED: u8 = 1;
const OTHER_KEM: u8 = 2;
const OTHER_LONG_TERM_KEM: u8 = 3;
const OTHER_AUTH: u8 = 4;
const BAD_KEY: u8 = 5;
const UNCONFIRMED: u8 = 6;

impl Error {
    /// The alert that tells the peer why the exchange ends. An error of the caller's own has none.
    pub fn alert(&self) -> Option<Vec<u8>> {
        let (reason, detail) = match *self {
            Self::Foreign { .. }
            | Self::Version { .. }
            | Self::UnexpectedMessage { .. }
            | Self::MessageLength { .. }
            | Self::Kem(crate::Error::CiphertextPadding) => (MALFORMED, 0),
            Self::KemMismatch { ours, .. } => (OTHER_KEM, ours.code()),
            Self::LongTermKemMismatch { ours, .. } => (OTHER_LONG_TERM_KEM, code_of(ours)),
            Self::AuthMismatch { ours, .. } => (OTHER_AUTH, ours as u8),
            Self::Kem(
                crate::Error::ModulusCheck
                | crate::Error::PublicKeyPadding
                | crate::Error::SmallOrderPoint,
            ) => (BAD_KEY, 0),
            Self::Confirmation | Self::Kem(crate::Error::Rejected) => (UNCONFIRMED, 0),
            _ => return None,
        };
        Some(header::alert(reason, detail))
    }

    pub(super) fn from_alert(ours: Settings, reason: u8, detail: u8) -> Self {
        let theirs = Algorithm::from_code(detail);
        match reason {
            OTHER_KEM => Self::KemMismatch { ours: ours.kem, theirs },
            OTHER_LONG_TERM_KEM => Self::LongTermKemMismatch { ours: ours.long_term_kem, theirs },
            OTHER_AUTH => Self::AuthMismatch { ours: ours.auth, theirs: Auth::from_code(detail) },
            _ => Self::Alert { reason },
        }
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Kem(error)
    }
}

fn explain(reason: u8) -> &'static str {
    match reason {
        MALFORMED => "our message arrived malformed",
        BAD_KEY => "our ephemeral key arrived invalid",
        UNCONFIRMED => "key confirmation failed (a wrong long-term key, or an altered message)",
        _ => "for a reason that this version does not know",
    }
}

fn mismatch<T: fmt::Display>(
    f: &mut fmt::Formatter<'_>,
    what: &str,
    ours: Option<T>,
    theirs: Option<T>,
) -> fmt::Result {
    match ours {
        Some(ours) => write!(f, "different {what}: this end uses {ours}, the peer ")?,
        None => write!(f, "different {what}: this end uses none, the peer ")?,
    }
    match theirs {
        Some(theirs) => theirs.fmt(f),
        None => f.write_str("one that is unknown here"),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::KeysForMode { auth, needs_own, needs_peer } => {
                let keys = match (needs_own, needs_peer) {
                    (false, false) => "no long-term keys",
                    (true, false) => "its own private key, and no key of the peer",
                    (false, true) => "the peer's public key, and no key of its own",
                    (true, true) => "its own private key and the peer's public key",
                };
                write!(f, "in auth mode {auth}, this end takes {keys}")
            }
            Self::MixedLongTermKeys { own, peer } => write!(
                f,
                "both long-term keys must be of one KEM, but ours is {own} and the peer's is {peer}"
            ),
            Self::NoKem => f.write_str("the server accepts no KEM"),
            Self::Foreign { looks_like: Some(protocol) } => {
                write!(f, "the peer speaks {protocol}, not kemkit's key exchange")
            }
            Self::Foreign { looks_like: None } => f.write_str(
                "the peer sent something that is not a message of kemkit's key exchange",
            ),
            Self::Version { theirs } => {
                mismatch(f, "protocol versions", Some(VERSION), Some(theirs))
            }
            Self::KemMismatch { ours, theirs } => mismatch(f, "KEMs", Some(ours), theirs),
            Self::LongTermKemMismatch { ours, theirs } => {
                mismatch(f, "long-term KEMs", ours, theirs)
            }
            Self::AuthMismatch { ours, theirs } => mismatch(f, "auth modes", Some(ours), theirs),
            Self::UnexpectedMessage { expected, actual } => {
                write!(f, "unexpected message: expected type {expected}, got type {actual}")
            }
            Self::MessageLength { expected, actual } => {
                write!(f, "wrong message size: expected {expected} bytes, got {actual}")
            }
            Self::Confirmation => f.write_str(
                "key confirmation failed: a long-term key is wrong, or a message was altered",
            ),
            Self::Alert { reason } => write!(f, "the peer gave up: {}", explain(reason)),
            Self::Kem(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
