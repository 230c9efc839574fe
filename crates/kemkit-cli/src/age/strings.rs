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

fn is_identity(text: &str) -> bool {
    starts_with(text, "AGE-SECRET-KEY-") || starts_with(text, "AGE-PLUGIN-")
}

/// Whether `text` is meant as one of the keys that age takes, and is no file name.
pub fn is_key(text: &str) -> bool {
    is_recipient(text) || is_identity(text) || text.starts_with("ssh-")
}

pub fn recipient(text: &str) -> Result<EncapsulationKey> {
    ensure!(!is_identity(text), "it is a private key; `kemkit pubkey --age` gives its recipient");
    ensure!(!text.starts_with("ssh-"), "it is an SSH key, which is not post-quantum");
    Ok(kemkit_age::decode_recipient(text)?)
}

/// The keys in a file of age strings, or None if its first entry is not one.
pub fn keys(bytes: &[u8]) -> Option<Result<Vec<Key>>> {
    let decoded = match files::decode(bytes) {
        Ok(decoded) => decoded,
        Err(error) => return Some(Err(error.into())),
    };
    // `from_utf8_lossy` would grow its buffer, and leave copies of a key behind.
    let mut text = Zeroizing::new(String::with_capacity(decoded.len()));
    for chunk in decoded.utf8_chunks() {
        text.extend([chunk.valid(), if chunk.invalid().is_empty() { "" } else { "?" }]);
    }
    keys_in(&text)
}

fn keys_in(text: &str) -> Option<Result<Vec<Key>>> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(trim));
    let mut entries =
        lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).peekable();
    entries.peek().filter(|(_, line)| is_identity(line) || is_recipient(line))?;
    // A file that age uses too may also hold classical identities, which are skipped.
    let is_classical = |line: &str| starts_with(line, "AGE-SECRET-KEY-1");
    let has_others = entries.clone().any(|(_, line)| !is_classical(line));
    let entries = entries.filter(|(_, line)| !(has_others && is_classical(line)));
    let keys = entries.enumerate().map(|(count, (number, line))| {
        ensure!(count < MAX_IDENTITIES, "the file holds over {MAX_IDENTITIES} keys");
        let key = match is_identity(line) {
            true => kemkit_age::decode_identity(line).map(Key::Identity),
            false => kemkit_age::decode_recipient(line).map(Key::Recipient),
        };
        key.with_context(|| format!("line {number}"))
    });
    Some(keys.collect())
}
