//! Writing an armored file.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::layout::{BEGIN, END, SharedLayout};
use crate::format::{BYTES_PER_LINE, COLUMNS};

/// One write takes no more than this, so that a long header is not copied whole.
const MAX_WRITE: usize = 128 << 10;

/// Armors the binary file that is written to it. The file is whole only after [`Self::finish`].
pub struct ArmorWriter<W> {
    output: W,
    layout: SharedLayout,
    /// Between writes, this is less than a line.
    pending: Vec<u8>,
}

impl<W: Write> ArmorWriter<W> {
    /// Begins a block with nothing around it.
    pub fn bare(output: W) -> io::Result<Self> {
        Self::new(output, SharedLayout::default())
    }

    pub(crate) fn new(mut output: W, layout: SharedLayout) -> io::Result<Self> {
        output.write_all(&[layout.before(), BEGIN].concat())?;
        Ok(Self { output, layout, pending: Vec::new() })
    }

    /// Writes the first `len` pending bytes, each line after its break.
    fn write_lines(&mut self, len: usize) -> io::Result<()> {
        let (line_break, mut text) = (self.layout.line_break(), Vec::new());
        for line in BASE64_STANDARD.encode(&self.pending[..len]).as_bytes().chunks(COLUMNS) {
            text.extend_from_slice(line_break);
            text.extend_from_slice(line);
        }
        self.pending.drain(..len);
        self.output.write_all(&text)
    }

    pub(crate) fn output(&mut self) -> &mut W {
        &mut self.output
    }

    /// Ends the block, and returns the output.
    pub fn finish(mut self) -> io::Result<W> {
        self.write_lines(self.pending.len())?;
        self.output.write_all(&[self.layout.line_break(), END, self.layout.after()].concat())?;
        self.output.flush().map(|()| self.output)
    }
}

impl<W: Write> Write for ArmorWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(MAX_WRITE);
        self.pending.extend_from_slice(&bytes[..len]);
        self.write_lines(self.pending.len() - self.pending.len() % BYTES_PER_LINE).map(|()| len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
