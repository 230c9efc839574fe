//! Keeping `decrypt FILE | encrypt -o FILE --force` from replacing FILE with a part of itself.
//!
//! A pipe does not tell its reader that the writer failed. But a decryption that fails, in any age
//! program, has written a whole number of chunks, and fewer than the file holds. With a wrong key
//! that number is zero.
//!
//! A long input may have such a length by chance: a tar archive has it one time in 32. So a long one is
//! refused only if `decrypt` was reading FILE when it began. That shows in a lock which `decrypt` holds,
//! and it cannot have ended by then, because the pipe has no room for so much.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, bail};
use kemkit_age::Error;
use kemkit_age::internal::{CHUNK_LEN, Sealed};

use crate::files;

/// An input up to this length may have fitted in the pipe and in the first read from it.
const SHORT_LEN: u64 = 4 * CHUNK_LEN as u64;

/// The input of `encrypt`.
pub struct Watched<'a, R> {
    reader: R,
    /// The file that the output replaces, if there is one and the input is a pipe.
    replaced: Option<&'a Path>,
    len: u64,
    was_being_decrypted: bool,
}

impl<'a, R> Watched<'a, R> {
    pub fn new(reader: R, input: &Path, output: &'a Path) -> Self {
        let is_at_risk = files::is_pipe(input) && !files::is_stream(output) && output.is_file();
        Self { reader, replaced: is_at_risk.then_some(output), len: 0, was_being_decrypted: false }
    }

    /// This runs once all of the input has been read.
    pub fn ensure_not_cut_short(&self) -> Result<()> {
        let Some(replaced) = self.replaced else { return Ok(()) };
        let is_suspect = self.len.is_multiple_of(CHUNK_LEN as u64)
            && (self.len <= SHORT_LEN || self.was_being_decrypted);
        if is_suspect && is_age_file_of_over(replaced, self.len) {
            bail!(
                "{} is left as it was: the pipe gave {} bytes, which is less than the file holds, and \
                 what a failed decryption gives; to change its recipients, use `kemkit rekey`, and to \
                 replace it all the same, delete it first",
                replaced.display(),
                self.len
            );
        }
        Ok(())
    }
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(out)?;
        if self.len == 0 {
            self.was_being_decrypted = self.replaced.is_some_and(files::is_locked);
        }
        self.len += len as u64;
        Ok(len)
    }
}

/// An age file that is too damaged to measure counts too, since no decryption of it succeeds.
fn is_age_file_of_over(path: &Path, len: u64) -> bool {
    let file = File::open(path).map_err(Error::Read).and_then(Sealed::read);
    let is_longer = file.and_then(|file| file.holds_over(len));
    is_longer.unwrap_or_else(|error| !matches!(error, Error::NotAge))
}
