//! Reading a header within limits. The `age` crate has none.

use std::io::{self, BufRead, Read};

use crate::Error;

pub(crate) const MAGIC: &[u8] = b"age-encryption.org/";
const VERSION_LINE: &[u8] = b"age-encryption.org/v1\n";

/// Room for 196,000 mKEM-768 recipients, or 21,000 native ones.
pub(crate) const MAX_LEN: usize = 32 << 20;
/// Each tag or argument takes far more memory than its bytes do.
pub(crate) const MAX_FIELDS: usize = 1 << 17;

/// A line of a stanza's body that is not its last.
const FULL_LINE_LEN: usize = 64 + 1;

/// The lines of stanzas, within a total of bytes and of fields.
pub(crate) struct Lines<R> {
    pub source: R,
    pub bytes_left: usize,
    pub fields_left: usize,
}

impl<R: BufRead> Lines<R> {
    /// Appends a line to `text`, and returns it.
    pub fn next<'a>(&mut self, text: &'a mut Vec<u8>) -> Result<&'a [u8], Error> {
        let (start, mut bounded) = (text.len(), (&mut self.source).take(self.bytes_left as u64));
        self.bytes_left -= bounded.read_until(b'\n', text).map_err(Error::from_io)?;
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
        let bytes_left = MAX_LEN - header.len();
        let mut lines = Lines { source: file, bytes_left, fields_left: MAX_FIELDS };
        loop {
            match lines.next(&mut header)? {
                [b'-', b'>', ..] => lines.body(&mut header)?,
                // Unless this line is the MAC, the `age` crate refuses the header.
                _ => return Ok(Self(io::Cursor::new(header).chain(lines.source))),
            }
        }
    }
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

    /// Hands over the whole header at once, and then refuses. The `age` crate parses all that it has
    /// after each call, which line by line would take quadratic time.
    fn read_until(&mut self, _: u8, out: &mut Vec<u8>) -> io::Result<usize> {
        match self.0.get_mut().0.read_to_end(out)? {
            0 => Err(Error::DamagedHeader.into_io()),
            len => Ok(len),
        }
    }
}
