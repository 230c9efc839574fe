//! The checks that keep an output from destroying another file.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::paths::{descriptor_of, is_same_file, is_standard_stream, is_stream, is_terminal, name};
use super::secret::Secret;
use crate::usage::usage;

/// Refuses an output before any work is done, and before anyone is asked for a password.
pub fn check_output<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    output: &Path,
    force: bool,
) -> Result<()> {
    inputs.into_iter().try_for_each(|input| ensure_distinct(input, output))?;
    ensure_writable(output, force)
}

/// Fails if `path` cannot take an output, or if it exists and `force` is not set.
pub fn ensure_writable(path: &Path, force: bool) -> Result<()> {
    let shown = path.display();
    // Opening a descriptor by its name would make a file writable that was opened only for reading.
    let entry = descriptor_of(path).and_then(|entry| entry.symlink_metadata().ok());
    if entry.is_some_and(|entry| entry.permissions().readonly()) {
        bail!("cannot write {shown}: it is open only for reading");
    }
    if is_stream(path) {
        return Ok(());
    }
    let names_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    if names_folder || path.exists() && !path.is_file() {
        bail!("cannot write {shown}: it is a directory or a device");
    }
    match (path.metadata(), path.read_link()) {
        (Ok(_), _) if force => Ok(()),
        (Ok(_), _) => Err(exists(path)),
        (Err(error), _) if error.kind() != ErrorKind::NotFound => explain(path, Err(error)),
        (Err(_), Ok(target)) => bail!(
            "cannot write {shown}: it is a link to {}, which does not exist; name that file, or delete the link",
            target.display()
        ),
        (Err(_), Err(_)) => Ok(()),
    }
}

/// The secret in the file that an output would replace.
pub(super) fn secret_at(path: &Path) -> Result<Option<Secret>> {
    if !path.is_file() {
        return Ok(None);
    }
    match File::open(path).and_then(|file| Secret::in_file(&file)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.with_context(|| {
            format!("cannot read {} to check that it holds no private key", path.display())
        }),
    }
}

/// The error for an output that `--force` does not allow, because `path` holds `secret`.
pub(super) fn protected(path: &Path, secret: Secret) -> anyhow::Error {
    let rule = match secret {
        Secret::Member => "not even --force replaces",
        _ => "--force replaces only with another of its kind",
    };
    anyhow!(
        "{} holds {}, which {rule}; name another file, or delete this one first",
        path.display(),
        secret.description()
    )
}

fn exists(path: &Path) -> anyhow::Error {
    match secret_at(path) {
        Ok(Some(Secret::Member)) => protected(path, Secret::Member),
        Ok(Some(secret)) => anyhow!(
            "{} exists; pass --force to replace it with another of its kind: it holds {}",
            path.display(),
            secret.description()
        ),
        _ => anyhow!("{} exists; pass --force to replace it", path.display()),
    }
}

/// Turns a failure to write `path` into a message.
pub(super) fn explain<T>(path: &Path, result: io::Result<T>) -> Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(exists(path)),
        result => result.with_context(|| format!("cannot write {}", path.display())),
    }
}

/// Fails if an output would go into a file that the command reads. Not even `--force` may replace a
/// key or a password with something that was made from it, and nothing may be appended to an input,
/// as in `encrypt file >> file`.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    if !is_same_file(input, output) {
        return Ok(());
    }
    Err(usage(match is_stream(output) {
        true => format!(
            "the output is redirected to the file that is read ({}); send it to another file",
            name(input)
        ),
        false => format!("writing to {} would destroy the key or password in it", output.display()),
    }))
}

pub fn ensure_not_terminal(binary_output: &Path) -> Result<()> {
    if is_terminal(binary_output) {
        return Err(usage(
            "the output is binary, and not for a terminal: name a file, or redirect it",
        ));
    }
    Ok(())
}

pub fn ensure_one_stdin<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match inputs.into_iter().filter(|path| is_standard_stream(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(usage("only one input can come from stdin")),
    }
}
