//! An armored file as a reader of the binary one.

use std::io::{self, BufRead, Read};

use super::decoder::Decoder;
use crate::Error;

pub(crate) struct ArmorReader<R> {
    text: R,
    decoder: Decoder,
    binary: Vec<u8>,
    /// How much of `binary` has been read.
    sent: usize,
    /// A fault is reported only once all that precedes it has been read.
    fault: Option<Error>,
    has_ended: bool,
}

impl<R: BufRead> ArmorReader<R> {
    pub fn new(text: R, decoder: Decoder) -> Self {
        Self { text, decoder, binary: Vec::new(), sent: 0, fault: None, has_ended: false }
    }
}

impl<R: BufRead> Read for ArmorReader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.sent == self.binary.len() {
            if let Some(fault) = &mut self.fault {
                // A later read must fail too, and not look like the end.
                return Err(std::mem::replace(fault, Error::DamagedContents).into_io());
            } else if self.has_ended {
                break;
            }
            self.binary.clear();
            self.sent = 0;
            let text = self.text.fill_buf()?;
            let len = text.len();
            self.has_ended = len == 0;
            self.fault = self.decoder.update(text, self.has_ended, &mut self.binary).err();
            self.text.consume(len);
        }
        let len = (&self.binary[self.sent..]).read(out)?;
        self.sent += len;
        Ok(len)
    }
}
