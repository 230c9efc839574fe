//! Reading the group's files, whose limits depend on their kind.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use kemkit_group::{Kind, Package};
use zeroize::Zeroizing;

use crate::files;

/// This is more than the largest welcome of the largest group needs.
const MAX_FILE_LEN: u64 = u32::MAX as u64;
/// This is more than the largest package needs, even with its secrets.
const MAX_PACKAGE_LEN: u64 = 1 << 16;
/// The first bytes of a file, which tell its kind.
const KIND_LEN: u64 = 8;

/// Reads a file of this kind. Of any other file it reads only the first bytes, which are enough for the
/// library to say what it is instead.
pub fn read_from(
    mut source: impl Read,
    size: Option<u64>,
    kind: Kind,
) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut bytes = files::read_from(&mut source, None, KIND_LEN as usize - 1)?;
    if Kind::of(&bytes) != Some(kind) {
        return Ok(bytes);
    }
    let is_small = matches!(kind, Kind::Package | Kind::Candidate);
    let limit = if is_small { MAX_PACKAGE_LEN } else { MAX_FILE_LEN };
    if size.is_none_or(|size| size <= limit) {
        bytes = files::read_from(bytes.chain(source), size, limit as usize)?;
    }
    if size.unwrap_or(0).max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it has more than {limit} bytes")));
    }
    Ok(bytes)
}

pub fn read(path: &Path, kind: Kind) -> Result<Zeroizing<Vec<u8>>> {
    let (source, size) = files::open(path)?;
    read_from(&source, size, kind).with_context(|| format!("cannot read {}", files::name(path)))
}

/// Reads a welcome, or else a package.
pub fn read_welcome_or_package(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let (source, size) = files::open(path)?;
    let mut start = Vec::new();
    let bytes = (&source).take(KIND_LEN).read_to_end(&mut start).and_then(|_| {
        let kind = Kind::of(&start).filter(|&kind| kind == Kind::Welcome).unwrap_or(Kind::Package);
        read_from(start.chain(&source), size, kind)
    });
    bytes.with_context(|| format!("cannot read {}", files::name(path)))
}

pub fn read_package(path: &Path) -> Result<Package> {
    let bytes = read(path, Kind::Package)?;
    Package::from_bytes(&bytes).with_context(|| format!("cannot use {}", files::name(path)))
}
