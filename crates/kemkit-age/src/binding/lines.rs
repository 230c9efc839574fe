//! Keys in a text that a caller gives: one age string, or a whole file of them.

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit_wire::pem;
use zeroize::Zeroizing;

use super::Failure;
use crate::encoding::begins_like_age;
use crate::key_text::{self, Identity, entries, is_classical_identity};
use crate::strings::{TeamId, invalid};
use crate::{Error, decode_identity};

/// This is far more than a file with the most identities needs.
const MAX_IDENTITIES_LEN: usize = 16 << 20;

/// Fails for a text that has no entry, or that is plainly something else than age strings.
pub(super) fn ensure_strings(text: &str) -> Result<(), Error> {
    let first_block = entries(text).find_map(|(_, line)| pem::boundaries(line.as_bytes()).next());
    if begins_like_age(text.as_bytes())
        || first_block.as_ref().is_some_and(|block| block.label == crate::armor::ARMOR_LABEL)
    {
        Err(invalid("it is an encrypted file, not a key"))
    } else if first_block.is_some() {
        Err(invalid("it is PEM, and not an age string; load it as a key file, and pass that key"))
    } else if entries(text).next().is_none() {
        Err(invalid("it holds no key"))
    } else {
        Ok(())
    }
}

pub(super) fn identities_text(bytes: &[u8]) -> Result<Zeroizing<String>, Error> {
    if bytes.len() > MAX_IDENTITIES_LEN {
        return Err(invalid("it is over 16 MiB, which is too long for a file of identities"));
    }
    let text = key_text::text_of(bytes)?;
    ensure_strings(&text).map(|()| text)
}

pub(super) fn recipient(line: &str) -> Result<EncapsulationKey, Error> {
    if TeamId::decode(line).is_some() {
        Err(invalid("it stands for a team; encrypt to the text of the team's file instead"))
    } else if key_text::is_identity(line) {
        Err(invalid("it is a private key, and not a recipient"))
    } else if key_text::is_key(line) {
        key_text::recipient(line)
    } else {
        Err(invalid("it is not an age recipient, or a # comment"))
    }
}

fn only<'a>(mut lines: impl Iterator<Item = (usize, &'a str)>) -> Result<&'a str, Error> {
    let first = lines.next().filter(|_| lines.next().is_none());
    Ok(first.ok_or(invalid("it has several lines that are not comments; give one key"))?.1)
}

/// The key in a text that has one recipient.
pub fn only_recipient(bytes: &[u8]) -> Result<EncapsulationKey, Failure> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    ensure_strings(&text)?;
    Ok(recipient(only(entries(&text))?)?)
}

/// The key in a text that has one post-quantum identity. Classical ones beside it are skipped.
pub fn only_identity(bytes: &[u8]) -> Result<DecapsulationKey, Failure> {
    let text = identities_text(bytes)?;
    let has_others = entries(&text).any(|(_, line)| !is_classical_identity(line));
    let line =
        only(entries(&text).filter(|(_, line)| !(has_others && is_classical_identity(line))))?;
    match key_text::identity(line)? {
        Identity::PostQuantum(key) => Ok(key),
        // This fails, and says what such a key serves for.
        Identity::Classical(_) => Ok(decode_identity(line)?),
    }
}
