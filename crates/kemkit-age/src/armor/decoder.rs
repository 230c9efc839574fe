//! Finding an armored file in a mail or a note, and decoding it, as the text comes in.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::{Encoding, UTF_8};
use kemkit_wire::pem;

use super::layout::{ARMOR_LABEL, BEGIN, END, SharedLayout};
use crate::format::{BYTES_PER_LINE, COLUMNS};
use crate::limits::MAX_TEXT;
use crate::{Error, mangled};

/// Where in the text the next line is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    BeforeBlock,
    InBlock,
    /// After a line that is short or padded, which only END may follow.
    AtEnd,
    AfterBlock,
}

pub(crate) struct Decoder {
    utf16: Option<encoding_rs::Decoder>,
    /// Whether the text begins with a block, but in an encoding that is not read.
    is_mangled: bool,
    place: Place,
    /// All that has come since the last visible character of the block so far.
    text: Vec<u8>,
    /// Where in `text` the unfinished line begins.
    line_start: usize,
    /// How much more may come before the block's next line must have ended.
    room: usize,
    pub layout: SharedLayout,
}

impl Decoder {
    /// A decoder for a file that begins with `start`. It is given what follows any byte order mark.
    pub fn new(start: &[u8]) -> Self {
        let utf16 = Encoding::for_bom(start).filter(|&(encoding, _)| encoding != UTF_8);
        Self {
            utf16: utf16.map(|(encoding, _)| encoding.new_decoder_without_bom_handling()),
            is_mangled: mangled::begins_in_another_encoding(start, b"-----BEGIN AGE"),
            place: Place::BeforeBlock,
            text: Vec::new(),
            line_start: 0,
            room: MAX_TEXT,
            layout: SharedLayout::default(),
        }
    }

    /// Appends to `binary` what the next `bytes` of the text complete. If it fails, `binary` has all
    /// the lines before the fault.
    pub fn update(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        binary: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let mut utf8 = String::new();
        let text = match &mut self.utf16 {
            Some(decoder) => {
                utf8.reserve(
                    decoder.max_utf8_buffer_length(bytes.len()).ok_or(Error::OutOfMemory)?,
                );
                // With that much room, it takes all of the bytes.
                let _ = decoder.decode_to_string(bytes, &mut utf8, is_last);
                utf8.as_bytes()
            }
            None => bytes,
        };
        // CRLF gives an extra blank line, which is skipped like any other.
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        for part in text.split_inclusive(is_line_end) {
            let room = self.room.checked_sub(part.len());
            self.room = room.ok_or_else(|| self.unless_blockless(Error::TooMuchText))?;
            self.text.extend_from_slice(part);
            if part.last().is_some_and(is_line_end) {
                self.end_line(binary)?;
            }
        }
        if is_last { self.finish(binary) } else { Ok(()) }
    }

    fn finish(&mut self, binary: &mut Vec<u8>) -> Result<(), Error> {
        self.end_line(binary)?;
        if self.place != Place::AfterBlock {
            return Err(self.unless_blockless(Error::Truncated));
        }
        self.layout.end_with(&self.text);
        Ok(())
    }

    /// `error`, unless no block has begun, so that this is no armored file at all.
    fn unless_blockless(&self, error: Error) -> Error {
        match self.place {
            Place::BeforeBlock if self.is_mangled => Error::ChangedEncoding,
            Place::BeforeBlock => Error::NotAge,
            _ => error,
        }
    }

    fn end_line(&mut self, binary: &mut Vec<u8>) -> Result<(), Error> {
        let end = self.line_start + self.text[self.line_start..].trim_ascii_end().len();
        let line = self.text[self.line_start..end].trim_ascii_start();
        let skipped = &self.text[..end - line.len()];
        let next = match self.place {
            Place::BeforeBlock if line == BEGIN => {
                self.layout.begin_after(skipped);
                Some(Place::InBlock)
            }
            // A second armored file must not be ignored silently.
            Place::AfterBlock if has_begin(line) => return Err(Error::SeveralFiles),
            Place::BeforeBlock | Place::AfterBlock => None,
            _ if line.is_empty() => None,
            _ if line == END => Some(Place::AfterBlock),
            Place::AtEnd => return Err(Error::DamagedContents),
            Place::InBlock => {
                self.layout.break_lines_as(skipped);
                Some(decode_line(line, binary)?)
            }
        };
        if let Some(place) = next {
            self.text.drain(..end);
            (self.place, self.room) = (place, MAX_TEXT);
        }
        self.line_start = self.text.len();
        Ok(())
    }
}

fn has_begin(line: &[u8]) -> bool {
    pem::boundaries(line).any(|boundary| boundary.begins && boundary.label == ARMOR_LABEL)
}

/// Appends the bytes of a line of canonical base64, and returns the place of the next line.
fn decode_line(line: &[u8], binary: &mut Vec<u8>) -> Result<Place, Error> {
    let mut bytes = [0; BYTES_PER_LINE];
    let len = BASE64_STANDARD.decode_slice(line, &mut bytes).ok().filter(|_| line.len() <= COLUMNS);
    let decoded = &bytes[..len.ok_or(Error::DamagedContents)?];
    binary.extend_from_slice(decoded);
    Ok(if decoded.len() == bytes.len() { Place::InBlock } else { Place::AtEnd })
}
