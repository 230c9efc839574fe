//! The BEGIN and END lines of PEM (RFC 7468), wherever they stand in a text.
//!
//! The search compares a block's contents only with `-`, which base64 lacks, so it takes the same
//! path for every key.

use core::ops::Range;

const DASHES: &[u8] = b"-----";

/// `-----BEGIN LABEL-----` or `-----END LABEL-----`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boundary<'a> {
    /// Whether it is a BEGIN line.
    pub begins: bool,
    /// It ends at the closing dashes, or at the end of the line if they are missing.
    pub label: &'a str,
    /// Where it is in the text, with its dashes.
    pub span: Range<usize>,
}

/// The boundaries in `text`, in order.
pub fn boundaries(text: &[u8]) -> impl Iterator<Item = Boundary<'_>> {
    // Most callers pass one line of base64 at a time, which this rules out fastest.
    let mut position = if text.contains(&b'-') { 0 } else { text.len() };
    core::iter::from_fn(move || {
        loop {
            position += text[position..].iter().position(|&byte| byte == b'-')?;
            match boundary_at(text, position) {
                Some(boundary) => {
                    position = boundary.span.end;
                    return Some(boundary);
                }
                None => position += 1,
            }
        }
    })
}

fn boundary_at(text: &[u8], start: usize) -> Option<Boundary<'_>> {
    let rest = text[start..].strip_prefix(DASHES)?;
    let (begins, rest) = match rest.strip_prefix(b"BEGIN ") {
        Some(rest) => (true, rest),
        None => (false, rest.strip_prefix(b"END ")?),
    };
    let ends_label = |&at: &usize| b"\r\n".contains(&rest[at]) || rest[at..].starts_with(DASHES);
    let (label, rest) = rest.split_at((0..rest.len()).find(ends_label).unwrap_or(rest.len()));
    let end = text.len() - rest.strip_prefix(DASHES).unwrap_or(rest).len();
    let label = label.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    Some(Boundary { begins, label, span: start..end })
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn boundaries_are_found_in_joined_and_damaged_text() {
        let text = "a-b ------BEGIN A-B-----\nAAAA-----END A-B----------BEGIN é\r\n-----END ";
        let found = boundaries(text.as_bytes()).map(|b| (b.begins, b.label, &text[b.span]));
        let expected = [
            (true, "A-B", "-----BEGIN A-B-----"),
            (false, "A-B", "-----END A-B-----"),
            (true, "é", "-----BEGIN é"),
            (false, "", "-----END "),
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }
}
