//! Finding an armored file in a mail or a note. The `age` crate takes only the bare block.

use std::io::{self, BufRead, BufReader, Read};

use age::armor::ArmoredReader;

use crate::Error;

const BEGIN: &[u8] = b"-----BEGIN AGE ENCRYPTED FILE-----";
const END: &[u8] = b"-----END AGE ENCRYPTED FILE-----";
/// The most text before the block, after it, or from one of its lines to the end of the next.
pub(crate) const MAX_TEXT: usize = 64 << 10;

/// The binary file in `text`.
pub(crate) fn decode(text: impl Read) -> Result<impl BufRead, Error> {
    let mut block = Block { text: BufReader::new(text), line: Vec::new(), sent: 0, ended: false };
    match block.find(|line| line == BEGIN) {
        Ok(true) => Ok(BufReader::new(ArmoredReader::new(block))),
        Ok(false) | Err(Error::TooMuchText) => Err(Error::NotAge),
        Err(error) => Err(error),
    }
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
    /// Goes on to the next line that is `wanted`. False if the text ends first.
    fn find(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Result<bool, Error> {
        let mut text = (&mut self.text).take(MAX_TEXT as u64 + 1);
        loop {
            self.line.clear();
            self.sent = 0;
            if text.read_until(b'\n', &mut self.line).map_err(Error::from_io)? == 0 {
                return Ok(false);
            } else if text.limit() == 0 {
                return Err(Error::TooMuchText);
            } else if wanted(self.line.trim_ascii()) {
                self.line.truncate(self.line.trim_ascii_end().len());
                self.sent = self.line.len() - self.line.trim_ascii_start().len();
                self.line.push(b'\n');
                return Ok(true);
            }
        }
    }

    fn advance(&mut self) -> Result<(), Error> {
        if self.line.trim_ascii() == END {
            self.ended = true;
            // A second file would be lost without a word.
            return match self.find(|line| line.ends_with(BEGIN))? {
                true => Err(Error::SeveralFiles),
                false => Ok(()),
            };
        }
        let was_padded = self.line.ends_with(b"=\n");
        if !self.find(|line| !line.is_empty())? {
            return Err(Error::Truncated);
        }
        // The `age` crate takes padding at the end of any full line.
        let is_last = self.line.trim_ascii() == END;
        if was_padded && !is_last { Err(Error::DamagedContents) } else { Ok(()) }
    }
}

impl<R: BufRead> Read for Block<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.sent == self.line.len() && !self.ended {
            self.advance().map_err(Error::into_io)?;
        }
        let len = (&self.line[self.sent..]).read(out)?;
        self.sent += len;
        Ok(len)
    }
}
