//! Group keys and messages: m-ary TreeKEM over a multi-recipient KEM, without I/O. **Research.**
//!
//! It borrows from MLS (RFC 9420), but is not MLS on the wire, and has had no outside audit.
//! `docs/group.md` says what it promises and what the delivery service must do.
//!
//! ```
//! use kemkit_group::{Candidate, Package, Welcome};
//!
//! let algorithm = "mKEM-768-X25519".parse()?;
//! let mut alice = Candidate::generate(algorithm, "alice")?.create(None)?;
//! let bob = Candidate::generate(algorithm, "bob")?;
//!
//! let package = Package::from_bytes(&bob.package().to_bytes())?;
//! let addition = alice.add([&package])?;
//! assert!(alice.apply(&addition.commit)?.readmitted.is_empty());
//! // Bob has Alice's fingerprint from a source that he trusts.
//! let inviter = alice.identity().fingerprint();
//! let mut bob = bob.join(&Welcome::from_bytes(&addition.welcome)?, inviter)?;
//!
//! let commit = bob.update()?;
//! assert!(bob.apply(&commit)?.readmitted.is_empty());
//! assert!(alice.apply(&commit)?.readmitted.is_empty());
//!
//! let received = bob.open(&alice.seal(b"room 1", b"hello")?)?;
//! assert_eq!((received.sender.name(), &received.text[..]), ("alice", &b"hello"[..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The protocol is from section 7 of Katsumata, Kwiatkowski, Pintore and Prest, *Scalable Ciphertext
//! Compression Techniques for Post-Quantum KEMs and their Applications*.
//!
//! | Operation in the paper | Call |
//! |---|---|
//! | Init | [`Candidate::generate`] |
//! | Create | [`Candidate::create`] |
//! | Add, Remove, Update | [`Group::add`], [`Group::remove`], [`Group::update`] |
//! | Process | [`Group::apply`], and for a new member [`Candidate::join`] |
//! | Ext, by the server | [`Commit::cut`], [`DeliveryService::part`] |

#![forbid(unsafe_code)]

mod applied;
mod author;
mod candidate;
mod clock;
mod commit;
mod error;
mod format;
mod group;
#[cfg(any(test, feature = "hazmat"))]
#[doc(hidden)]
pub mod hazmat;
mod kind;
mod leaf;
mod leave;
mod limits;
mod make;
mod message;
mod messaging;
mod package;
mod parameters;
mod path;
mod process;
mod removals;
mod schedule;
mod secret;
mod service;
mod shape;
mod signature;
mod state;
#[cfg(test)]
mod tests;
mod transition;
mod tree;
mod welcome;

pub use applied::{Applied, CheckedCommit, ReplacedKey};
pub use author::Addition;
pub use candidate::{Candidate, CandidateError};
pub use commit::Commit;
pub use error::Error;
pub use group::Group;
pub use kind::Kind;
pub use leaf::Identity;
pub use limits::{
    DEFAULT_LATE_EPOCHS, MAX_ASSOCIATED_DATA_LEN, MAX_EXPORT_LEN, MAX_LATE_EPOCHS, MAX_MEMBERS,
    MAX_MESSAGE_LEN, MAX_NAME_LEN, MAX_PENDING_COMMITS,
};
pub use message::Message;
pub use messaging::Received;
pub use package::Package;
pub use service::DeliveryService;
pub use state::StateKey;
pub use welcome::Welcome;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/group.md")]
struct ManualExamples;
