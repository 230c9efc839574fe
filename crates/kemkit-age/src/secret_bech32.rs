//! Bech32 (BIP 173, without its limit of 90 characters) for secrets.
//!
//! The `bech32` crate looks each character up in a table. Here no branch or index depends on the
//! data: only the length, the prefix and whether a string is valid are public.

use std::iter;

use bech32::Hrp;
use kemkit_kernels::ct::{Mask, declassify};
use zeroize::Zeroizing;

/// What to say of a string that does not decode.
pub(crate) const INVALID: &str = "the age string is mistyped or cut short: it is not valid Bech32";

const ALPHABET: &[u8; 32] = b"QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L";
const SEPARATOR: u8 = b'1';
const CHECKSUM_LEN: usize = 6;
const GENERATOR: [u32; 5] = [0x3b6a_57b2, 0x2650_8e6d, 0x1ea1_19fa, 0x3d42_33dd, 0x2a14_62b3];
/// Decoding compares each character with the whole alphabet, so a string that is longer than any
/// key's is refused unread.
const MAX_LEN: usize = 64 << 10;
/// The bit in which a letter's two cases differ.
const CASE_BIT: u8 = 0x20;

/// `bytes` under `prefix`, which must be in upper case, as the result is.
pub(crate) fn encode(prefix: Hrp, bytes: &[u8]) -> String {
    let mut groups = regroup(bytes, 8, 5);
    let data_len = groups.len();
    groups.resize(data_len + CHECKSUM_LEN, 0);
    let checksum = residue(prefix.as_bytes(), &groups) ^ 1;
    for (index, group) in groups[data_len..].iter_mut().rev().enumerate() {
        *group = (checksum >> (5 * index)) as u8 & 31;
    }

    // Growing would leave copies of the secret behind.
    let mut text = String::with_capacity(prefix.len() + 1 + groups.len());
    text.push_str(prefix.as_str());
    text.push(SEPARATOR.into());
    for &group in groups.iter() {
        let mut character = [0];
        for (value, &candidate) in (0..).zip(ALPHABET) {
            Mask::equal(&[group], &[value]).copy_if(&mut character, &[candidate]);
        }
        // Clearing the top bit lets the compiler drop the branch on the length in UTF-8.
        text.push((character[0] & 0x7f).into());
    }
    text
}

/// The prefix and the bytes of a string that is all in one case, and has canonical padding.
pub(crate) fn decode(text: &str) -> Option<(Hrp, Zeroizing<Vec<u8>>)> {
    if text.len() > MAX_LEN {
        return None;
    }
    let (prefix, rest) = text.as_bytes().split_at(last_separator(text.as_bytes()));
    let data_len = rest.len().checked_sub(1 + CHECKSUM_LEN)?;
    if 5 * data_len % 8 > 4 {
        return None;
    }

    let any_letter = |a| text.bytes().fold(0, |any, character| any | is_letter(character, a));
    let mut is_valid = Mask::equal(&[any_letter(b'A') & any_letter(b'a')], &[0]);
    let mut groups = Zeroizing::new(Vec::with_capacity(rest.len()));
    for &character in &rest[1..] {
        let upper = character ^ (CASE_BIT * is_letter(character, b'a'));
        let mut group = [u8::MAX];
        for (value, &candidate) in (0..).zip(ALPHABET) {
            Mask::equal(&[upper], &[candidate]).copy_if(&mut group, &[value]);
        }
        is_valid = is_valid & Mask::equal(&[group[0] >> 5], &[0]);
        groups.push(group[0] & 31);
    }
    let mut bytes = regroup(&groups[..data_len], 5, 8);
    let (len, checksum) = (5 * data_len / 8, residue(prefix, &groups));
    let padding = bytes.get(len).copied().unwrap_or(0);
    bytes.truncate(len);
    is_valid = is_valid & Mask::equal(&[padding], &[0]);
    is_valid = is_valid & Mask::equal(&checksum.to_le_bytes(), &1u32.to_le_bytes());

    // The caller reports the verdict. The prefix is parsed only now, because a character that is
    // mistyped as the separator makes part of the secret look like the prefix.
    if !is_valid.declassify() {
        return None;
    }
    Some((Hrp::parse(&text[..prefix.len()]).ok()?, bytes))
}

/// The position of the last separator, or the length if there is none.
fn last_separator(text: &[u8]) -> usize {
    let mut position = text.len().to_le_bytes();
    for (index, &character) in text.iter().enumerate() {
        Mask::equal(&[character], &[SEPARATOR]).copy_if(&mut position, &index.to_le_bytes());
    }
    // The alphabet lacks the separator, so in a valid string this is the length of the prefix.
    declassify(&mut position);
    usize::from_le_bytes(position)
}

/// 1 if `character` is one of the 26 letters that begin with `a`, and otherwise 0.
fn is_letter(character: u8, a: u8) -> u8 {
    (u16::from(character.wrapping_sub(a)).wrapping_sub(26) >> 15) as u8
}

/// Cuts values of `from` bits into values of `to` bits. Zeros fill up the last one.
fn regroup(values: &[u8], from: usize, to: usize) -> Zeroizing<Vec<u8>> {
    let len = (values.len() * from).div_ceil(to);
    // The spare capacity lets `encode` append the checksum without leaving a copy behind.
    let mut regrouped = Zeroizing::new(Vec::with_capacity(len + CHECKSUM_LEN));
    regrouped.resize(len, 0);
    for at in 0..values.len() * from {
        let bit = (values[at / from] >> (from - 1 - at % from)) & 1;
        regrouped[at / to] |= bit << (to - 1 - at % to);
    }
    regrouped
}

/// The remainder of the BCH code over the prefix in lower case and the groups of five bits.
fn residue(prefix: &[u8], groups: &[u8]) -> u32 {
    let lower = prefix.iter().map(|&character| character ^ (CASE_BIT * is_letter(character, b'A')));
    let expanded = lower.clone().map(|c| c >> 5).chain(iter::once(0)).chain(lower.map(|c| c & 31));
    expanded.chain(groups.iter().copied()).fold(1, |state, group| {
        let mut next = ((state & 0x1ff_ffff) << 5) ^ u32::from(group);
        for (bit, multiple) in (25..).zip(GENERATOR) {
            let mut term = [0; 4];
            Mask::from_bit((state >> bit) as u8 & 1).copy_if(&mut term, &multiple.to_le_bytes());
            next ^= u32::from_le_bytes(term);
        }
        next
    })
}

#[cfg(test)]
mod tests {
    use age_core::primitives::{bech32_decode, bech32_encode};
    use bech32::{Bech32, Fe32, Fe32IterExt};
    use kemkit_testing::Stream;

    use super::*;

    const PREFIX: Hrp = Hrp::parse_unchecked("AGE-SECRET-KEY-PQ-");

    /// Whether `text` is valid, on which the `bech32` crate must agree, as on what it holds.
    fn is_valid(text: &str) -> bool {
        let read = |prefix: Hrp, bytes: bech32::primitives::decode::ByteIter<'_>| {
            Ok((prefix.as_str().to_owned(), Vec::from_iter(bytes)))
        };
        let theirs = bech32_decode(text, drop, |_| Ok(()), read).ok();
        let ours = decode(text).map(|(prefix, bytes)| (prefix.as_str().to_owned(), bytes.to_vec()));
        assert_eq!(ours, theirs, "{text:?}");
        ours.is_some()
    }

    /// A string with a good checksum, whatever its prefix and its padding.
    fn with_checksum(prefix: Hrp, groups: &[u8]) -> String {
        let groups = groups.iter().map(|&group| Fe32::try_from(group).unwrap());
        groups.with_checksum::<Bech32>(&prefix).chars().collect()
    }

    #[test]
    fn every_length_and_byte_value_agrees_with_the_crate() {
        let mut stream = Stream::new("bech32");
        let seeded = (0..100).chain([2000]).map(|len| stream.bytes(len));
        for bytes in seeded.chain((0..=255).map(|byte| vec![byte; 5])) {
            for prefix in [PREFIX, Hrp::parse_unchecked("A1@[1")] {
                let text = encode(prefix, &bytes);
                assert_eq!(text, bech32_encode(prefix, &bytes).to_uppercase());
                assert!(is_valid(&text) && is_valid(&text.to_lowercase()));
            }
        }
    }

    #[test]
    fn every_wrong_character_and_mixed_case_is_refused() {
        let upper = encode(PREFIX, &Stream::new("errors").bytes(32));
        for good in [upper.to_lowercase(), upper] {
            for at in 0..good.len() {
                let (before, after) = (&good[..at], &good[at + 1..]);
                // The last two become ASCII letters if their case is changed by Unicode's rules.
                for character in (0..=255).map(char::from).chain(['\u{17f}', '\u{212a}']) {
                    let text = format!("{before}{character}{after}");
                    assert_eq!(is_valid(&text), text == good);
                }
                for text in [before, after, &format!("{before}{after}")] {
                    assert!(!is_valid(text));
                }
            }
        }
    }

    #[test]
    fn padding_is_at_most_four_bits_of_zeros() {
        for len in 1..=16 {
            for last in 0..32 {
                let groups = [vec![31; len - 1], vec![last]].concat();
                let bits = 5 * len % 8;
                let is_canonical = bits <= 4 && last % (1 << bits) == 0;
                assert_eq!(is_valid(&with_checksum(PREFIX, &groups)), is_canonical);
            }
        }
    }

    #[test]
    fn a_string_past_the_limit_is_refused() {
        let text = |prefix| with_checksum(Hrp::parse_unchecked(prefix), &[0; MAX_LEN - 8]);
        assert!(is_valid(&text("a")));
        assert!(decode(&text("ab")).is_none());
    }

    #[test]
    fn a_prefix_may_be_long_but_not_empty() {
        let text = |prefix: &str| with_checksum(Hrp::parse_unchecked(prefix), &[]);
        assert!(is_valid(&text(&"a".repeat(83))));
        assert!(!is_valid(&text("")));
    }
}
