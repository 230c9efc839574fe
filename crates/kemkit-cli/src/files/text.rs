//! Text as people save it, a line at a time.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Text as UTF-8 without a byte order mark, whether it was saved so or as UTF-16. Without such a
/// mark, any bytes pass as they are.
pub fn text(source: impl Read) -> impl BufRead {
    BufReader::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source),
    )
}

/// Joined files may each begin with a byte order mark.
pub fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

pub enum Line<'a> {
    /// Without its end.
    Whole(&'a [u8]),
    /// The rest of it has not been read.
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
        // Zero would mean the end.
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
