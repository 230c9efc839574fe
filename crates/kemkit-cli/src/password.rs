//! Passwords, from a file or a prompt. Never from the command line, which other users can see.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use zeroize::Zeroizing;

use crate::{files, output};

const MAX_FILE_LEN: usize = 64 << 10;

pub type Password = Zeroizing<Vec<u8>>;

/// The first line of a file.
pub fn from_file(path: &Path) -> Result<Password> {
    let bytes = files::read(path, MAX_FILE_LEN)?;
    ensure!(
        bytes.len() <= MAX_FILE_LEN,
        "{} is over 64 KiB: too large for a password",
        files::name(path)
    );
    // Bytes that are not UTF-8 are kept as they are, as OpenSSL keeps them.
    let text =
        files::decode(&bytes).with_context(|| format!("cannot read {}", files::name(path)))?;
    let line = text.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    ensure!(!line.is_empty(), "{}: the password is empty", files::name(path));
    ensure!(
        !line.contains(&0),
        "{}: the password has a NUL; UTF-16 needs a byte order mark",
        files::name(path)
    );
    Ok(Zeroizing::new(line.to_vec()))
}

pub fn prompt(question: &str, flag: &str) -> Result<Password> {
    let answer = rpassword::prompt_password(question).with_context(|| {
        format!("no password was typed at a terminal; {flag} reads one from a file")
    })?;
    Ok(Zeroizing::new(answer.into_bytes()))
}

/// The password of the key or the state at `path`: from `file` if there is one, else from a prompt.
pub fn existing(path: &Path, file: Option<&Path>) -> Result<Password> {
    let question = format!("Password for {}: ", output::escape(&files::name(path)));
    file.map_or_else(|| prompt(&question, "--password-file"), from_file)
}

/// The password for a new key: from `file` if there is one, else from a prompt if `type_it` is
/// set, else none.
pub fn new(type_it: bool, file: Option<&Path>, flag: &str) -> Result<Option<Password>> {
    if file.is_some() || !type_it {
        return file.map(from_file).transpose();
    }
    let password = prompt("New password: ", flag)?;
    ensure!(password == prompt("Repeat it: ", flag)?, "the two passwords differ");
    Ok(Some(password))
}
