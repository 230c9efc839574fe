//! Finding an armored file in a mail or a note. The `age` crate takes only the bare block.

use std::io::{self, BufRead, BufReader, Read};

use age::armor::ArmoredReader;
use kemkit_wire::pem::{self, Boundary};

use crate::Error;
use crate::limits::MAX_TEXT;

const LABEL: &str = "AGE ENCRYPTED FILE";

/// The first BEGIN line of an armored file in `line`, or the first END line if `begins` is false.
fn find_boundary(line: &[u8], begins: bool) -> Option<Boundary<'_>> {
    pem::boundaries(line).find(|boundary| boundary.begins == begins && boundary.label == LABEL)
}

/// Whether `line` is such a line and nothing else.
fn is_boundary(line: &[u8], begins: bool) -> bool {
    find_boundary(line, begins).is_some_and(|boundary| boundary.span.len() == line.len())
}

/// Appends to `line` up to the next LF or CR, and returns its length. CRLF gives an extra blank
/// line, which the caller skips like any other.
fn read_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    loop {
        let buffered = text.fill_buf()?;
        let end = buffered.iter().position(|&byte| matches!(byte, b'\n' | b'\r'));
        let len = end.map_or(buffered.len(), |end| end + 1);
        line.extend_from_slice(&buffered[..len]);
        text.consume(len);
        if end.is_some() || len == 0 {
            return Ok(line.len());
        }
    }
}

/// Returns a reader of the binary file that is armored in `text`.
pub(crate) fn decode(text: impl Read) -> Result<impl BufRead, Error> {
    let mut block = Block { text: BufReader::new(text), line: Vec::new(), sent: 0, ended: false };
    match block.find(|line| is_boundary(line, true)) {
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
    /// Skips to the next line that is `wanted`. It returns false if the text ends first.
    fn find(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Result<bool, Error> {
        let mut text = (&mut self.text).take(MAX_TEXT as u64 + 1);
        loop {
            self.line.clear();
            self.sent = 0;
            if read_line(&mut text, &mut self.line).map_err(Error::from_io)? == 0 {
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
        if is_boundary(self.line.trim_ascii(), false) {
            self.ended = true;
            // A second armored file must not be ignored silently.
            return match self.find(|line| find_boundary(line, true).is_some())? {
                true => Err(Error::SeveralFiles),
                false => Ok(()),
            };
        }
        let was_padded = self.line.ends_with(b"=\n");
        if !self.find(|line| !line.is_empty())? {
            return Err(Error::Truncated);
        }
        // The `age` crate accepts padding at the end of any full line, which the format forbids.
        let is_last = is_boundary(self.line.trim_ascii(), false);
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
