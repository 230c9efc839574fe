//! The caller's reader, behind the decoders that read from it.

use std::io::{self, ErrorKind, Read};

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
