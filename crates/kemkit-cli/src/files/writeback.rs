//! Sending a long output to the disk while the rest of it is still being made.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

/// The disk is given this much at a time.
const STEP: u64 = 8 << 20;

/// Writes a new file from its start, so that little is left to do when it is synced.
pub(super) struct Writeback<'a> {
    file: &'a File,
    /// The part of the file that the disk has not been given.
    unsent: Range<u64>,
}

impl<'a> Writeback<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, unsent: 0..0 }
    }
}

impl Write for Writeback<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.file.write(bytes)?;
        self.unsent.end += len as u64;
        if self.unsent.end - self.unsent.start >= STEP {
            start_writeback(self.file, self.unsent.start);
            self.unsent.start += STEP;
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// On this advice, Linux starts to write the pages and does not wait for them. It is only advice,
/// and the sync at the end reports any failure to write.
#[cfg(target_os = "linux")]
fn start_writeback(file: &File, offset: u64) {
    use rustix::fs::{Advice, fadvise};
    let _ = fadvise(file, offset, STEP.try_into().ok(), Advice::DontNeed);
}

#[cfg(not(target_os = "linux"))]
fn start_writeback(_: &File, _: u64) {}
