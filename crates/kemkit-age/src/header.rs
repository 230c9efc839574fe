//! Reading a header within limits. The `age` crate has none.

use std::io::{self, BufRead, Read};

use crate::Error;

pub(crate) const MAGIC: &[u8] = b"age-encryption.org/";
const VERSION_LINE: &[u8] = b"age-encryption.org/v1\n";

/// Room for 196,000 mKEM-768 recipients, or 21,000 native ones.
pub(crate) const MAX_LEN: usize = 32 << 20;
/// Each tag or argument takes far more memory than its bytes do.
pub(crate) const MAX_FIELDS: usize = 1 << 17;

/// A file whose header has been read ahead.
pub(crate) struct ReadAhead<R>(io::Chain<io::Cursor<Vec<u8>>, R>);

impl<R: BufRead> ReadAhead<R> {
    pub fn new(mut file: R) -> Result<Self, Error> {
        let (mut header, mut fields) = (Vec::new(), 0);
        loop {
            let start = header.len();
            let room = if start == 0 { VERSION_LINE.len() } else { MAX_LEN + 1 - start };
            (&mut file).take(room as u64).read_until(b'\n', &mut header).map_err(Error::unwrap)?;
            let line = &header[start..];
            fields += line.iter().filter(|&&byte| byte == b' ').count();
            if start == 0 && !VERSION_LINE.starts_with(line) {
                return Err(match line.strip_prefix(MAGIC) {
                    Some(b"v1\r") => Error::DamagedHeader,
                    Some(_) => Error::UnknownVersion,
                    None => Error::NotAge,
                });
            } else if header.len() > MAX_LEN || fields > MAX_FIELDS {
                return Err(Error::HeaderTooLarge);
            } else if !line.ends_with(b"\n") {
                return Err(Error::Truncated);
            } else if line.starts_with(b"---") {
                return Ok(Self(io::Cursor::new(header).chain(file)));
            } else if !line.is_ascii() {
                // The last line is damaged, and this is the payload.
                return Err(Error::DamagedHeader);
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
            0 => Err(Error::DamagedHeader.wrap()),
            len => Ok(len),
        }
    }
}
