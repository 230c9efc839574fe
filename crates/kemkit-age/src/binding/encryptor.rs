//! Encrypting a file whose plaintext comes in pieces.

use std::io::Write;
use std::mem;

use super::{Audience, Failure};
use crate::Error;
use crate::armor::ArmorWriter;
use crate::new_header::write_header;
use crate::payload::{Sealer, sealed_len};

/// The part of the file that the caller has not yet been given.
enum Output {
    Binary(Vec<u8>),
    Armored(ArmorWriter<Vec<u8>>),
}

impl Output {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Binary(bytes) => bytes,
            Self::Armored(writer) => writer,
        }
    }

    fn bytes(&mut self) -> &mut Vec<u8> {
        match self {
            Self::Binary(bytes) => bytes,
            Self::Armored(writer) => writer.output(),
        }
    }
}

/// One file that is being encrypted. Between calls it holds no more than a chunk of it.
pub struct Encryptor {
    sealer: Sealer,
    output: Output,
}

impl Encryptor {
    /// Makes the header, which the first call then returns.
    pub fn new(audience: &Audience, is_armored: bool) -> Result<Self, Failure> {
        let mut output = match is_armored {
            true => Output::Armored(ArmorWriter::bare(Vec::new()).map_err(Error::Write)?),
            false => Output::Binary(Vec::new()),
        };
        let key = write_header(&audience.recipients, output.writer())?;
        Ok(Self { sealer: Sealer::new(key), output })
    }

    /// Takes more plaintext, and returns the next part of the file, which may be empty.
    pub fn update(&mut self, plaintext: &[u8]) -> Result<Vec<u8>, Failure> {
        self.output.bytes().reserve(sealed_len(plaintext.len() as u64) as usize);
        self.sealer.update(plaintext, self.output.writer())?;
        Ok(mem::take(self.output.bytes()))
    }

    /// Returns the rest of the file.
    pub fn finish(mut self) -> Result<Vec<u8>, Failure> {
        self.sealer.finish(self.output.writer())?;
        match self.output {
            Output::Binary(bytes) => Ok(bytes),
            Output::Armored(writer) => Ok(writer.finish().map_err(Error::Write)?),
        }
    }
}
