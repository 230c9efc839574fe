//! Private keys that are given as arguments by mistake, and must not be repeated in a message.
//!
//! A PEM block or an age identity is unmistakable, and is refused before the arguments are parsed.
//! Hex or base64 may be a seed but also a file's name, so it is accepted and hidden in messages.
//! The command and the plugin share this file.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{Write, stderr};
use std::path::Path;
use std::process::exit;
use std::sync::LazyLock;

use clap::Parser;
use kemkit_wire::pem;

const HIDDEN: &str = "(hidden: it looks like a private key)";
/// A message that has this many consecutive characters of a suspected key is quoting it. Whole
/// arguments cannot be searched for, because messages cut them short and split them at `=`.
const QUOTE_LEN: usize = 16;

/// Every run of `QUOTE_LEN` characters in the arguments that may be keys.
static QUOTES: LazyLock<HashSet<Vec<char>>> = LazyLock::new(|| {
    let mut quotes = HashSet::new();
    for argument in std::env::args_os().skip(1).filter(|argument| may_be_key(argument)) {
        let characters = Vec::from_iter(argument.to_string_lossy().chars());
        quotes.extend(characters.windows(QUOTE_LEN).map(<[char]>::to_vec));
    }
    quotes
});

/// Parses the command line, or reports a mistake in it and exits with status 2. The error that it
/// returns is the help or the version, for the caller to print.
pub fn parse<T: Parser>() -> Result<T, clap::Error> {
    // An unquoted `$(cat key)` arrives as many arguments.
    let all = Vec::from_iter(std::env::args_os().skip(1)).join(OsStr::new(" "));
    let all = all.as_encoded_bytes();
    if has_private_pem(all) || count_identities(all) > 0 {
        fail(
            "error: an argument is a private key, which other users of this computer can see \
             there; give the name of its file instead\n",
        );
    }
    match T::try_parse() {
        Err(error) if error.use_stderr() && QUOTES.is_empty() => error.exit(),
        Err(error) if error.use_stderr() => {
            // Removing the colours would also remove a raw key's control characters, so it comes last.
            let message = hide_keys(&error.render().ansi().to_string());
            fail(&clap::builder::StyledStr::from(message).to_string())
        }
        parsed => parsed,
    }
}

fn fail(message: &str) -> ! {
    let _ = stderr().write_all(message.as_bytes());
    exit(2)
}

/// Whether `text` has a BEGIN or END line of a private key, of any program.
pub fn has_private_pem(text: &[u8]) -> bool {
    pem::boundaries(text).any(|boundary| boundary.label.contains("PRIVATE KEY"))
}

/// The number of age identities in `text`, of any kind. A file named after one is not counted.
pub fn count_identities(text: &[u8]) -> usize {
    let is_identity = |word: &&[u8]| {
        let has =
            |prefix: &[u8]| word.windows(prefix.len()).any(|w| w.eq_ignore_ascii_case(prefix));
        let data = word.rsplit(|&byte| byte == b'-').next().unwrap_or_default();
        data.len() >= 20 && data[0] == b'1' && (has(b"AGE-SECRET-KEY-") || has(b"AGE-PLUGIN-"))
    };
    text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'-').filter(is_identity).count()
}

/// Whether `argument`, or the value in `--flag=value` or `-fvalue`, looks like a key and is no file.
fn may_be_key(argument: &OsStr) -> bool {
    let text = argument.to_string_lossy();
    let value = match text.strip_prefix('-') {
        Some(long) if long.starts_with('-') => {
            long.split_once('=').map_or(long, |(_, value)| value)
        }
        Some(short) => short.get(1..).unwrap_or(short).trim_start_matches('='),
        None => &text,
    };
    (is_hex(value) || is_base64(value) || is_binary(value))
        && !Path::new(value).exists()
        && !Path::new(argument).exists()
}

/// The shortest line of a key in a hex dump, which is OpenSSL's, has 30 digits.
fn is_hex(text: &str) -> bool {
    let text =
        text.replace("0x", "").replace(|c: char| c.is_whitespace() || ":,\"'".contains(c), "");
    text.len() >= 30 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A path can be valid base64 too, but random bytes give many more capital letters.
fn is_base64(text: &str) -> bool {
    let digits = Vec::from_iter(text.bytes().filter(|byte| !byte.is_ascii_whitespace()));
    let is_common =
        |class: fn(&u8) -> bool| 8 * digits.iter().filter(|d| class(d)).count() >= digits.len();
    digits.len() >= 32
        && digits.iter().all(|digit| digit.is_ascii_alphanumeric() || b"+/-_=".contains(digit))
        && is_common(u8::is_ascii_uppercase)
        && is_common(u8::is_ascii_lowercase)
}

/// A raw seed has many bytes that are not text. A name in another encoding has few.
fn is_binary(text: &str) -> bool {
    text.chars().filter(|&c| c == char::REPLACEMENT_CHARACTER || c.is_control()).count() >= 6
}

/// Replaces each part of `message` that quotes an argument which may be a key.
pub fn hide_keys(message: &str) -> String {
    if QUOTES.is_empty() {
        return message.to_owned();
    }
    let characters = Vec::from_iter(message.chars());
    let mut is_quoted = vec![false; characters.len()];
    for (start, run) in characters.windows(QUOTE_LEN).enumerate() {
        if QUOTES.contains(run) {
            is_quoted[start..start + QUOTE_LEN].fill(true);
        }
    }
    let marked = Vec::from_iter(characters.into_iter().zip(is_quoted));
    let mut shown = String::new();
    for stretch in marked.chunk_by(|a, b| a.1 == b.1) {
        // A fingerprint may be given as bare hex, and is public.
        match stretch[0].1 && !shown.ends_with("sha256:") {
            true => shown.push_str(HIDDEN),
            false => shown.extend(stretch.iter().map(|&(c, _)| c)),
        }
    }
    shown
}
