//! Sealing or opening a payload that the caller hands over in pieces, on the caller's thread.

use std::io::{Read, Write};

use zeroize::Zeroizing;

use super::chunk::{CHUNK_LEN, Chunk, TAG_LEN};
use super::key::PayloadKey;
use crate::Error;

const SEALED_LEN: usize = CHUNK_LEN + TAG_LEN;

/// Moves bytes from `input` until `chunk` has `len` of them, and returns whether it has.
fn fill(chunk: &mut Chunk, len: usize, input: &mut &[u8]) -> bool {
    chunk.len += input.read(&mut chunk.buffer[chunk.len..len]).expect("a slice is always read");
    chunk.len == len
}

/// Writes a finished chunk, and makes its buffer the next one's.
fn write(chunk: &mut Chunk, output: &mut dyn Write) -> Result<(), Error> {
    output.write_all(chunk.bytes()).map_err(Error::Write)?;
    (chunk.len, chunk.index) = (0, chunk.index + 1);
    Ok(())
}

pub(crate) struct Sealer {
    key: PayloadKey,
    chunk: Chunk,
}

impl Sealer {
    pub fn new(key: PayloadKey) -> Self {
        Self { key, chunk: Chunk::new(0, None) }
    }

    pub fn update(&mut self, mut input: &[u8], output: &mut dyn Write) -> Result<(), Error> {
        // Only one more byte shows that a full chunk is not the last.
        while fill(&mut self.chunk, CHUNK_LEN, &mut input) && !input.is_empty() {
            self.key.seal(&mut self.chunk);
            write(&mut self.chunk, output)?;
        }
        Ok(())
    }

    pub fn finish(mut self, output: &mut dyn Write) -> Result<(), Error> {
        self.chunk.is_last = true;
        self.key.seal(&mut self.chunk);
        write(&mut self.chunk, output)
    }
}

pub(crate) struct Opener {
    key: PayloadKey,
    /// Its `is_last` is that of the chunk before it, until it is opened.
    chunk: Chunk,
}

impl Opener {
    pub fn new(key: PayloadKey) -> Self {
        Self { key, chunk: Chunk::new(0, None) }
    }

    /// The plaintext of the chunks that `input` completes.
    pub fn update(&mut self, mut input: &[u8], is_last: bool) -> Result<Zeroizing<Vec<u8>>, Error> {
        // There is room for all of it, because growing the buffer would leave a copy behind.
        let len = self.chunk.len + input.len();
        let room = if is_last { len } else { len / SEALED_LEN * CHUNK_LEN };
        let mut plaintext = Zeroizing::new(Vec::with_capacity(room));
        while fill(&mut self.chunk, SEALED_LEN, &mut input) || is_last && self.chunk.len > 0 {
            self.open(&mut *plaintext)?;
        }
        if is_last && !self.chunk.is_last { Err(Error::Truncated) } else { Ok(plaintext) }
    }

    fn open(&mut self, output: &mut dyn Write) -> Result<(), Error> {
        // The sender has the key, and so can put a chunk with a valid tag after the last.
        if self.chunk.is_last {
            return Err(Error::DamagedContents);
        }
        self.key.open(&mut self.chunk)?;
        write(&mut self.chunk, output)
    }
}
