//! The buffer in which a chunk is read, sealed or opened, and written.

use zeroize::Zeroizing;

/// The plaintext of each chunk but the last has this size.
pub const CHUNK_LEN: usize = 64 << 10;
pub(super) const TAG_LEN: usize = 16;

/// The size of all the chunks for `len` bytes of plaintext.
pub(crate) fn sealed_len(len: u64) -> u64 {
    len + len.div_ceil(CHUNK_LEN as u64).max(1) * TAG_LEN as u64
}

pub(super) struct Chunk {
    /// It has room for a full chunk and its tag, and never grows.
    pub buffer: Zeroizing<Vec<u8>>,
    /// How much of the buffer is in use.
    pub len: usize,
    /// The chunk's place in the payload, from zero.
    pub index: u64,
    pub is_last: bool,
}

impl Chunk {
    /// An empty chunk, in the buffer of a `used` one if there is any.
    pub fn new(index: u64, used: Option<Self>) -> Self {
        let buffer = used.map_or_else(|| vec![0; CHUNK_LEN + TAG_LEN].into(), |used| used.buffer);
        Self { buffer, len: 0, index, is_last: false }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }
}
