//! Keys as age strings, alone and in an identity file.

use anyhow::{Context, Result, ensure};
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit_age::internal::MAX_IDENTITIES;
use zeroize::Zeroizing;

use crate::files::{self, trim};

pub enum Key {
    Identity(DecapsulationKey),
    Recipient(EncapsulationKey),
}

fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn is_recipient(text: &str) -> bool {
    starts_with(text, "age1") && !text.contains('.')
}

pub fn is_identity(text: &str) -> bool {
    starts_with(text, "AGE-SECRET-KEY-") || starts_with(text, "AGE-PLUGIN-")
}

pub fn is_classical_identity(text: &str) -> bool {
    starts_with(text, "AGE-SECRET-KEY-1")
}

/// A line of OpenSSH's has its kind, and then base64 that begins with a small length.
fn is_ssh(text: &str) -> bool {
    let kinds = ["ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-"];
    text.starts_with("ssh-")
        || kinds.iter().any(|kind| text.starts_with(kind)) && text.contains(" AAAA")
}

/// Whether `text` is meant as one of the keys that age takes, and is no file name.
pub fn is_key(text: &str) -> bool {
    is_recipient(text) || is_identity(text) || is_ssh(text)
}

pub fn recipient(text: &str) -> Result<EncapsulationKey> {
    ensure!(!is_identity(text), "it is a private key; `kemkit pubkey --age` gives its recipient");
    ensure!(
        !is_ssh(text),
        "it is an SSH key, which is not post-quantum; its owner should run `age-keygen -pq`, or \
         `kemkit keygen -a mKEM-768-X25519`, and send the new public key"
    );
    Ok(kemkit_age::decode_recipient(text)?)
}

/// The keys in a file of age strings, or None if its first entry is not one.
pub fn keys(bytes: &[u8]) -> Option<Result<Vec<Key>>> {
    text_of(bytes).map_or_else(|error| Some(Err(error)), |text| keys_in(&text))
}

/// The text of a file that may hold secrets.
pub fn text_of(bytes: &[u8]) -> Result<Zeroizing<String>> {
    let decoded = files::decode(bytes)?;
    // `from_utf8_lossy` would grow its buffer, and leave copies of a key behind.
    let mut text = Zeroizing::new(String::with_capacity(decoded.len()));
    for chunk in decoded.utf8_chunks() {
        text.extend([chunk.valid(), if chunk.invalid().is_empty() { "" } else { "?" }]);
    }
    Ok(text)
}

/// The lines that are neither blank nor comments, with their numbers.
pub fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn keys_in(text: &str) -> Option<Result<Vec<Key>>> {
    let mut entries = entries(text).peekable();
    entries.peek().filter(|(_, line)| is_key(line))?;
    // A file that age uses too may also hold classical identities, which are skipped.
    let has_others = entries.clone().any(|(_, line)| !is_classical_identity(line));
    let entries = entries.filter(|(_, line)| !(has_others && is_classical_identity(line)));
    let keys = entries.enumerate().map(|(count, (number, line))| {
        ensure!(count < MAX_IDENTITIES, "the file holds over {MAX_IDENTITIES} keys");
        let key = match is_identity(line) {
            true => kemkit_age::decode_identity(line).map(Key::Identity).map_err(Into::into),
            false => recipient(line).map(Key::Recipient),
        };
        key.with_context(|| format!("line {number}"))
    });
    Some(keys.collect())
}
