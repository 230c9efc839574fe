//! Stdin and stdout, without the standard library's buffers.
//!
//! Those buffers are never wiped, so they would keep a part of a key or of a plaintext. The one for
//! stdout also splits each write at its last newline, and holds the rest back. These handles pass bytes
//! as they are, so a Windows console, whose text must be converted, is not read or written with them.

use std::fs::File;
use std::io;

pub(super) fn input() -> io::Result<File> {
    duplicate(io::stdin())
}

pub(super) fn output() -> io::Result<File> {
    duplicate(io::stdout())
}

#[cfg(unix)]
fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}
