//! The public tree.
//!
//! Each node records the epoch `since` which it has had its key. A leaf that is newer than a parent
//! above it came later, and does not know that parent's key: it is what MLS calls unmerged. Every
//! commit replaces or blanks all the parents of its author and of those it removes.

mod draft;
mod encoding;
mod node;
mod parent_hash;
mod route;
mod store;

pub use draft::Draft;
pub use route::Step;
pub use store::{Changes, Tree};
