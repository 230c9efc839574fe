//! Keys as age strings, alone and in an identity file.

use anyhow::{Context, Result, ensure};
use kemkit::any::{DecapsulationKey, EncapsulationKey};
pub use kemkit_age::internal::is_key;
use kemkit_age::internal::{MAX_IDENTITIES, entries, is_classical_identity, is_identity, text_of};

pub enum Key {
    Identity(DecapsulationKey),
    Recipient(EncapsulationKey),
}

pub fn recipient(text: &str) -> Result<EncapsulationKey> {
    Ok(kemkit_age::internal::recipient(text)?)
}

/// The keys in a file of age strings, or None if its first entry is not one.
pub fn keys(bytes: &[u8]) -> Option<Result<Vec<Key>>> {
    text_of(bytes).map_or_else(|error| Some(Err(error.into())), |text| keys_in(&text))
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
