//! Bytes that are written as hex or base64, and telling the two apart.
//!
//! Every hex digit is a base64 digit too, and so is every letter of a sentence. A seed has no
//! redundancy, so a wrong guess here would give a wrong key and no error. Text is therefore taken for
//! base64 only if it looks like random base64, and never if it could be hex with a typing mistake.
//!
//! Digits are classified by arithmetic, and only the counts are compared. The comparisons come out the
//! same for all but a negligible share of keys. Splitting and trimming look only for characters that
//! are no digits, and the decoders are constant time.

use alloc::vec::Vec;

use base64ct::{Base64Unpadded, Encoding};
use kemkit_kernels::ct::Mask;
use zeroize::Zeroizing;

use super::error::Error;

type SecretBytes = Zeroizing<Vec<u8>>;

/// Base64 may be wrapped, but not into lines that are as short as a sentence's words.
const MIN_LINE_LEN: usize = 12;

const HEX: &[(u8, u8)] = &[(b'0', b'9'), (b'a', b'f'), (b'A', b'F')];

/// How many of `digits` lie in one of the inclusive `ranges`.
fn count(digits: &[u8], ranges: &[(u8, u8)]) -> usize {
    digits
        .iter()
        .flat_map(|&digit| ranges.iter().map(move |&range| is_within(digit, range)))
        .map(usize::from)
        .sum()
}

/// One if `digit` is in the range, and otherwise zero. Only then are both differences negative.
fn is_within(digit: u8, (first, last): (u8, u8)) -> u8 {
    let [digit, first, last] = [digit, first, last].map(i16::from);
    (((first - 1 - digit) & (digit - last - 1)) >> 8) as u8 & 1
}

/// Joins `pieces`, which total at most `capacity` bytes, in a buffer that never grows.
pub(super) fn joined<'a>(pieces: impl Iterator<Item = &'a str>, capacity: usize) -> SecretBytes {
    let mut digits = Zeroizing::new(Vec::with_capacity(capacity));
    pieces.for_each(|piece| digits.extend_from_slice(piece.as_bytes()));
    digits
}

/// Decodes `digits` into a buffer that is wiped even if that fails.
pub(super) fn decoded<E>(
    digits: &[u8],
    decode: impl for<'a> FnOnce(&[u8], &'a mut [u8]) -> Result<&'a [u8], E>,
) -> Option<SecretBytes> {
    let mut bytes = Zeroizing::new(alloc::vec![0; digits.len()]);
    let len = decode(digits, &mut bytes).ok()?.len();
    bytes.truncate(len);
    Some(bytes)
}

/// The bytes of text that is all hex, with or without spaces, colons and a leading `0x`.
pub(super) fn hex(text: &str) -> Option<Result<SecretBytes, Error>> {
    let pieces =
        text.trim_start().trim_start_matches("0x").split(|c: char| c.is_whitespace() || c == ':');
    let digits = joined(pieces, text.len());
    (count(&digits, HEX) == digits.len()).then(|| {
        decoded(&digits, |digits, out| base16ct::mixed::decode(digits, out))
            .ok_or_else(|| Error::malformed("it has an odd number of hex digits"))
    })
}

/// The bytes of text that is all base64, in either alphabet of RFC 4648, with or without padding.
pub(super) fn base64(text: &str) -> Option<Result<SecretBytes, Error>> {
    let mut all_but_last = text.split_whitespace().zip(text.split_whitespace().skip(1));
    if all_but_last.any(|(line, _)| line.len() < MIN_LINE_LEN) {
        return None;
    }
    let mut padded = joined(text.split_whitespace(), text.len());
    let padding = padded.iter().rev().take(2).take_while(|&&digit| digit == b'=').count();
    let is_plausible = if padding > 0 { padded.len() & 3 == 0 } else { looks_random(&padded) };
    let len = is_plausible.then_some(padded.len() - padding)?;
    let digits = &mut padded[..len];
    digits.iter_mut().for_each(to_standard_alphabet);
    let bytes = decoded(digits, |digits, out| Base64Unpadded::decode(digits, out))?;
    // The hex of one seed may have the size of another.
    Some(match count(&bytes, HEX) + count(&bytes, &[(b'\n', b'\r')]) == bytes.len() {
        true => Err(Error::malformed("it is hex inside base64; decode the base64 first")),
        false => Ok(bytes),
    })
}

/// Whether `digits` has letters of both cases, and is not mostly hex. The shortest seed's base64 fails
/// this with a probability below 2⁻³⁰, and then only if its padding was left out.
fn looks_random(digits: &[u8]) -> bool {
    let has = |range| count(digits, &[range]) > 0;
    has((b'a', b'z')) && has((b'A', b'Z')) && 8 * count(digits, HEX) < 7 * digits.len()
}

fn to_standard_alphabet(digit: &mut u8) {
    for (url_safe, standard) in [(b'-', b'+'), (b'_', b'/')] {
        Mask::from_bit(is_within(*digit, (url_safe, url_safe)))
            .copy_if(core::array::from_mut(digit), &[standard]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arithmetic_agrees_with_the_comparisons() {
        for byte in 0..=u8::MAX {
            assert_eq!(count(&[byte], HEX), usize::from(byte.is_ascii_hexdigit()));
            let mut digit = byte;
            to_standard_alphabet(&mut digit);
            assert_eq!(
                digit,
                match byte {
                    b'-' => b'+',
                    b'_' => b'/',
                    other => other,
                }
            );
        }
    }
}
