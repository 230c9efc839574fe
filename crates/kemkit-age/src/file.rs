//! Encrypting and decrypting a stream.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use age::{DecryptError, Decryptor, Identity};
use age_core::format::{FileKey, Stanza};
use kemkit::any::DecapsulationKey;
use zeroize::Zeroizing;

use crate::header::{MAGIC, ReadAhead};
use crate::{Error, Recipients, armor, identity_string, stanza};

/// The format's chunk.
const CHUNK_LEN: usize = 64 << 10;

/// Encrypts `input` to `output`, a chunk at a time.
pub fn encrypt(recipients: &Recipients, input: impl Read, output: impl Write) -> Result<(), Error> {
    // The header is written in many small pieces.
    let output = io::BufWriter::new(output);
    let mut writer = recipients.encryptor()?.wrap_output(output).map_err(Error::Write)?;
    copy(&mut Source(input), &mut writer)?;
    writer.finish().and_then(|mut output| output.flush()).map_err(Error::Write)
}

/// Decrypts `input`, binary or armored, with whichever of `keys` it is addressed to.
///
/// Only chunks that pass their tags are written, but an error may come after some: the output is
/// whole only if this succeeds. An age file does not say who made it.
pub fn decrypt(
    keys: &[DecapsulationKey],
    input: impl Read,
    mut output: impl Write,
) -> Result<(), Error> {
    let identities = keys.iter().map(identity).collect::<Result<Vec<_>, _>>()?;
    let file = ReadAhead::new(binary(Source(input))?)?;
    let decryptor = Decryptor::new_buffered(file).map_err(header_error)?;
    if decryptor.is_scrypt() {
        return Err(Error::Passphrase);
    }
    let mut reader =
        decryptor.decrypt(identities.iter().map(AsRef::as_ref)).map_err(header_error)?;
    copy(&mut reader, &mut output)?;
    output.flush().map_err(Error::Write)
}

fn binary<'a>(mut input: impl Read + 'a) -> Result<Box<dyn BufRead + 'a>, Error> {
    let mut start = Vec::new();
    (&mut input).take(MAGIC.len() as u64).read_to_end(&mut start).map_err(Error::unwrap)?;
    let is_binary = MAGIC.starts_with(&start) && !start.is_empty();
    let input = io::Cursor::new(start).chain(input);
    Ok(if is_binary { Box::new(BufReader::new(input)) } else { Box::new(armor::decode(input)?) })
}

fn copy(input: &mut dyn Read, output: &mut dyn Write) -> Result<(), Error> {
    let mut chunk = Zeroizing::new(vec![0; CHUNK_LEN]);
    loop {
        match input.read(&mut chunk).map_err(Error::unwrap)? {
            0 => return Ok(()),
            len => output.write_all(&chunk[..len]).map_err(Error::Write)?,
        }
    }
}

fn header_error(error: DecryptError) -> Error {
    match error {
        DecryptError::NoMatchingKeys => Error::NotAddressed,
        DecryptError::Io(error) => Error::unwrap(error),
        _ => Error::DamagedHeader,
    }
}

/// Marks the caller's own errors, so that they are not taken for damage to the file.
struct Source<R>(R);

impl<R: Read> Read for Source<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(out) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result.map_err(|error| Error::Read(error).wrap()),
            }
        }
    }
}

fn identity(key: &DecapsulationKey) -> Result<Box<dyn Identity + '_>, Error> {
    if key.algorithm().is_multi_recipient() {
        return Ok(Box::new(Shared(key)));
    }
    // The `age` crate takes its own kind of key only as a string.
    let native = identity_string(key)?.parse::<age::pq::Identity>();
    Ok(Box::new(native.map_err(|cause| Error::InvalidString { cause })?))
}

struct Shared<'a>(&'a DecapsulationKey);

impl Identity for Shared<'_> {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        Some(stanza::unwrap(stanza, self.0)?.map_err(|_| DecryptError::InvalidHeader))
    }
}
