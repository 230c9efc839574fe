//! The most that a file may demand of its reader.

/// A header of this size has room for 196,000 mKEM-768 recipients, or 21,000 X-Wing ones.
pub(crate) const MAX_HEADER_LEN: usize = 32 << 20;
/// Tags and arguments have their own limit, because each takes far more memory than its bytes do.
pub(crate) const MAX_HEADER_FIELDS: usize = 1 << 17;
/// The most text before an armored block, after it, or from one of its lines to the end of the next.
pub(crate) const MAX_TEXT: usize = 64 << 10;
/// The most that a passphrase's scrypt may have as log₂(N), as in Go's age. It takes 4 GiB.
pub(crate) const MAX_WORK_FACTOR: u8 = 22;
