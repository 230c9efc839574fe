//! What a member is called. A name is for people, and no hash covers it.

use std::fmt;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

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
    let is_blank = || BLANK.iter().any(|range| (range.start()..=range.end()).contains(&c));
    matches!(c, ' '..='~') || is_printable() && !is_blank()
}

/// The characters that are drawn as nothing, though some count as letters, marks or symbols.
/// U+2800 is the Braille pattern with no dots.
static BLANK: LazyLock<ClassUnicode> = LazyLock::new(|| {
    let class = regex_syntax::parse(r"[\p{Default_Ignorable_Code_Point}\u{2800}]");
    match class.map(|class| class.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        _ => unreachable!("the pattern is a class of characters"),
    }
});
