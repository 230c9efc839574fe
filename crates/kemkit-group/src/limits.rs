//! The limits on a group and on a member's state.

/// The most members in a group, and so the greatest arity too.
pub const MAX_MEMBERS: usize = 1 << 16;

/// The most bytes in a member's name.
pub const MAX_NAME_LEN: usize = 255;

/// The most bytes in an export, and in its context.
pub const MAX_EXPORT_LEN: usize = 1 << 20;

/// The most commits of its own that a member holds as pending.
pub const MAX_PENDING_COMMITS: usize = 64;

/// The most removed fingerprints that a member remembers. Those of any one commit fit.
pub const MAX_REMEMBERED: usize = MAX_MEMBERS;

/// The most bytes in the text of a message.
pub const MAX_MESSAGE_LEN: usize = 64 << 20;

/// The most bytes of associated data in a message.
pub const MAX_ASSOCIATED_DATA_LEN: usize = u16::MAX as usize;

/// The most positions that a message may skip in its sender's chain. It is also the most keys of
/// skipped messages that are kept for one sender in one epoch.
pub const MAX_SKIPPED: usize = 1024;

/// For how many epochs after its own a message opens, unless a member has set another number.
pub const DEFAULT_LATE_EPOCHS: usize = 2;

/// The most earlier epochs whose messages a member can be set to open.
pub const MAX_LATE_EPOCHS: usize = 16;
