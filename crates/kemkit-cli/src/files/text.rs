//! Decoding a text file, and reading it a line at a time.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use zeroize::Zeroizing;

/// It removes a byte order mark, and turns UTF-16 that has one into UTF-8. All other bytes pass
/// unchanged, which binary files and passwords need.
fn decoder() -> DecodeReaderBytesBuilder {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true);
    decoder
}

/// Decodes a stream.
fn text(source: impl Read) -> impl BufRead {
    BufReader::new(decoder().build(source))
}

/// Decodes a file that may hold a secret, in buffers that are wiped and never grow.
pub fn decode(bytes: &[u8]) -> io::Result<Zeroizing<Vec<u8>>> {
    let (mut scratch, mut text) = (Zeroizing::new([0; 1024]), Zeroizing::new(Vec::new()));
    // Two bytes of UTF-16 become at most three of UTF-8.
    text.try_reserve_exact(bytes.len() + bytes.len() / 2 + 64)?;
    decoder().build_with_buffer(bytes, &mut scratch[..])?.read_to_end(&mut text)?;
    Ok(text)
}

/// Trims white space, and the byte order marks that are left inside a file joined from several.
pub fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

pub enum Line<'a> {
    /// A line, without its line ending.
    Whole(&'a [u8]),
    /// A line over the limit, the rest of which has not been read.
    TooLong,
    End,
}

/// Lines of a bounded length, which end in LF, CRLF or CR.
pub struct Lines<'a> {
    text: BufReader<LineFeeds<Box<dyn Read + 'a>>>,
    line: Vec<u8>,
    max_len: usize,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a, max_len: usize) -> Self {
        let text = LineFeeds { source: Box::new(text(source)) as _, follows_cr: false };
        Self { text: BufReader::new(text), line: Vec::new(), max_len }
    }

    pub fn next(&mut self) -> io::Result<Line<'_>> {
        self.line.clear();
        (&mut self.text).take(self.max_len as u64 + 1).read_until(b'\n', &mut self.line)?;
        Ok(match &self.line[..] {
            [] => Line::End,
            [line @ .., b'\n'] => Line::Whole(line),
            line if line.len() > self.max_len => Line::TooLong,
            line => Line::Whole(line),
        })
    }
}

/// Turns CR and CRLF into LF.
struct LineFeeds<R> {
    source: R,
    follows_cr: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(out)?;
        if !self.follows_cr && !out[..len].contains(&b'\r') {
            return Ok(len);
        }
        let mut kept = 0;
        for index in 0..len {
            let byte = out[index];
            if byte != b'\n' || !self.follows_cr {
                out[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
            self.follows_cr = byte == b'\r';
        }
        // Returning zero would mean the end of the file, so the caller is told to read again.
        if kept == 0 && len > 0 { Err(ErrorKind::Interrupted.into()) } else { Ok(kept) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once_wherever_the_reads_are_cut() {
        let text = b"one\r\ntwo\r\rfour\n\n\r\nsix";
        for cut in 0..text.len() - 1 {
            let source = text[..cut].chain(&text[cut..=cut]).chain(&text[cut + 1..]);
            let (mut lines, mut all) = (Lines::new(source, 4), Vec::new());
            while let Line::Whole(line) = lines.next().unwrap() {
                all.push(line.to_vec());
            }
            assert_eq!(all.join(&b'|'), b"one|two||four|||six");
        }
    }
}
