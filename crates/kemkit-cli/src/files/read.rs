//! Reading an input within a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use zeroize::Zeroizing;

use super::paths::{is_standard_stream, name};

/// Opens a file or stdin, and returns its size too if that is known.
pub fn open(path: &Path) -> Result<(Box<dyn Read>, Option<u64>)> {
    if is_standard_stream(path) {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", name(path)))?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|file| file.len());
    Ok((Box::new(file), size))
}

/// Reads up to one byte more than `limit`, so that the caller can tell that there is too much.
pub fn read(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    let (source, size) = open(path)?;
    read_from(source, size, limit).with_context(|| format!("cannot read {}", name(path)))
}

pub(super) fn read_from(
    source: impl Read,
    size: Option<u64>,
    limit: usize,
) -> io::Result<Zeroizing<Vec<u8>>> {
    // The buffer is allocated once, because growing it would leave copies of a key behind.
    let mut bytes = Zeroizing::new(Vec::new());
    bytes.try_reserve_exact(size.unwrap_or(64 << 10).min(limit as u64) as usize + 1)?;
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
