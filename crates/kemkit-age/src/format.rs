//! A stanza's text, as the [age specification](https://c2sp.org/age) defines it.
//!
//! ```text
//! -> TAG ARGUMENT…
//! base64(body), in lines of 64 characters and then a shorter one
//! ```
//!
//! The `age-core` crate has this too, and the tests compare with it. But it brings a second ML-KEM
//! and HPKE with it, and leaves copies of a body, which for a plugin is a file's key.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use zeroize::Zeroizing;

/// The characters in a full line of base64, in a stanza's body or in armor.
pub(crate) const COLUMNS: usize = 64;
/// The bytes that such a line encodes.
pub(crate) const BYTES_PER_LINE: usize = 48;

pub(crate) struct Stanza {
    pub tag: String,
    pub args: Vec<String>,
    pub body: Vec<u8>,
}

impl Stanza {
    /// The stanza that begins `text`, if it is well formed, and the rest of `text`.
    pub fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
        let (first, mut rest) = split_line(text.strip_prefix(b"-> ")?)?;
        let words = str::from_utf8(first).ok()?.split(' ');
        if !words.clone().all(|word| !word.is_empty() && word.bytes().all(|c| c.is_ascii_graphic()))
        {
            return None;
        }

        let mut lines = Vec::new();
        while lines.last().is_none_or(|line: &&[u8]| line.len() == COLUMNS) {
            let (line, after) = split_line(rest).filter(|(line, _)| line.len() <= COLUMNS)?;
            lines.push(line);
            rest = after;
        }
        let (encoded, mut body) = (Zeroizing::new(lines.concat()), Zeroizing::new(Vec::new()));
        BASE64.decode_vec(&encoded, &mut body).ok()?;

        let mut words = words.map(str::to_owned);
        let (tag, body) = (words.next()?, std::mem::take(&mut *body));
        Some((Self { tag, args: words.collect(), body }, rest))
    }
}

fn split_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = text.iter().position(|&byte| byte == b'\n')?;
    Some((&text[..end], &text[end + 1..]))
}

/// Appends a stanza to `text`.
pub(crate) fn write_stanza(tag: &str, args: &[String], body: &[u8], text: &mut String) {
    text.extend(["-> ", tag]);
    text.extend(args.iter().flat_map(|arg| [" ", arg]));
    text.push('\n');
    // The last line is short, even if that leaves it empty.
    let (full, last) = body.split_at(body.len() - body.len() % BYTES_PER_LINE);
    for line in full.chunks(BYTES_PER_LINE).chain([last]) {
        BASE64.encode_string(line, text);
        text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use kemkit_testing::Stream;

    use super::*;

    /// Whether `text` begins with a stanza, on which `age-core` must agree, as on what it holds.
    fn is_valid(text: &[u8]) -> bool {
        let theirs = age_core::format::read::age_stanza(text).ok().map(|(rest, stanza)| {
            let age_core::format::Stanza { tag, args, body } = stanza.into();
            (tag, args, body, rest)
        });
        let ours = Stanza::parse(text).map(|(it, rest)| (it.tag, it.args, it.body, rest));
        assert_eq!(ours, theirs, "{}", text.escape_ascii());
        ours.is_some()
    }

    #[test]
    fn every_change_of_one_byte_is_read_as_age_core_reads_it() {
        for len in [0, 1, 2, 3, 47, 48, 49, 96] {
            let (mut text, body) = (String::new(), Stream::new("body").bytes(len));
            write_stanza("tag", &["a".into(), "bc".into()], &body, &mut text);
            assert_eq!(Stanza::parse(text.as_bytes()).unwrap().0.body, body);

            let text = [text.as_bytes(), b"AAAA\n"].concat();
            for at in 0..text.len() {
                let (before, after) = text.split_at(at);
                assert_eq!(is_valid(before), after.len() <= "AAAA\n".len());
                is_valid(&[before, &after[1..]].concat());
                for byte in 0..=255 {
                    is_valid(&[before, &[byte], after].concat());
                    is_valid(&[before, &[byte], &after[1..]].concat());
                }
            }
        }
    }
}
