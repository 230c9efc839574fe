//! Reading the group's files, whose limits depend on their kind.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use kemkit_group::{Kind, MAX_ASSOCIATED_DATA_LEN, MAX_MESSAGE_LEN, Package, StateKey};
use zeroize::Zeroizing;

use super::failure::{Cause, Named};
use crate::files;

pub type Bytes = Zeroizing<Vec<u8>>;

pub const COMMITS: &[Kind] = &[Kind::Commit, Kind::Part];

/// This is more than the largest welcome of the largest group needs.
const MAX_FILE_LEN: usize = u32::MAX as usize;
/// This is more than the largest package needs, even with its secrets. It also covers a request to
/// leave, and what a message adds to its text and associated data.
const SMALL_LEN: usize = 1 << 16;
/// The first bytes of a file, which tell its kind and that of the state in an encrypted one.
const START_LEN: usize = 10;

fn limit_of(kind: Kind) -> usize {
    match kind {
        Kind::Package | Kind::Candidate | Kind::LeaveRequest => SMALL_LEN,
        Kind::Message => MAX_MESSAGE_LEN + MAX_ASSOCIATED_DATA_LEN + SMALL_LEN,
        _ => MAX_FILE_LEN,
    }
}

/// The kind of a file, or of the state in it if it has a password.
pub fn kind_of(bytes: &[u8]) -> Option<Kind> {
    StateKey::kind_in(bytes).or(Kind::of(bytes))
}

/// Reads a file whose kind is `wanted`. Of any other file it reads only the first bytes, which are
/// enough for the library to say what it is instead.
pub fn read_from(
    path: &Path,
    mut source: impl Read,
    size: Option<u64>,
    wanted: impl Fn(Kind) -> bool,
) -> Result<Bytes> {
    let start = read_up_to(path, &mut source, None, START_LEN - 1)?;
    match kind_of(&start).filter(|&kind| wanted(kind)) {
        Some(kind) => read_whole(path, start.chain(source), size, limit_of(kind)),
        None => Ok(start),
    }
}

fn read_up_to(path: &Path, source: impl Read, size: Option<u64>, limit: usize) -> Result<Bytes> {
    files::read_from(source, size, limit)
        .with_context(|| format!("cannot read {}", files::name(path)))
        .named(Cause::CannotRead)
}

fn read_whole(path: &Path, source: impl Read, size: Option<u64>, limit: usize) -> Result<Bytes> {
    let may_fit = size.is_none_or(|size| size <= limit as u64);
    let bytes = may_fit.then(|| read_up_to(path, source, size, limit)).transpose()?;
    bytes.filter(|bytes| bytes.len() <= limit).ok_or_else(|| {
        let name = files::name(path);
        Cause::TooLarge.error(format_args!("cannot read {name}: it has more than {limit} bytes"))
    })
}

pub fn read_if(path: &Path, wanted: impl Fn(Kind) -> bool) -> Result<Bytes> {
    let (source, size) = files::open(path).named(Cause::CannotRead)?;
    read_from(path, &source, size, wanted)
}

pub fn read(path: &Path, kinds: &[Kind]) -> Result<Bytes> {
    read_if(path, |kind| kinds.contains(&kind))
}

/// Reads the text of a message that is to be sealed.
pub fn read_text(path: &Path) -> Result<Bytes> {
    let (source, size) = files::open(path)?;
    read_whole(path, &source, size, MAX_MESSAGE_LEN)
}

pub fn read_package(path: &Path) -> Result<Package> {
    let bytes = read(path, &[Kind::Package])?;
    Package::from_bytes(&bytes).with_context(|| format!("cannot use {}", files::name(path)))
}
