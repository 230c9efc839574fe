//! Group keys: m-ary TreeKEM over a multi-recipient KEM, without I/O. **Research.**
//!
//! It borrows from MLS (RFC 9420), but is not MLS on the wire, and has had no outside audit.
//! `docs/group.md` says what it promises and what the delivery service must do.
//!
//! ```
//! use kemkit_group::{Candidate, Package};
//!
//! let algorithm = "mKEM-768-X25519".parse()?;
//! let mut alice = Candidate::generate(algorithm, "alice")?.create(None)?;
//! let bob = Candidate::generate(algorithm, "bob")?;
//!
//! let package = Package::from_bytes(&bob.package().to_bytes())?;
//! let addition = alice.add([&package])?;
//! alice.apply(&addition.commit)?;
//! let mut bob = bob.join(&addition.welcome)?;
//!
//! let commit = bob.update()?;
//! bob.apply(&commit)?;
//! alice.apply(&commit)?;
//!
//! let (mut hers, mut his) = ([0; 32], [0; 32]);
//! alice.export(b"chat", b"", &mut hers)?;
//! bob.export(b"chat", b"", &mut his)?;
//! assert_eq!(hers, his);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | The paper's | Is |
//! |---|---|
//! | Init | [`Candidate::generate`] |
//! | Create | [`Candidate::create`] |
//! | Add, Remove, Update | [`Group::add`], [`Group::remove`], [`Group::update`] |
//! | Process | [`Group::apply`], and for a new member [`Candidate::join`] |

#![forbid(unsafe_code)]

mod candidate;
mod commit;
mod error;
mod format;
mod group;
#[cfg(any(test, feature = "hazmat"))]
#[doc(hidden)]
pub mod hazmat;
mod leaf;
mod package;
mod parameters;
mod path;
mod process;
mod schedule;
mod secret;
mod signature;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod welcome;

pub use candidate::{Candidate, CandidateError};
pub use error::Error;
pub use format::Kind;
pub use group::{Addition, Group};
pub use leaf::Identity;
pub use package::Package;
pub use process::CheckedCommit;

/// The most members in a group, and so the greatest arity too.
pub const MAX_MEMBERS: usize = 1 << 16;

/// The most bytes in a member's name.
pub const MAX_NAME_LEN: usize = 255;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/group.md")]
struct ManualExamples;
