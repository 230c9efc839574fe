//! Reading a file in steps: its header, then its key, and then its contents.
//!
//! Between the steps a caller can ask for a password, if the header shows that one is needed.

use std::io::{self, BufRead, BufReader, Read, Write};

use kemkit::any::DecapsulationKey;

use crate::armor::{ArmorReader, ArmorWriter, SharedLayout};
use crate::classical::ClassicalKey;
use crate::encoding::{Encoding, PEEK_LEN};
use crate::header::Header;
use crate::input::Input;
use crate::new_header::write_header;
use crate::passphrase::Scrypt;
use crate::payload::{self, PayloadKey};
use crate::streams::Source;
use crate::summary::{self, RecipientKind};
use crate::{Error, Recipients, mangled};

/// Returns the first bytes of `reader`, and a reader that still has them.
fn peek<R: Read>(mut reader: R) -> Result<(Vec<u8>, impl Read), Error> {
    let mut start = Vec::new();
    (&mut reader).take(PEEK_LEN as u64).read_to_end(&mut start).map_err(Error::from_io)?;
    Ok((start.clone(), io::Cursor::new(start).chain(reader)))
}

/// The key to the contents of one file.
pub struct ContentsKey(PayloadKey);

/// An age file whose header has been read.
pub struct Sealed<'a> {
    header: Header,
    payload: Box<dyn BufRead + 'a>,
    /// A binary file has none.
    armor: Option<SharedLayout>,
}

impl<'a> Sealed<'a> {
    /// Reads the header of a binary or an armored file.
    pub fn read(input: impl Read + 'a) -> Result<Self, Error> {
        let (start, mut input) = peek(Source(input))?;
        let encoding = Encoding::of(&start)?;
        input.read_exact(&mut vec![0; encoding.mark_len]).map_err(Error::from_io)?;
        let (input, decoder) = (BufReader::new(input), encoding.decoder(&start));
        let armor = decoder.as_ref().map(|decoder| decoder.layout.clone());
        let mut payload: Box<dyn BufRead> = match decoder {
            Some(decoder) => Box::new(BufReader::new(ArmorReader::new(input, decoder))),
            None => Box::new(input),
        };
        Ok(Self { header: encoding.read_header(&mut payload)?, payload, armor })
    }

    /// Whether the file is text.
    pub fn is_armored(&self) -> bool {
        self.armor.is_some()
    }

    /// Whom the header claims to be for. Only a key can check that.
    pub fn recipients(&self) -> Result<Vec<RecipientKind<'_>>, Error> {
        summary::kinds(&self.header.stanzas)
    }

    /// Whether the file is under a passphrase. It fails if no passphrase would be tried, so that
    /// nobody is asked for one in vain.
    pub fn has_passphrase(&self) -> Result<bool, Error> {
        Ok(self.header.scrypt().map(Scrypt::parse).transpose()?.is_some())
    }

    /// Finds the file's key with whichever of the keys it is addressed to.
    pub fn unlock(
        &self,
        keys: &[DecapsulationKey],
        classical: &[ClassicalKey],
    ) -> Result<ContentsKey, Error> {
        self.header.unlock(keys, classical).map(ContentsKey)
    }

    /// Finds the file's key with its passphrase.
    pub fn unlock_with_passphrase(&self, passphrase: &[u8]) -> Result<ContentsKey, Error> {
        self.header.unlock_with_passphrase(passphrase).map(ContentsKey)
    }

    /// Writes the contents. `is_ready` tells whether the next read of the input is sure not to wait.
    pub fn decrypt(
        mut self,
        key: &ContentsKey,
        is_ready: &dyn Fn() -> bool,
        mut output: impl Write,
    ) -> Result<(), Error> {
        self.with_payload(is_ready, |input| payload::open(&key.0, input, &mut output))
    }

    /// Writes a file of the same contents and the same armor for `recipients`, under a fresh file key.
    /// The plaintext exists only in memory, some chunks at a time.
    ///
    /// It returns the text around the armor, which it has written as it was.
    pub fn rekey(
        mut self,
        key: &ContentsKey,
        recipients: &Recipients,
        is_ready: &dyn Fn() -> bool,
        mut output: impl Write,
    ) -> Result<Vec<u8>, Error> {
        let armor = self.armor.clone();
        let mut write = |output: &mut dyn Write| {
            let new_key = write_header(recipients, output)?;
            self.with_payload(is_ready, |input| payload::reseal(&key.0, &new_key, input, output))
        };
        let Some(layout) = armor else { return write(&mut output).map(|()| Vec::new()) };
        let mut armored = ArmorWriter::new(output, layout.clone()).map_err(Error::Write)?;
        write(&mut armored)?;
        armored.finish().map_err(Error::Write)?;
        Ok([layout.before(), layout.after()].concat())
    }

    /// Fails if the start of the payload shows that the file has been encoded anew.
    pub fn ensure_binary_payload(mut self) -> Result<(), Error> {
        let has_become_text = self.peek_payload()?.0;
        if has_become_text { Err(Error::ChangedEncoding) } else { Ok(()) }
    }

    /// Whether the file is long enough to hold over `len` bytes of contents.
    pub fn holds_over(self, len: u64) -> Result<bool, Error> {
        let sealed_len = payload::sealed_len(len);
        let read = io::copy(&mut self.payload.take(sealed_len + 1), &mut io::sink());
        Ok(read.map_err(Error::from_io)? > sealed_len)
    }

    /// Returns whether the payload looks like text, and a reader of its chunks.
    fn peek_payload(&mut self) -> Result<(bool, impl Read), Error> {
        let (start, chunks) = peek(&mut self.payload)?;
        Ok((mangled::has_become_text(&[&self.header.nonce[..], &start].concat()), chunks))
    }

    fn with_payload(
        &mut self,
        is_ready: &dyn Fn() -> bool,
        open: impl FnOnce(Input) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // One read of the decoded bytes can be many reads of the text, and any of those may wait.
        let is_ready = if self.is_armored() { &|| false } else { is_ready };
        let (has_become_text, mut chunks) = self.peek_payload()?;
        match open(Input { reader: &mut chunks, is_ready }) {
            Err(Error::DamagedContents) if has_become_text => Err(Error::ChangedEncoding),
            result => result,
        }
    }
}
