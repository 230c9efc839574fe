//! The caller's reader and writer, as the `age` crate needs them.

use std::io::{self, BufWriter, ErrorKind, Read, Write};

use crate::Error;

/// Marks the caller's own errors, so that they are not taken for damage to the file.
pub(crate) struct Source<R>(pub R);

impl<R: Read> Read for Source<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(out) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result.map_err(|error| Error::Read(error).into_io()),
            }
        }
    }
}

/// Writes each piece in full, and keeps the caller's error. In a header, the `age` crate takes a
/// short write for a failure, and keeps only the text of an error.
pub(crate) struct Sink<W: Write> {
    /// It is buffered, because a header is written in many small pieces.
    output: BufWriter<W>,
    pub failure: Option<io::Error>,
}

impl<W: Write> Sink<W> {
    pub fn new(output: W) -> Self {
        Self { output: BufWriter::new(output), failure: None }
    }
}

impl<W: Write> Write for Sink<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.output.write_all(bytes) {
            Ok(()) => Ok(bytes.len()),
            Err(error) => Err(self.failure.insert(error).kind().into()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
