//! The lines of a file of age identities or recipients.

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use zeroize::Zeroizing;

use crate::classical::ClassicalKey;
use crate::strings::invalid;
use crate::{Error, decode_identity, decode_recipient};

/// A key that opens files.
pub enum Identity {
    /// One that files can be encrypted to as well.
    PostQuantum(DecapsulationKey),
    /// One that serves only for old files.
    Classical(ClassicalKey),
}

/// The text of a file that may hold secrets, in UTF-8, or in UTF-16 with a byte order mark.
pub fn text_of(bytes: &[u8]) -> Result<Zeroizing<String>, Error> {
    let (mut decoder, mut text) = (encoding_rs::UTF_8.new_decoder(), Zeroizing::new(String::new()));
    // There is room for all of it, because growing the buffer would leave copies of a key behind.
    let capacity = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(usize::MAX);
    text.try_reserve_exact(capacity).or(Err(kemkit::Error::OutOfMemory))?;
    let _ = decoder.decode_to_string(bytes, &mut text, true);
    Ok(text)
}

/// The lines that are neither blank nor comments, with their numbers.
pub fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // A file that is joined from several may have byte order marks inside it.
    let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = (1..).zip(lines.map(move |line| line.trim_matches(is_blank)));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn is_recipient(text: &str) -> bool {
    starts_with(text, "age1") && !text.contains('.')
}

/// Whether `text` is meant as an age identity of any kind.
pub fn is_identity(text: &str) -> bool {
    starts_with(text, "AGE-SECRET-KEY-") || starts_with(text, "AGE-PLUGIN-")
}

/// Whether `text` is meant as an X25519 identity.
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

/// The key of a line that must be a recipient.
pub fn recipient(line: &str) -> Result<EncapsulationKey, Error> {
    if is_identity(line) {
        Err(invalid("it is a private key; `kemkit pubkey --age` gives its recipient"))
    } else if is_ssh(line) {
        Err(invalid(
            "it is an SSH key, which is not post-quantum; its owner should run `age-keygen -pq`, or \
             `kemkit keygen -a mKEM-768-X25519`, and send the new public key",
        ))
    } else {
        decode_recipient(line)
    }
}

/// The key of a line that must be an identity.
pub fn identity(line: &str) -> Result<Identity, Error> {
    if is_classical_identity(line) {
        ClassicalKey::decode(line).map(Identity::Classical)
    } else if is_identity(line) {
        decode_identity(line).map(Identity::PostQuantum)
    } else if is_key(line) {
        Err(invalid("the file holds a public key, but a private key is needed"))
    } else {
        Err(invalid("it is not an age identity, or a # comment"))
    }
}
