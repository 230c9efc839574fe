//! Teams: sets of named keys for which one short recipient stands.
//!
//! Go's age starts a plugin for each recipient, so keys can share a stanza only if one recipient
//! names them all. That recipient holds a hash of the keys, and the plugin looks the keys up.

mod file;
mod members;
mod name;

pub use file::{BadTeam, TEAM_MAGIC, read_team, write_team};
pub use members::{Member, Team};
pub use name::Name;
pub(crate) use name::escape;
