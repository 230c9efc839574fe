//! Recognizing a binary file that a shell or an editor has taken for text, and encoded anew.

use crate::header::MAGIC;

/// Whether `bytes` would begin with `text`, but for a byte order mark or the zeros of UTF-16.
pub(crate) fn begins_in_another_encoding(bytes: &[u8], text: &[u8]) -> bool {
    let ascii = bytes.iter().take(4 * MAGIC.len() + 4).filter(|&&byte| matches!(byte, 1..128));
    !bytes.starts_with(text) && ascii.take(text.len()).eq(text)
}

/// Whether the start of a payload is UTF-8, which 32 random bytes are less than once in 10⁷.
pub(crate) fn has_become_text(start: &[u8]) -> bool {
    // The last character may have been cut in two.
    start.len() >= 32 && !str::from_utf8(start).is_err_and(|error| error.error_len().is_some())
}
