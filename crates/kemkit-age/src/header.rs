//! Reading a header within limits. The `age` crate has none.

use std::io::{self, BufRead, Read};

use crate::limits::{MAX_HEADER_FIELDS, MAX_HEADER_LEN};
use crate::{Error, memory};

pub(crate) const MAGIC: &[u8] = b"age-encryption.org/";
pub(crate) const VERSION_LINE: &[u8] = b"age-encryption.org/v1\n";

/// The length of each line of a stanza's body but the last, with its newline.
const FULL_LINE_LEN: usize = 64 + 1;

/// Reads the lines of stanzas, within limits on their total bytes and fields.
pub(crate) struct Lines<R> {
    pub source: R,
    pub bytes_left: usize,
    pub fields_left: usize,
}

impl<R: BufRead> Lines<R> {
    /// Appends a line to `text`, and returns it.
    pub fn next<'a>(&mut self, text: &'a mut Vec<u8>) -> Result<&'a [u8], Error> {
        let start = text.len();
        // `read_until` aborts if it cannot grow the buffer, so it only ever fills reserved space.
        while !text[start..].ends_with(b"\n") {
            text.try_reserve(1).or(Err(Error::OutOfMemory))?;
            let room = self.bytes_left.min(text.capacity() - text.len());
            let read = (&mut self.source).take(room as u64).read_until(b'\n', text);
            match read.map_err(Error::from_io)? {
                0 => break,
                len => self.bytes_left -= len,
            }
        }
        let line = &text[start..];
        let fields = line.iter().filter(|&&byte| byte == b' ').count();
        self.fields_left = self.fields_left.checked_sub(fields).ok_or(Error::HeaderTooLarge)?;
        match line.ends_with(b"\n") {
            true => Ok(line),
            false if self.bytes_left == 0 => Err(Error::HeaderTooLarge),
            false => Err(Error::Truncated),
        }
    }

    /// Appends a stanza's body to `text`.
    pub fn body(&mut self, text: &mut Vec<u8>) -> Result<(), Error> {
        loop {
            match self.next(text)? {
                // The specification demands a short last line, and the `age` crate does not.
                [b'-', ..] => return Err(Error::DamagedHeader),
                line if line.len() == FULL_LINE_LEN => {}
                _ => return Ok(()),
            }
        }
    }
}

/// A file whose header has been read ahead.
pub(crate) struct ReadAhead<R>(io::Chain<io::Cursor<Vec<u8>>, R>);

impl<R: BufRead> ReadAhead<R> {
    pub fn new(mut file: R) -> Result<Self, Error> {
        let (mut header, mut first) = (Vec::new(), (&mut file).take(VERSION_LINE.len() as u64));
        first.read_to_end(&mut header).map_err(Error::from_io)?;
        if !VERSION_LINE.starts_with(&header) {
            return Err(match header.strip_prefix(MAGIC) {
                Some(b"v1\r") => Error::DamagedHeader,
                Some(_) => Error::UnknownVersion,
                None => Error::NotAge,
            });
        }
        let bytes_left = MAX_HEADER_LEN - header.len();
        let mut lines = Lines { source: file, bytes_left, fields_left: MAX_HEADER_FIELDS };
        // The first line that begins no stanza must be the MAC, which the `age` crate checks.
        while lines.next(&mut header)?.starts_with(b"->") {
            lines.body(&mut header)?;
        }
        header.shrink_to_fit();
        check_memory(header.len(), MAX_HEADER_FIELDS - lines.fields_left)?;
        Ok(Self(io::Cursor::new(header).chain(lines.source)))
    }
}

/// Parsing and opening a header makes several copies of it, in code that aborts the process if it
/// cannot allocate. This tries for their total first, and for the buffers of the contents.
fn check_memory(header_len: usize, fields: usize) -> Result<(), Error> {
    let needed = 4 * header_len + 512 * fields + (1 << 20);
    if memory::is_available(needed) { Ok(()) } else { Err(Error::OutOfMemory) }
}

impl<R: Read> Read for ReadAhead<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out)
    }
}

impl<R: BufRead> BufRead for ReadAhead<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.0.consume(len);
    }

    /// Returns the whole header in the first call, and fails in later ones. The `age` crate parses
    /// all that it has after each call, which would take quadratic time line by line.
    fn read_until(&mut self, _: u8, out: &mut Vec<u8>) -> io::Result<usize> {
        match std::mem::take(self.0.get_mut().0).read_to_end(out)? {
            0 => Err(Error::DamagedHeader.into_io()),
            len => Ok(len),
        }
    }
}
