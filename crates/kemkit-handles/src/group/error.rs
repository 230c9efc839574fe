//! The groups' errors, sorted by what the caller should do about them.

use kemkit_group::Error as Cause;

/// Each of these is a type of exception in a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The input or the request is wrong, and trying again will not help.
    Refused,
    /// Keep the commit or the message, and try again after the earlier ones.
    TooEarly,
    /// Drop the commit or the message.
    TooLate,
    /// Complete the removal, or withdraw it.
    RemovalPending,
    /// The commit removes this member.
    Removed,
    /// The sender has another history than this state.
    Diverged,
    /// A state's password is missing or wrong.
    Password,
    /// The candidate is in a group already.
    UsedUp,
    /// The state has been wiped.
    Closed,
    /// There is not enough memory.
    Memory,
    /// The source of randomness failed.
    Randomness,
}

/// Why a call failed. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What to do about it.
    pub class: Class,
    /// A stable name, such as `past_epoch`.
    pub code: &'static str,
    /// The cause, for a person.
    pub message: String,
}

impl Error {
    pub(super) fn new(class: Class, code: &'static str, message: impl Into<String>) -> Self {
        Self { class, code, message: message.into() }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        let class = match cause {
            Cause::FutureEpoch { .. } | Cause::FutureMessage { .. } | Cause::TooFarAhead => {
                Class::TooEarly
            }
            // A delivery service was asked for a commit that it has yet to accept.
            Cause::EpochNotKept { epoch, current } if epoch > current => Class::TooEarly,
            Cause::PastEpoch { .. }
            | Cause::EpochNotKept { .. }
            | Cause::Replayed
            | Cause::KeyErased
            | Cause::OwnMessage
            | Cause::SenderRemoved => Class::TooLate,
            Cause::RemovalPending { .. } => Class::RemovalPending,
            Cause::Removed { .. } => Class::Removed,
            Cause::Forked | Cause::NotPending => Class::Diverged,
            Cause::PasswordRequired | Cause::WrongPassword | Cause::EmptyPassword => {
                Class::Password
            }
            Cause::OutOfMemory | Cause::Kem(kemkit::Error::OutOfMemory) => Class::Memory,
            Cause::Kem(kemkit::Error::Randomness) => Class::Randomness,
            _ => Class::Refused,
        };
        Self::new(class, cause.name(), cause.to_string())
    }
}
