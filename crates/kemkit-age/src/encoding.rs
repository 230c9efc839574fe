//! Telling from a file's first bytes whether it is binary or armored.

use std::io::BufRead;

use crate::header::{Header, MAGIC};
use crate::{Error, armor, mangled};

/// This much of a file, or of its payload, shows how it is encoded.
pub(crate) const PEEK_LEN: usize = 48;

/// Whether `bytes` begin as a binary age file does, even one that has been encoded anew.
pub fn begins_like_age(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || mangled::begins_in_another_encoding(bytes, MAGIC)
}

/// How a file is to be read.
#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    /// The size of the byte order mark, which the reader skips.
    pub mark_len: usize,
    is_armored: bool,
}

impl Encoding {
    /// `start` has [`PEEK_LEN`] bytes, unless the file is shorter.
    pub fn of(start: &[u8]) -> Result<Self, Error> {
        let mark_len = encoding_rs::Encoding::for_bom(start).map_or(0, |(_, len)| len);
        // An editor may have put a byte order mark before a binary file, and changed nothing else.
        let unmarked = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
        if unmarked.starts_with(MAGIC) || MAGIC.starts_with(start) && !start.is_empty() {
            Ok(Self { mark_len, is_armored: false })
        } else if begins_like_age(start) {
            Err(Error::ChangedEncoding)
        } else {
            Ok(Self { mark_len, is_armored: true })
        }
    }

    /// The decoder of the armor, if there is any.
    pub fn decoder(self, start: &[u8]) -> Option<armor::Decoder> {
        self.is_armored.then(|| armor::Decoder::new(start))
    }

    /// Reads the header from the file's binary form.
    pub fn read_header(self, binary: &mut dyn BufRead) -> Result<Header, Error> {
        Header::read(binary).map_err(|error| match error {
            Error::ChangedLineEnds if self.mark_len > 0 && !self.is_armored => {
                Error::ChangedEncoding
            }
            error => error,
        })
    }
}
