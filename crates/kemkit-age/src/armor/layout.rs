//! How an armored file sits in its text, so that a rekeyed one can take its place.

use std::sync::{Arc, OnceLock};

/// What follows BEGIN and END.
pub const ARMOR_LABEL: &str = "AGE ENCRYPTED FILE";
pub(super) const BEGIN: &[u8] = b"-----BEGIN AGE ENCRYPTED FILE-----";
pub(super) const END: &[u8] = b"-----END AGE ENCRYPTED FILE-----";

/// Every line gets the first one's indent, so without a limit a file could grow a thousandfold.
const MAX_INDENT: usize = 80;

/// The decoder fills it in, and reaches the text after the block only when the writer is well under way.
pub(crate) type SharedLayout = Arc<Layout>;

/// A part that is not set is as in the bare block that age writes.
#[derive(Default)]
pub(crate) struct Layout {
    before: OnceLock<Vec<u8>>,
    line_break: OnceLock<Vec<u8>>,
    after: OnceLock<Vec<u8>>,
}

impl Layout {
    /// All up to the dashes of BEGIN.
    pub fn before(&self) -> &[u8] {
        self.before.get().map_or(b"", Vec::as_slice)
    }

    /// A line's end, and the next line's indent.
    pub fn line_break(&self) -> &[u8] {
        self.line_break.get().map_or(b"\n", Vec::as_slice)
    }

    /// All after the dashes of END.
    pub fn after(&self) -> &[u8] {
        self.after.get().map_or(b"\n", Vec::as_slice)
    }

    pub(super) fn begin_after(&self, text: &[u8]) {
        self.before.get_or_init(|| text.into());
    }

    pub(super) fn end_with(&self, text: &[u8]) {
        self.after.get_or_init(|| text.into());
    }

    /// Takes the line end and the indent from the blank `space` between two lines. Only the first
    /// call counts.
    pub(super) fn break_lines_as(&self, space: &[u8]) {
        self.line_break.get_or_init(|| {
            let indent_len = space.iter().rev().take_while(|byte| !b"\r\n".contains(byte)).count();
            let (lines, indent) = space.split_at(space.len() - indent_len);
            let line_end: &[u8] = match lines {
                [.., b'\r', b'\n'] => b"\r\n",
                [.., b'\r'] => b"\r",
                _ => b"\n",
            };
            [line_end, &indent[..indent_len.min(MAX_INDENT)]].concat()
        });
    }
}
