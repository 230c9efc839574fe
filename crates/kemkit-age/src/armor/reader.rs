//! Finding an armored file in a mail or a note. The `age` crate takes only the bare block.

use std::io::{self, BufRead, BufReader, Read};

use age::armor::ArmoredReader;
use encoding_rs_io::DecodeReaderBytesBuilder;
use kemkit_wire::pem::{self, Boundary};

use super::layout::{ARMOR_LABEL, SharedLayout};
use crate::Error;
use crate::limits::MAX_TEXT;

/// The first BEGIN line of an armored file in `line`, or the first END line if `begins` is false.
fn find_boundary(line: &[u8], begins: bool) -> Option<Boundary<'_>> {
    pem::boundaries(line)
        .find(|boundary| boundary.begins == begins && boundary.label == ARMOR_LABEL)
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

/// Returns a reader of the binary file that is armored in `text`, which may be UTF-16 with a byte
/// order mark. The layout is filled in as the text is read.
pub(crate) fn decode(text: impl Read) -> Result<(impl BufRead, SharedLayout), Error> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text);
    let layout = SharedLayout::default();
    let mut block = Block {
        text: BufReader::new(text),
        line: Vec::new(),
        sent: 0,
        skipped: Vec::new(),
        line_end: Vec::new(),
        layout: layout.clone(),
        ended: false,
    };
    match block.find(|line| is_boundary(line, true)) {
        Ok(true) => layout.borrow_mut().before = std::mem::take(&mut block.skipped),
        Ok(false) | Err(Error::TooMuchText) => return Err(Error::NotAge),
        Err(error) => return Err(error),
    }
    Ok((BufReader::new(ArmoredReader::new(block)), layout))
}

/// The lines from BEGIN to END, trimmed.
struct Block<R> {
    text: R,
    line: Vec<u8>,
    /// How much of `line` has been read.
    sent: usize,
    /// All that came between the last line and this one.
    skipped: Vec<u8>,
    /// What was trimmed from the end of this line.
    line_end: Vec<u8>,
    layout: SharedLayout,
    ended: bool,
}

impl<R: BufRead> Block<R> {
    /// Skips to the next line that is `wanted`. It returns false if the text ends first.
    fn find(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Result<bool, Error> {
        let mut text = (&mut self.text).take(MAX_TEXT as u64 + 1);
        self.skipped.clear();
        self.skipped.append(&mut self.line_end);
        loop {
            self.line.clear();
            self.sent = 0;
            if read_line(&mut text, &mut self.line).map_err(Error::from_io)? == 0 {
                return Ok(false);
            } else if text.limit() == 0 {
                return Err(Error::TooMuchText);
            } else if wanted(self.line.trim_ascii()) {
                self.line_end.extend(self.line.drain(self.line.trim_ascii_end().len()..));
                self.sent = self.line.len() - self.line.trim_ascii_start().len();
                self.skipped.extend(&self.line[..self.sent]);
                self.line.push(b'\n');
                return Ok(true);
            }
            self.skipped.extend(&self.line);
        }
    }

    fn advance(&mut self) -> Result<(), Error> {
        if is_boundary(self.line.trim_ascii(), false) {
            self.ended = true;
            // A second armored file must not be ignored silently.
            if self.find(|line| find_boundary(line, true).is_some())? {
                return Err(Error::SeveralFiles);
            }
            self.layout.borrow_mut().after = std::mem::take(&mut self.skipped);
            return Ok(());
        }
        let was_first = is_boundary(self.line.trim_ascii(), true);
        let was_padded = self.line.ends_with(b"=\n");
        if !self.find(|line| !line.is_empty())? {
            return Err(Error::Truncated);
        }
        if was_first {
            self.layout.borrow_mut().break_lines_as(&self.skipped);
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
