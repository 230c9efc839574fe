//! The content types and the sizes of records.

pub const ALERT: u8 = 21;
pub const HANDSHAKE: u8 = 22;
pub const APPLICATION_DATA: u8 = 23;

pub const MAX_CONTENT_LEN: usize = 1 << 14;
pub const HEADER_LEN: usize = 5;
