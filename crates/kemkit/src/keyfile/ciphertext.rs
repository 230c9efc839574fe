//! Reading a ciphertext from a file.

use alloc::vec::Vec;

use super::error::Error;
use super::limits::MAX_LEN;
use super::{altered, digits, foreign, text};
use crate::Error::CiphertextLength;
use crate::any::Algorithm;

/// The ciphertext of `algorithm` in a file that holds it as raw bytes, hex or base64.
///
/// Text is never taken for raw bytes, even if it has their size. The error for a wrong size says so if
/// the file is of a related scheme, or has been treated as text.
pub fn read_ciphertext(bytes: &[u8], algorithm: Algorithm) -> Result<Vec<u8>, Error> {
    if bytes.len() > MAX_LEN {
        return Err(Error::TooLarge);
    }
    let (text, expected) = (text::decode(bytes), algorithm.ciphertext_len());
    let decoded = digits::base64(&text).or_else(|| digits::hex(&text)).transpose()?;
    if decoded.is_none() {
        if text::is_printable(&text) {
            return Err(Error::NotHexOrBase64);
        }
        altered::ensure_not_utf8(bytes)?;
    }
    let ciphertext = decoded.as_ref().map_or(bytes, |decoded| decoded);
    let actual = ciphertext.len();
    if actual == expected {
        return Ok(ciphertext.to_vec());
    }
    let alteration = || altered::explain(bytes, &text, |len| len == expected);
    let cause = related_scheme(algorithm, actual).map(Error::foreign).or_else(alteration);
    Err(cause.unwrap_or(CiphertextLength { expected, actual }.into()))
}

/// The scheme that has the same keys as `algorithm`, and ciphertexts of `len` bytes.
fn related_scheme(algorithm: Algorithm, len: usize) -> Option<&'static str> {
    let (name, own) = (algorithm.name(), algorithm.ciphertext_len());
    // FrodoKEM's salt is twice as long as its secret, and McEliece's confirmation is a hash of 32 bytes.
    if name.starts_with("FrodoKEM") && len + 2 * algorithm.shared_secret_len() == own {
        Some(foreign::UNSALTED_CIPHERTEXT)
    } else if name.starts_with("mceliece") && !name.contains("EtM") && len == own + 32 {
        Some(foreign::CONFIRMED_CIPHERTEXT)
    } else {
        None
    }
}
