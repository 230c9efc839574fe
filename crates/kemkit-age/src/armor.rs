//! Finding an armored file in text as people save it. The `age` crate takes only the bare block.

use std::io::{self, BufRead, BufReader, Read};

use age::armor::ArmoredReader;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

const BEGIN: &[u8] = b"-----BEGIN AGE ENCRYPTED FILE-----";
const END: &[u8] = b"-----END AGE ENCRYPTED FILE-----";
/// The most text before the block, after it, or in one line.
const MAX_TEXT: usize = 64 << 10;

/// The binary file in `text`.
pub(crate) fn decode(text: impl Read) -> Result<impl BufRead, Error> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text);
    let mut block = Block { text: BufReader::new(text), line: Vec::new(), sent: 0, ended: false };
    if !block.find_begin().map_err(Error::unwrap)? {
        return Err(Error::NotAge);
    }
    Ok(BufReader::new(ArmoredReader::new(block)))
}

/// The lines from BEGIN to END, trimmed.
struct Block<R> {
    text: R,
    line: Vec<u8>,
    /// How much of `line` has been read.
    sent: usize,
    ended: bool,
}

impl<R: BufRead> Block<R> {
    /// Returns the bytes that it took from the text.
    fn next_line(&mut self) -> io::Result<usize> {
        self.line.clear();
        let len = (&mut self.text).take(MAX_TEXT as u64).read_until(b'\n', &mut self.line)?;
        self.line.truncate(self.line.trim_ascii_end().len());
        self.sent = self.line.len() - self.line.trim_ascii_start().len();
        self.line.push(b'\n');
        Ok(len)
    }

    fn line_is(&self, marker: &[u8]) -> bool {
        self.line.trim_ascii() == marker
    }

    fn find_begin(&mut self) -> io::Result<bool> {
        let mut passed = 0;
        while passed < MAX_TEXT {
            match self.next_line()? {
                0 => break,
                _ if self.line_is(BEGIN) => return Ok(true),
                len => passed += len,
            }
        }
        Ok(false)
    }
}

impl<R: BufRead> Read for Block<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.sent == self.line.len() && !self.ended {
            if self.line_is(END) {
                // A second file would be lost without a word.
                if self.find_begin()? {
                    return Err(Error::SeveralFiles.wrap());
                }
                (self.sent, self.ended) = (self.line.len(), true);
            } else if self.next_line()? == 0 {
                return Err(Error::Truncated.wrap());
            } else if self.line_is(b"") {
                self.sent = self.line.len();
            }
        }
        let len = (&self.line[self.sent..]).read(out)?;
        self.sent += len;
        Ok(len)
    }
}
