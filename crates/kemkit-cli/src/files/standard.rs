//! Stdin and stdout, without the standard library's buffers.
//!
//! Those buffers are never wiped, so they would keep a part of a key or of a plaintext. The one for
//! stdout also splits each write at its last newline, and holds the rest back. A Windows console
//! needs them, to convert its text.

use std::io;
#[cfg(unix)]
use std::{fs::File, os::fd::AsFd};

#[cfg(unix)]
pub(super) fn input() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(unix)]
pub(super) fn output() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(not(unix))]
pub(super) fn output() -> io::Result<impl io::Write> {
    Ok(io::stdout().lock())
}
