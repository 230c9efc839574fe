//! How an armored file sits in its text, so that a rekeyed one can take its place.

use std::cell::RefCell;
use std::rc::Rc;

/// What follows BEGIN and END.
pub const ARMOR_LABEL: &str = "AGE ENCRYPTED FILE";

/// Every line gets the first one's indent, so without a limit a file could grow a thousandfold.
const MAX_INDENT: usize = 80;

/// The reader fills it in, and reaches the text after the block only when the writer is well under way.
pub(crate) type SharedLayout = Rc<RefCell<Layout>>;

pub(crate) struct Layout {
    /// All up to the dashes of BEGIN.
    pub before: Vec<u8>,
    /// A line's end, and the next line's indent.
    pub line_break: Vec<u8>,
    /// All after the dashes of END.
    pub after: Vec<u8>,
}

/// The bare block, as age writes it.
impl Default for Layout {
    fn default() -> Self {
        Self { before: Vec::new(), line_break: b"\n".into(), after: b"\n".into() }
    }
}

impl Layout {
    /// Takes the line end and the indent from the blank `space` between two lines.
    pub fn break_lines_as(&mut self, space: &[u8]) {
        let indent_len = space.iter().rev().take_while(|byte| !b"\r\n".contains(byte)).count();
        let (lines, indent) = space.split_at(space.len() - indent_len);
        let line_end: &[u8] = match lines {
            [.., b'\r', b'\n'] => b"\r\n",
            [.., b'\r'] => b"\r",
            _ => b"\n",
        };
        self.line_break = [line_end, &indent[..indent_len.min(MAX_INDENT)]].concat();
    }
}
