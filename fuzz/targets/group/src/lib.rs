//! kemkit-group's own source, so that [`insider`] can sign with its private parts.

pub mod insider;
#[path = "../../../../crates/kemkit-group/src/tests/invariants.rs"]
mod invariants;

include!(concat!(env!("OUT_DIR"), "/source.rs"));
pub use source::*;
