//! A buffered reader for input that holds secrets. The standard library's is never wiped.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use zeroize::Zeroizing;

const CAPACITY: usize = 8 << 10;

pub(super) struct WipedReader<R> {
    source: R,
    buffer: Zeroizing<Vec<u8>>,
    unread: Range<usize>,
}

impl<R> WipedReader<R> {
    pub fn new(source: R) -> Self {
        Self { source, buffer: Zeroizing::new(vec![0; CAPACITY]), unread: 0..0 }
    }
}

impl<R: Read> Read for WipedReader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(out)?;
        self.consume(len);
        Ok(len)
    }
}

impl<R: Read> BufRead for WipedReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.is_empty() {
            self.unread = 0..self.source.read(&mut self.buffer)?;
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    fn consume(&mut self, len: usize) {
        self.unread.start += len;
    }
}
