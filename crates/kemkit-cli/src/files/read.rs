//! Reading an input within a limit.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result};
use zeroize::Zeroizing;

use super::paths::{is_regular, is_standard_stream, name};

/// The first buffer for an input of unknown size.
const FIRST_LEN: u64 = 64 << 10;

/// An open file or stdin.
pub enum Source {
    File(File),
    #[cfg(windows)]
    Console,
}

impl Source {
    fn stdin() -> io::Result<Self> {
        #[cfg(windows)]
        if io::IsTerminal::is_terminal(&io::stdin()) {
            return Ok(Self::Console);
        }
        super::standard::input().map(Self::File)
    }

    /// Whether the next read is sure not to wait. The writer of an empty pipe gets a millisecond to
    /// refill it, because a pipe holds so little that even a fast one is often empty.
    #[cfg(unix)]
    pub fn is_ready(&self) -> bool {
        use nix::poll::{PollFd, PollFlags, poll};
        use std::os::fd::AsFd;

        let Self::File(file) = self;
        let mut polled = [PollFd::new(file.as_fd(), PollFlags::POLLIN)];
        poll(&mut polled, 1u8).is_ok()
            && polled[0].revents().is_some_and(|events| events.contains(PollFlags::POLLIN))
    }

    #[cfg(windows)]
    pub fn is_ready(&self) -> bool {
        matches!(self, Self::File(file) if is_regular(file))
    }
}

impl Read for &Source {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self {
            Source::File(file) => (&*file).read(out),
            #[cfg(windows)]
            Source::Console => io::stdin().read(out),
        }
    }
}

fn size_of(file: &File) -> Option<u64> {
    file.metadata().ok().filter(|_| is_regular(file)).map(|metadata| metadata.len())
}

/// Opens a file or stdin, and returns its size too if that is known.
pub fn open(path: &Path) -> Result<(Source, Option<u64>)> {
    let opened = match is_standard_stream(path) {
        true => Source::stdin().map(|stdin| (stdin, None)),
        false => File::open(path).map(|file| {
            let size = size_of(&file);
            (Source::File(file), size)
        }),
    };
    opened.with_context(|| format!("cannot read {}", name(path)))
}

/// Reads up to one byte more than `limit`, so that the caller can tell that there is too much.
pub fn read(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    let (source, size) = open(path)?;
    read_from(&source, size, limit).with_context(|| format!("cannot read {}", name(path)))
}

/// The same, from a reader. The `size` is only a hint.
pub fn read_from(
    mut source: impl Read,
    size: Option<u64>,
    limit: usize,
) -> io::Result<Zeroizing<Vec<u8>>> {
    let most = limit.saturating_add(1);
    let first_len = size.unwrap_or(FIRST_LEN).saturating_add(1).min(most as u64);
    let (mut bytes, mut len) = (enlarged(&[], first_len as usize)?, 0);
    while len < most {
        if len == bytes.len() {
            bytes = enlarged(&bytes, len.saturating_mul(2).min(most))?;
        }
        match source.read(&mut bytes[len..]) {
            Ok(0) => break,
            Ok(read) => len += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.truncate(len);
    Ok(bytes)
}

/// Copies `bytes` into a new buffer of `len` bytes. A vector that grew by itself would free its old
/// buffer unwiped, and leave a copy of a key behind.
fn enlarged(bytes: &[u8], len: usize) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut larger = Zeroizing::new(Vec::new());
    larger.try_reserve_exact(len)?;
    larger.extend_from_slice(bytes);
    larger.resize(len, 0);
    Ok(larger)
}

#[cfg(test)]
mod tests {
    use base64ct::{Base64UrlUnpadded, Encoding};
    use kemkit::keyfile::{self, ExportOptions, ReadOptions};
    use kemkit_testing::Stream;
    use kemkit_testing::heap::{Watched, frees_a_copy_of};

    use super::*;

    #[global_allocator]
    static HEAP: Watched = Watched;

    #[test]
    fn a_key_of_any_size_leaves_no_copy_on_the_heap() {
        let key = Stream::new("a long key").bytes(300_000);
        assert!(frees_a_copy_of(&key, || drop((&key[..]).read_to_end(&mut Vec::new()))));
        // A pipe has no size, and a file may be longer than its size says.
        for size in [None, Some(0), Some(1000), Some(300_000)] {
            let read = || assert!(*read_from(&key[..], size, 1 << 20).unwrap() == key);
            assert!(!frees_a_copy_of(&key, read), "{size:?}");
        }
    }

    #[test]
    fn decoding_a_key_leaves_no_copy_on_the_heap() {
        let seed = Stream::new("a seed").bytes(64);
        let mut options = ReadOptions::default();
        options.algorithm = "ML-KEM-512".parse().ok();
        let key = keyfile::read(&seed, &options).unwrap().decapsulation_key().unwrap();
        let (digits, mut jwk) = (Base64UrlUnpadded::encode_string(&seed), ExportOptions::default());
        jwk.encoding = keyfile::Encoding::Jwk;
        let decode = || {
            let file = keyfile::export_private(&key, keyfile::Form::Seed, &jwk).unwrap();
            assert!(keyfile::read(&file, &options).is_ok());
            assert!(keyfile::read(digits.as_bytes(), &options).is_ok());
        };
        assert!(!frees_a_copy_of(&seed, decode) && !frees_a_copy_of(digits.as_bytes(), decode));
    }

    #[test]
    fn reading_stops_one_byte_past_the_limit() {
        for limit in [0, 1, 65_535, 65_536, 65_537, 200_000] {
            for size in [None, Some(0), Some(u64::MAX)] {
                assert_eq!(read_from(io::repeat(7), size, limit).unwrap().len(), limit + 1);
            }
        }
    }
}
