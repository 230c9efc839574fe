//! Group keys: m-ary TreeKEM over a multi-recipient KEM, without I/O. **Research.**
//!
//! It borrows from MLS (RFC 9420), but is not MLS on the wire, and has had no outside audit.
//! `docs/group.md` says what it promises and what the delivery service must do.
//!
//! ```
//! use kemkit_group::{Candidate, Package};
//!
//! let algorithm = "mKEM-768-X25519".parse()?;
//! let mut alice = Candidate::new("alice", algorithm)?.create(None)?;
//! let bob = Candidate::new("bob", algorithm)?;
//!
//! let package = Package::from_bytes(&bob.package().to_bytes())?;
//! let (commit, welcome) = alice.add(&[package])?;
//! alice.apply(&commit)?;
//! let mut bob = bob.join(&welcome)?;
//!
//! let commit = bob.update()?;
//! bob.apply(&commit)?;
//! alice.apply(&commit)?;
//! assert_eq!(alice.export(b"chat", 32), bob.export(b"chat", 32));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | The paper's | Is |
//! |---|---|
//! | Init | [`Candidate::new`] |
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
pub mod hazmat;
mod leaf;
mod package;
mod parameters;
mod path;
mod process;
mod schedule;
mod signature;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod welcome;

pub use candidate::{Candidate, JoinError};
pub use error::Error;
pub use format::Kind;
pub use group::Group;
pub use leaf::Identity;
pub use package::Package;
pub use process::Checked;
pub use schedule::Secret;

/// The most members in a group, and so the greatest arity too.
pub const MAX_MEMBERS: usize = 1 << 16;

/// The most bytes in a member's name.
pub const MAX_NAME_LEN: usize = 255;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/group.md")]
struct ManualExamples;
