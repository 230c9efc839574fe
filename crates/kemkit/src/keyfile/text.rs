//! Finding a key in a text file: its encoding, its PEM blocks, and hex.
//!
//! Splitting and filtering compare the key's characters only with ones that base64 and hex lack,
//! so they take the same path for every key. The decoders are constant time. This does not hold
//! for a raw binary key, which is first searched for text.

use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64, Encoding};
use kemkit_wire::pem;
use zeroize::Zeroizing;

use super::Error;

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

/// Runs `decode` in a buffer that is wiped even if it fails.
fn decoded(
    digits: &str,
    decode: impl FnOnce(&mut [u8]) -> Option<usize>,
) -> Option<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(alloc::vec![0; digits.len()]);
    let len = decode(&mut bytes)?;
    bytes.truncate(len);
    Some(bytes)
}

fn without(text: &str, unwanted: impl Fn(char) -> bool) -> Zeroizing<String> {
    let mut kept = Zeroizing::new(String::with_capacity(text.len()));
    kept.extend(text.split(unwanted));
    kept
}

/// The bytes of text that is all hex, with or without spaces, colons and a leading `0x`.
pub(super) fn hex(text: &str) -> Option<Result<Zeroizing<Vec<u8>>, Error>> {
    let digits =
        without(text.trim_start().trim_start_matches("0x"), |c| c.is_whitespace() || c == ':');
    if digits.len() & 1 == 1 && digits.bytes().all(|c| c.is_ascii_hexdigit()) {
        return Some(Err(Error::malformed("it has an odd number of hex digits")));
    }
    decoded(&digits, |out| base16ct::mixed::decode(&*digits, out).ok().map(<[u8]>::len)).map(Ok)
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
            return Err(Error::Unsupported { found: "a key under legacy PEM encryption".into() });
        }
        let digits = without(body, char::is_whitespace);
        decoded(&digits, |out| Base64::decode(&*digits, out).ok().map(<[u8]>::len))
            .ok_or_else(|| Error::malformed("its PEM block is not valid base64"))
    }
}
