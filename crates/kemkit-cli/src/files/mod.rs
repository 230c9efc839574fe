//! The files named on the command line: what they are, and reading them within a limit.

mod draft;
mod text;
mod write;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use zeroize::Zeroizing;

use crate::usage;

pub use draft::Access;
pub use text::{Line, Lines, text, trim};
pub use write::{Staged, ensure_writable, write_with};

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

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// So that a file's new name survives a power cut too. Not every system can sync a folder.
pub fn sync_folder_of(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}

/// Whether an output goes to a terminal, by any name.
pub fn is_terminal(path: &Path) -> bool {
    if is_standard_stream(path) {
        return io::stdout().is_terminal();
    }
    // Opening a named pipe would wait for its reader.
    #[cfg(unix)]
    if path.metadata().is_ok_and(|m| std::os::unix::fs::FileTypeExt::is_char_device(&m.file_type()))
    {
        return File::options().write(true).open(path).is_ok_and(|file| file.is_terminal());
    }
    false
}

pub fn ensure_not_terminal(binary_output: &Path) -> Result<()> {
    if is_terminal(binary_output) {
        return Err(usage(
            "the output is binary, and not for a terminal: name a file, or redirect it",
        ));
    }
    Ok(())
}

/// How messages name an input. They do not repeat a private key that was given in place of its file.
pub fn name(path: &Path) -> String {
    let name = path.display().to_string();
    if is_standard_stream(path) {
        "stdin".to_owned()
    } else if ["AGE-SECRET-KEY-", "AGE-PLUGIN-", "PRIVATE KEY-----"]
        .iter()
        .any(|m| name.contains(m))
    {
        "(a private key, where the name of a file should be)".to_owned()
    } else {
        name
    }
}

/// A file or stdin, and its size if that is known.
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
    // Growing would leave copies of a key behind.
    let capacity = size.unwrap_or(64 << 10).min(limit as u64) as usize + 1;
    let mut bytes = Zeroizing::new(Vec::with_capacity(capacity));
    let result = source.take(limit as u64 + 1).read_to_end(&mut bytes);
    result.with_context(|| format!("cannot read {}", name(path)))?;
    Ok(bytes)
}

pub fn ensure_one_stdin<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match inputs.into_iter().filter(|path| is_standard_stream(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(usage("only one input can come from stdin")),
    }
}

/// Not even `--force` may replace a key or a password with something that was made from it.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    let are_files = [input, output].iter().all(|path| !is_standard_stream(path) && path.is_file());
    if are_files && same_file::is_same_file(input, output).unwrap_or(false) {
        let output = output.display();
        return Err(usage(format!("writing to {output} would destroy the key or password in it")));
    }
    Ok(())
}

/// Refuses an output before any work is done, or anyone is asked for a password.
pub fn check_output<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    output: &Path,
    force: bool,
) -> Result<()> {
    inputs.into_iter().try_for_each(|input| ensure_distinct(input, output))?;
    ensure_writable(output, force)
}
