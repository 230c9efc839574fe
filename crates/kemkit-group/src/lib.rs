//! Group keys: m-ary TreeKEM over a multi-recipient KEM, without I/O. **Research.**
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
//! let (mut hers, mut his) = ([0; 32], [0; 32]);
//! alice.export(b"chat", b"", &mut hers)?;
//! bob.export(b"chat", b"", &mut his)?;
//! assert_eq!(hers, his);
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

#![forbid(unsafe_code)]

mod author;
mod candidate;
mod commit;
mod error;
mod format;
mod group;
#[cfg(any(test, feature = "hazmat"))]
#[doc(hidden)]
pub mod hazmat;
mod kind;
mod leaf;
mod limits;
mod package;
mod parameters;
mod path;
mod process;
mod removals;
mod schedule;
mod secret;
mod shape;
mod signature;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod welcome;

pub use author::Addition;
pub use candidate::{Candidate, CandidateError};
pub use error::Error;
pub use group::Group;
pub use kind::Kind;
pub use leaf::Identity;
pub use limits::{MAX_MEMBERS, MAX_NAME_LEN};
pub use package::Package;
pub use process::{Applied, CheckedCommit};
pub use welcome::Welcome;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/group.md")]
struct ManualExamples;
