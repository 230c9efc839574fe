//! What a member is called. A name is for people, and no hash covers it.

use std::fmt;
use std::ops::RangeInclusive;

use crate::Error;

/// This is too short for a name to hold a fingerprint's 64 digits.
const MAX_CHARS: usize = 60;

/// One line of visible text, with single spaces between its words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(String);

impl Name {
    /// Tidies the spaces in `text`, and escapes each character that would not show as itself.
    pub fn new(text: &str) -> Result<Self, Error> {
        let name = escape(&Vec::from_iter(text.split_whitespace()).join(" "));
        let cause = match name.chars().count() {
            0 => "the name is empty",
            count if count > MAX_CHARS => "the name has over 60 characters",
            _ if name.to_lowercase().contains("sha256:") => "the name looks like a fingerprint",
            _ => return Ok(Self(name)),
        };
        Err(Error::InvalidString { cause })
    }

    /// The name of each member that was given none.
    pub fn unnamed() -> Self {
        Self("(unnamed)".to_owned())
    }

    /// The name as it is stored and shown.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Escapes the controls, and the invisible characters that could hide or reorder text. Escaping
/// the result again changes nothing.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if is_shown(c) { escaped.push(c) } else { escaped.extend(c.escape_unicode()) }
    }
    escaped
}

fn is_shown(c: char) -> bool {
    // `escape_debug` leaves a combining mark alone only after another character.
    let is_printable = || format!("a{c}").escape_debug().nth(1) == Some(c);
    let is_blank = || BLANK.iter().any(|range| range.contains(&c.into()));
    matches!(c, ' '..='~') || is_printable() && !is_blank()
}

/// The characters that are drawn as nothing, though some count as letters, marks or symbols.
/// They are Unicode's `Default_Ignorable_Code_Point`, and U+2800, the Braille pattern with no dots.
const BLANK: [RangeInclusive<u32>; 18] = [
    0xad..=0xad,
    0x34f..=0x34f,
    0x61c..=0x61c,
    0x115f..=0x1160,
    0x17b4..=0x17b5,
    0x180b..=0x180f,
    0x200b..=0x200f,
    0x202a..=0x202e,
    0x2060..=0x206f,
    0x2800..=0x2800,
    0x3164..=0x3164,
    0xfe00..=0xfe0f,
    0xfeff..=0xfeff,
    0xffa0..=0xffa0,
    0xfff0..=0xfff8,
    0x1bca0..=0x1bca3,
    0x1d173..=0x1d17a,
    0xe0000..=0xe0fff,
];

#[cfg(test)]
mod tests {
    use regex_syntax::hir::{Class, HirKind};

    #[test]
    fn the_blank_characters_are_those_of_unicodes_tables() {
        let parsed = regex_syntax::parse(r"[\p{Default_Ignorable_Code_Point}\u{2800}]").unwrap();
        let HirKind::Class(Class::Unicode(class)) = parsed.kind() else { panic!("{parsed}") };
        let ranges = class.iter().map(|range| u32::from(range.start())..=range.end().into());
        assert_eq!(Vec::from_iter(ranges), super::BLANK);
    }
}
