//! The caller's reader, as the `age` crate needs it.

use std::io::{self, BufRead, ErrorKind, Read};

use crate::Error;
use crate::payload::NONCE_LEN;

/// Marks the caller's own errors, so that they are not taken for damage to the file.
pub(crate) struct Source<R>(pub R);

impl<R: Read> Read for Source<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(out) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result.map_err(|error| Error::Read(error).into_io()),
            }
        }
    }
}

/// Keeps the last bytes that were read. The `age` crate does not tell the payload's nonce,
/// but it is the last thing that the crate reads before the payload.
pub(crate) struct NonceTap<T> {
    stream: T,
    pub nonce: [u8; NONCE_LEN],
}

impl<T> NonceTap<T> {
    pub fn new(stream: T) -> Self {
        Self { stream, nonce: [0; NONCE_LEN] }
    }

    fn keep(&mut self, bytes: &[u8]) {
        let len = bytes.len().min(NONCE_LEN);
        self.nonce.rotate_left(len);
        self.nonce[NONCE_LEN - len..].copy_from_slice(&bytes[bytes.len() - len..]);
    }
}

impl<R: Read> Read for NonceTap<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.stream.read(out).inspect(|&len| self.keep(&out[..len]))
    }
}

/// The `age` crate reads only the header's lines in this way, so nothing is kept.
impl<R: BufRead> BufRead for NonceTap<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.stream.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.stream.consume(len);
    }

    fn read_until(&mut self, end: u8, out: &mut Vec<u8>) -> io::Result<usize> {
        self.stream.read_until(end, out)
    }
}
