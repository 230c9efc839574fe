//! Reading files within a limit, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use crate::{output, usage};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is written to as it is, and never replaced: stdout, a pipe or a terminal, say.
fn is_stream(path: &Path) -> bool {
    #[cfg(unix)]
    if let Ok(metadata) = path.metadata() {
        use std::os::unix::fs::FileTypeExt;
        return is_standard_stream(path)
            || metadata.file_type().is_fifo()
            || metadata.file_type().is_char_device();
    }
    is_standard_stream(path)
}

/// Whether `path` leads to where stdout goes, unless that is `/dev/null`.
pub fn is_stdout(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let identity =
            |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
        let [file, stdout, null] =
            [path, Path::new("/dev/stdout"), Path::new("/dev/null")].map(identity);
        if file.is_some() && file == stdout && file != null {
            return true;
        }
    }
    is_standard_stream(path)
}

/// The file whose name is `path`'s with `suffix`. A stream has none.
pub fn beside(path: &Path, suffix: &str) -> Option<PathBuf> {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    (!is_stream(path) && !is_stdout(path)).then(|| name.into())
}

/// How messages name an input.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "stdin".to_owned() } else { path.display().to_string() }
}

/// Reads up to one byte more than `limit`, so that the caller can tell that there is too much.
pub fn read(path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
    // Growing would leave copies of a key behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(limit.min(64 << 10)));
    let mut read_from =
        |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
    let result = if is_standard_stream(path) {
        read_from(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read_from(&mut file))
    };
    result.with_context(|| format!("cannot read {}", name(path)))?;
    Ok(bytes)
}

pub fn ensure_one_stdin<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match inputs.into_iter().filter(|path| is_standard_stream(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(usage("only one input can come from stdin")),
    }
}

/// Not even `--force` may replace a key with something that was made from it.
pub fn ensure_distinct(key: &Path, output: &Path) -> Result<()> {
    let are_files = [key, output].iter().all(|path| !is_standard_stream(path) && path.is_file());
    if are_files && same_file::is_same_file(key, output).unwrap_or(false) {
        return Err(usage(format!("writing to {} would destroy the key", output.display())));
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owner,
    Anyone,
}

/// Fails if writing to `path` would replace a file without leave.
pub fn ensure_writable(path: &Path, force: bool) -> Result<()> {
    if is_stream(path) {
        Ok(())
    } else if path.exists() && !path.is_file() {
        bail!("cannot write {}: it is a directory or a device", path.display())
    } else if !force && path.symlink_metadata().is_ok() {
        Err(exists(path))
    } else {
        Ok(())
    }
}

fn exists(path: &Path) -> anyhow::Error {
    anyhow!("{} exists; pass --force to replace it", path.display())
}

/// An output that is complete but not yet in place. Dropping it leaves nothing behind.
pub struct Staged<'a> {
    path: PathBuf,
    contents: &'a [u8],
    /// None for a stream.
    temporary: Option<NamedTempFile>,
    force: bool,
}

impl<'a> Staged<'a> {
    pub fn new(path: &Path, contents: &'a [u8], access: Access, force: bool) -> Result<Self> {
        ensure_writable(path, force)?;
        if is_stream(path) {
            return Ok(Self { path: path.to_owned(), contents, temporary: None, force });
        }
        // Replace what a link points to, not the link.
        let path = if path.is_symlink() { fs::canonicalize(path).ok() } else { None }
            .unwrap_or(path.to_owned());
        let temporary = write_beside(&path, contents, access)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, contents, temporary: Some(temporary), force })
    }

    pub fn commit(self) -> Result<()> {
        let result = match self.temporary {
            None if is_standard_stream(&self.path) => return output::bytes(self.contents),
            None => fs::write(&self.path, self.contents),
            Some(file) if self.force => file.persist(&self.path).map(drop).map_err(Into::into),
            Some(file) => file.persist_noclobber(&self.path).map(drop).map_err(Into::into),
        };
        match result {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(exists(&self.path)),
            result => result.with_context(|| format!("cannot write {}", self.path.display())),
        }
    }
}

fn write_beside(path: &Path, contents: &[u8], access: Access) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if access == Access::Owner { 0o600 } else { 0o666 },
    );
    #[cfg(not(unix))]
    let _ = access; // The file inherits its folder's access list.

    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().prefix(".kemkit-").make_in(folder, |path| options.open(path))?;
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;
    Ok(file)
}
