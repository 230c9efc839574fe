//! Finding a key in text as people save it.
//!
//! Splitting and filtering compare the key's characters only with ones that base64 and hex lack,
//! so they take the same path for every key. The decoders are constant time.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use base64ct::{Base64, Encoding};
use zeroize::Zeroizing;

use super::Error;

/// UTF-8, or UTF-16 by its byte order mark.
pub(super) fn decode(bytes: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(Cow::into_owned(encoding_rs::UTF_8.decode(bytes).0))
}

fn without(text: &str, unwanted: impl Fn(char) -> bool) -> Zeroizing<String> {
    let mut kept = Zeroizing::new(String::with_capacity(text.len()));
    kept.extend(text.chars().filter(|&c| !unwanted(c)));
    kept
}

/// The bytes of text that is all hex, with or without spaces, colons and a leading `0x`.
pub(super) fn hex(text: &str) -> Option<Result<Zeroizing<Vec<u8>>, Error>> {
    let digits =
        without(text.trim_start().trim_start_matches("0x"), |c| c.is_whitespace() || c == ':');
    if digits.len() & 1 == 1 && digits.bytes().all(|c| c.is_ascii_hexdigit()) {
        return Some(Err(Error::malformed("it has an odd number of hex digits")));
    }
    base16ct::mixed::decode_vec(&*digits).ok().map(|bytes| Ok(Zeroizing::new(bytes)))
}

/// A PEM block, as RFC 7468's lax grammar has it.
pub(super) struct Block<'a> {
    pub label: &'a str,
    /// From the end of the BEGIN line to the next one.
    rest: &'a str,
}

pub(super) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    text.split("-----BEGIN ").skip(1).map(|block| {
        let (label, rest) = block.split_once("-----").unwrap_or((block, ""));
        Block { label: label.lines().next().unwrap_or_default(), rest }
    })
}

impl Block<'_> {
    pub fn der(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Some((body, _)) = self.rest.split_once("-----END ") else {
            return Err(Error::malformed("its PEM block has no END line; was it cut short?"));
        };
        if body.contains("Proc-Type:") {
            return Err(Error::Unsupported { found: "a key under legacy PEM encryption".into() });
        }
        let der = Base64::decode_vec(&without(body, char::is_whitespace));
        der.map(Zeroizing::new).map_err(|_| Error::malformed("its PEM block is not valid base64"))
    }
}
