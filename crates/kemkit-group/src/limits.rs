//! The limits on a group and on a member's state.

/// The most members in a group, and so the greatest arity too.
pub const MAX_MEMBERS: usize = 1 << 16;

/// The most bytes in a member's name.
pub const MAX_NAME_LEN: usize = 255;

/// The most bytes in an export, and in its context.
pub const MAX_EXPORT_LEN: usize = 1 << 20;

/// The most commits of its own that a member holds as pending.
pub const MAX_PENDING: usize = 64;

/// The most removed fingerprints that a member remembers. Those of any one commit fit.
pub const MAX_REMEMBERED: usize = MAX_MEMBERS;
