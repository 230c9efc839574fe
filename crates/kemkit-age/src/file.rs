//! Encrypting and decrypting a stream.

use std::io::{self, BufRead, BufReader, Read, Write};

use age::{DecryptError, Decryptor, Identity};
use age_core::format::{FileKey, Stanza};
use kemkit::any::DecapsulationKey;
use zeroize::Zeroizing;

use crate::header::{MAGIC, ReadAhead};
use crate::native::Native;
use crate::streams::{Sink, Source};
use crate::strings::ensure_usable;
use crate::{Error, Recipients, armor, stanza};

/// The size of a chunk of plaintext in the age format.
const CHUNK_LEN: usize = 64 << 10;

/// Encrypts `input` to `output`, a chunk at a time.
pub fn encrypt(recipients: &Recipients, input: impl Read, output: impl Write) -> Result<(), Error> {
    let (encryptor, mut sink) = (recipients.encryptor()?, Sink::new(output));
    let result = encryptor.wrap_output(&mut sink).map_err(Error::Write).and_then(|mut writer| {
        copy(&mut Source(input), &mut writer)?;
        writer.finish().and_then(Write::flush).map_err(Error::Write)
    });
    sink.failure.map_or(result, |error| Err(Error::Write(error)))
}

/// Decrypts `input`, binary or armored, with whichever of `keys` it is addressed to.
///
/// Only chunks that pass their tags are written, but an error may come after some: the output is
/// whole only if this succeeds. An age file does not say who made it.
///
/// Unlike age, this passes over other text around an armored file and blank space at the ends of its
/// lines, so many texts stand for one file.
pub fn decrypt(
    keys: &[DecapsulationKey],
    input: impl Read,
    mut output: impl Write,
) -> Result<(), Error> {
    keys.iter().try_for_each(|key| ensure_usable(key.algorithm()))?;
    let natives = keys.iter().filter(|key| !key.algorithm().is_multi_recipient());
    let natives = Vec::from_iter(natives.map(Native));
    let shared = (natives.len() < keys.len()).then_some(Shared(keys));
    let shared = shared.iter().map(|shared| shared as &dyn Identity);
    let identities = shared.chain(natives.iter().map(|native| native as _));

    let file = ReadAhead::new(binary(Source(input))?)?;
    let decryptor = Decryptor::new_buffered(file).map_err(header_error)?;
    if decryptor.is_scrypt() {
        return Err(Error::Passphrase);
    }
    let mut reader = decryptor.decrypt(identities).map_err(header_error)?;
    copy(&mut reader, &mut output)?;
    output.flush().map_err(Error::Write)
}

fn binary<'a>(mut input: impl Read + 'a) -> Result<Box<dyn BufRead + 'a>, Error> {
    let mut start = Vec::new();
    (&mut input).take(MAGIC.len() as u64).read_to_end(&mut start).map_err(Error::from_io)?;
    let is_binary = MAGIC.starts_with(&start) && !start.is_empty();
    let input = io::Cursor::new(start).chain(input);
    Ok(if is_binary { Box::new(BufReader::new(input)) } else { Box::new(armor::decode(input)?) })
}

fn copy(input: &mut dyn Read, output: &mut dyn Write) -> Result<(), Error> {
    let mut chunk = Zeroizing::new(vec![0; CHUNK_LEN]);
    loop {
        match input.read(&mut chunk).map_err(Error::from_io)? {
            0 => return Ok(()),
            len => output.write_all(&chunk[..len]).map_err(Error::Write)?,
        }
    }
}

fn header_error(error: DecryptError) -> Error {
    match error {
        DecryptError::NoMatchingKeys => Error::NotAddressed,
        DecryptError::Io(error) => Error::from_io(error),
        _ => Error::DamagedHeader,
    }
}

/// Presents all the mKEM keys in the slice as one identity, so that each stanza is decoded once.
struct Shared<'a>(&'a [DecapsulationKey]);

impl Identity for Shared<'_> {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        self.unwrap_stanzas(std::slice::from_ref(stanza))
    }

    fn unwrap_stanzas(&self, stanzas: &[Stanza]) -> Option<Result<FileKey, DecryptError>> {
        Some(stanza::unwrap(stanzas, self.0)?.map_err(|_| DecryptError::InvalidHeader))
    }
}
