//! kemkit-group's own source, so that [`insider`] can sign with its private parts.

pub mod insider;

#[path = "../../../../crates/kemkit-group/src/author.rs"]
mod author;
#[path = "../../../../crates/kemkit-group/src/candidate.rs"]
mod candidate;
#[path = "../../../../crates/kemkit-group/src/commit.rs"]
mod commit;
#[path = "../../../../crates/kemkit-group/src/error.rs"]
mod error;
#[path = "../../../../crates/kemkit-group/src/format.rs"]
mod format;
#[path = "../../../../crates/kemkit-group/src/group.rs"]
mod group;
#[path = "../../../../crates/kemkit-group/src/tests/invariants.rs"]
mod invariants;
#[path = "../../../../crates/kemkit-group/src/kind.rs"]
mod kind;
#[path = "../../../../crates/kemkit-group/src/leaf.rs"]
mod leaf;
#[path = "../../../../crates/kemkit-group/src/limits.rs"]
mod limits;
#[path = "../../../../crates/kemkit-group/src/package.rs"]
mod package;
#[path = "../../../../crates/kemkit-group/src/parameters.rs"]
mod parameters;
#[path = "../../../../crates/kemkit-group/src/path.rs"]
mod path;
#[path = "../../../../crates/kemkit-group/src/process.rs"]
mod process;
#[path = "../../../../crates/kemkit-group/src/removals.rs"]
mod removals;
#[path = "../../../../crates/kemkit-group/src/schedule.rs"]
mod schedule;
#[path = "../../../../crates/kemkit-group/src/secret.rs"]
mod secret;
#[path = "../../../../crates/kemkit-group/src/shape.rs"]
mod shape;
#[path = "../../../../crates/kemkit-group/src/signature.rs"]
mod signature;
#[path = "../../../../crates/kemkit-group/src/state/mod.rs"]
mod state;
#[path = "../../../../crates/kemkit-group/src/tree/mod.rs"]
mod tree;
#[path = "../../../../crates/kemkit-group/src/welcome.rs"]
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
