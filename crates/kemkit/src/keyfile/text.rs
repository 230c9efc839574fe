//! Finding a key in a text file: its encoding, and its PEM blocks.
//!
//! Splitting and filtering compare the key's characters only with ones that base64 lacks, so they take
//! the same path for every key. This does not hold for a raw binary key, which is first searched for text.

use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64, Encoding};
use kemkit_wire::pem;
use zeroize::Zeroizing;

use super::error::Error;
use super::{digits, foreign};

/// Decodes UTF-8, or UTF-16 with a byte order mark. The buffer is allocated once, because growing
/// it would leave a copy of the key behind.
pub(super) fn decode(bytes: &[u8]) -> Zeroizing<String> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let capacity = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
    let mut text = Zeroizing::new(String::with_capacity(capacity));
    // There is room for all of it, and bytes that are not text cannot be part of a key's.
    let _ = decoder.decode_to_string(bytes, &mut text, true);
    text
}

/// Whether `text` is all printable ASCII, which no random key or ciphertext is.
pub(super) fn is_printable(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// A PEM block, as RFC 7468's lax grammar has it.
pub(super) struct Block<'a> {
    pub label: &'a str,
    /// The text between its BEGIN and END lines. It is `None` if the END line is missing.
    body: Option<&'a str>,
}

pub(super) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut boundaries = pem::boundaries(text.as_bytes()).peekable();
    core::iter::from_fn(move || {
        let begin = boundaries.find(|boundary| boundary.begins)?;
        let end = boundaries.next_if(|boundary| !boundary.begins);
        Some(Block {
            label: begin.label,
            body: end.map(|end| &text[begin.span.end..end.span.start]),
        })
    })
}

impl Block<'_> {
    pub fn der(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Some(body) = self.body else {
            return Err(Error::malformed("its PEM block has no END line; was it cut short?"));
        };
        if body.contains("Proc-Type:") {
            return Err(Error::foreign(foreign::LEGACY_PEM));
        }
        let digits = digits::joined(unescaped(body).flat_map(str::split_whitespace), body.len());
        digits::decoded(&digits, |digits, out| Base64::decode(digits, out))
            .ok_or_else(|| Error::malformed("its PEM block is not valid base64"))
    }
}

/// The pieces of `body` without the escapes that it gains in JSON or an environment variable: a
/// literal `\n` or `\r` for a line end, and a backslash before a slash or another backslash.
fn unescaped(body: &str) -> impl Iterator<Item = &str> {
    let mut pieces = body.split('\\');
    let first = pieces.next();
    first.into_iter().chain(pieces.map(|piece| piece.strip_prefix(['n', 'r']).unwrap_or(piece)))
}
