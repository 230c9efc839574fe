//! Recognizing a binary file that a shell, an editor or a transfer has treated as text.
//!
//! Random bytes show these signs too, though seldom. So they mostly explain a file that is refused anyway.

use super::error::Error;

const ENCODING: Error =
    Error::Altered { how: "its encoding was changed, as PowerShell's `>` does" };

/// Refuses bytes that were turned into UTF-8, whatever their size, since a short seed may have become
/// as long as another. Random bytes of this length pass for UTF-8 with a probability below 2⁻⁴⁰.
pub(super) fn ensure_not_utf8(bytes: &[u8]) -> Result<(), Error> {
    match str::from_utf8(bytes) {
        Ok(text) if bytes.len() >= 56 && !text.is_ascii() => Err(match has_binary(text) {
            true => ENCODING,
            false => Error::NotHexOrBase64,
        }),
        // An encoder to ASCII keeps the size, and writes a question mark for each byte above 127.
        Ok(text) if has_binary(text) && 4 * text.matches('?').count() > text.len() => Err(ENCODING),
        _ => Ok(()),
    }
}

fn has_binary(text: &str) -> bool {
    text.contains(|c: char| {
        c.is_control() && !c.is_ascii_whitespace() || c == char::REPLACEMENT_CHARACTER
    })
}

/// What happened to `bytes`, which decode to `text` and have none of the right sizes.
pub(super) fn explain(bytes: &[u8], text: &str, is_right: impl Fn(usize) -> bool) -> Option<Error> {
    let len = bytes.len();
    let line_feeds = bytes.iter().filter(|&&byte| byte == b'\n').count();
    let pairs = bytes.windows(2).filter(|pair| pair == b"\r\n").count();
    let ending = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n"));

    let how = if !has_binary(text) {
        return None;
    } else if ending.is_some_and(|rest| is_right(rest.len())) {
        "a line end was added at its end"
    } else if encoding_rs::Encoding::for_bom(bytes).is_some()
        || !bytes.is_ascii() && bytes == text.as_bytes()
    {
        return Some(ENCODING);
    } else if pairs == line_feeds && (pairs > 2 || (1..=pairs).any(|added| is_right(len - added))) {
        // One or two such pairs may be chance, so the size must confirm them.
        "its line ends were changed to CRLF, as Git or FTP may do on Windows"
    } else if !bytes.contains(&0) && (1..=2 + (len >> 6)).any(|lost| is_right(len + lost)) {
        "it is a little short and has no zero bytes, which a shell's `$(…)` drops"
    } else {
        return None;
    };
    Some(Error::Altered { how })
}
