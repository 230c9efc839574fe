//! The limits on names and chains.

/// The length of a common name, in characters (RFC 5280, appendix A.1).
pub const MAX_COMMON_NAME_LEN: usize = 64;
pub const MAX_DNS_NAME_LEN: usize = 253;

/// How many certificates a chain may have, with its leaf.
pub const MAX_CHAIN_LEN: usize = 10;
/// How many certificates of a chain may have one subject. Path building tries them in every order
/// before it checks any signature, so the number must be small. A key rollover or a cross-signature
/// needs two or three.
pub const MAX_PER_SUBJECT: usize = 3;
