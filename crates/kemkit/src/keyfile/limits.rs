//! The most that a key file may demand of its reader.

/// The largest file that [`read`](super::read()) takes, in bytes.
pub const MAX_LEN: usize = 16 << 20;

/// A JWK takes under 3 kB, but may carry a chain of certificates.
pub(super) const MAX_JWK_LEN: usize = 256 << 10;

// These allow a password's key derivation a few seconds of work, and 1 GiB of memory.
pub(super) const MAX_ITERATIONS: u32 = 10_000_000;
pub(super) const MAX_SCRYPT_WORK: u64 = 1 << 23;

/// How much stack reading or writing a file uses, apart from the KEM's own calls. That much is wiped.
pub(super) const STACK_LEN: usize = 16 << 10;
