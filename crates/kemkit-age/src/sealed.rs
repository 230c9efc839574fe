//! Reading a file in steps: its header, then its key, and then its contents.
//!
//! Between the steps a caller can ask for a password, if the header shows that one is needed.

use std::io::{self, BufRead, BufReader, Read, Write};

use age_core::format::FileKey;
use kemkit::any::DecapsulationKey;
use kemkit_kernels::protect;

use crate::armor::{self, ArmorWriter, SharedLayout};
use crate::classical::ClassicalKey;
use crate::header::{HEADER_STACK, Header, MAGIC};
use crate::input::Input;
use crate::native::Native;
use crate::new_header::write_header;
use crate::passphrase::Scrypt;
use crate::payload::{self, PayloadKey};
use crate::streams::Source;
use crate::strings::X_WING;
use crate::summary::{self, RecipientKind};
use crate::{Error, Recipients, mangled, stanza, tagged};

/// This much of a file, or of its payload, shows how it is encoded.
const PEEK_LEN: u64 = 48;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Returns the first bytes of `reader`, and a reader that still has them.
fn peek<R: Read>(mut reader: R) -> Result<(Vec<u8>, impl Read), Error> {
    let mut start = Vec::new();
    (&mut reader).take(PEEK_LEN).read_to_end(&mut start).map_err(Error::from_io)?;
    Ok((start.clone(), io::Cursor::new(start).chain(reader)))
}

/// Whether `bytes` begin as a binary age file does, even one that has been encoded anew.
pub fn begins_like_age(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || mangled::begins_in_another_encoding(bytes, MAGIC)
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
        // An editor may have put a byte order mark before a binary file, and changed nothing else.
        if start.strip_prefix(BYTE_ORDER_MARK).is_some_and(|rest| rest.starts_with(MAGIC)) {
            input.read_exact(&mut [0; BYTE_ORDER_MARK.len()]).map_err(Error::from_io)?;
            let mut payload: Box<dyn BufRead> = Box::new(BufReader::new(input));
            let header = Header::read(&mut payload).map_err(|error| match error {
                Error::ChangedLineEnds => Error::ChangedEncoding,
                error => error,
            })?;
            return Ok(Self { header, payload, armor: None });
        }
        let is_binary = start.starts_with(MAGIC) || MAGIC.starts_with(&start) && !start.is_empty();
        let (mut payload, armor): (Box<dyn BufRead>, _) = if is_binary {
            (Box::new(BufReader::new(input)), None)
        } else if begins_like_age(&start) {
            return Err(Error::ChangedEncoding);
        } else {
            let (binary, layout) = armor::decode(input).map_err(|error| match error {
                Error::NotAge if mangled::begins_in_another_encoding(&start, b"-----BEGIN AGE") => {
                    Error::ChangedEncoding
                }
                error => error,
            })?;
            (Box::new(binary), Some(layout))
        };
        Ok(Self { header: Header::read(&mut payload)?, payload, armor })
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
        if self.header.scrypt().is_some() {
            return Err(Error::Passphrase);
        }
        let stanzas = &self.header.stanzas;
        let of = |algorithm| keys.iter().filter(move |key| key.algorithm() == algorithm);
        let shared = || {
            let has_mkem = keys.iter().any(|key| key.algorithm().is_multi_recipient());
            Some(has_mkem.then(|| stanza::unwrap(stanzas, keys))??.or(Err(Error::DamagedHeader)))
        };
        let native = |key| {
            let found = age::Identity::unwrap_stanzas(&Native(key), stanzas)?;
            Some(found.or(Err(Error::DamagedHeader)))
        };
        self.unlock_by(&|| {
            shared()
                .or_else(|| of(X_WING).find_map(native))
                .or_else(|| of(tagged::ALGORITHM).find_map(|key| tagged::unwrap(stanzas, key)))
                .or_else(|| classical.iter().find_map(|key| key.unwrap(stanzas)))
                .unwrap_or(Err(Error::NotAddressed))
        })
    }

    /// Finds the file's key with its passphrase.
    pub fn unlock_with_passphrase(&self, passphrase: &[u8]) -> Result<ContentsKey, Error> {
        let stanza = Scrypt::parse(self.header.scrypt().ok_or(Error::NotAddressed)?)?;
        self.unlock_by(&|| stanza.unwrap(passphrase))
    }

    fn unlock_by(&self, unwrap: &dyn Fn() -> Result<FileKey, Error>) -> Result<ContentsKey, Error> {
        protect!(HEADER_STACK, || self.header.payload_key(&unwrap()?).map(ContentsKey))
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
        let layout = layout.borrow();
        Ok([&layout.before[..], &layout.after].concat())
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
