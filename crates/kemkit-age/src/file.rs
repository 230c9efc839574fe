//! Encrypting and decrypting a stream.

use std::cell::OnceCell;
use std::io::{self, BufRead, BufReader, Read, Write};

use age::{DecryptError, Decryptor, Identity};
use age_core::format::{FileKey, Stanza};
use kemkit::any::DecapsulationKey;
use kemkit_kernels::protect;

use crate::header::{MAGIC, ReadAhead};
use crate::input::{Buffered, Input};
use crate::native::Native;
use crate::new_header::write_header;
use crate::payload::{self, PayloadKey};
use crate::streams::{NonceTap, Source};
use crate::strings::ensure_usable;
use crate::{Error, Recipients, armor, stanza};

/// The allowance, in bytes, for the stack on which a header's code leaves a file's keys.
const HEADER_STACK: usize = 32 << 10;

/// Encrypts `input` to `output`, in bounded memory.
///
/// If `input` fills large buffers, as a file or a slice does, its chunks are sealed on all cores.
/// Only the calling thread reads and writes, and the other threads have ended when this returns.
pub fn encrypt(recipients: &Recipients, input: impl Read, output: impl Write) -> Result<(), Error> {
    let input = Buffered::new(input);
    encrypt_polling(recipients, &input, &|| input.is_ready(), output)
}

/// Like [`encrypt`], for a caller that can tell when the next read of `input` will not wait. Then
/// reading overlaps the other work too.
pub fn encrypt_polling(
    recipients: &Recipients,
    input: impl Read,
    is_ready: &dyn Fn() -> bool,
    mut output: impl Write,
) -> Result<(), Error> {
    let key = protect!(HEADER_STACK, || write_header(recipients, &mut output))?;
    payload::seal(&key, Input { reader: &mut Source(input), is_ready }, &mut output)
}

/// Decrypts `input`, binary or armored, with whichever of `keys` it is addressed to.
///
/// Only chunks that pass their tags are written, but an error may come after some: the output is
/// whole only if this succeeds. An age file does not say who made it.
///
/// Unlike age, this passes over other text around an armored file and blank space at the ends of its
/// lines, so many texts stand for one file.
///
/// A binary file is opened on all cores, in the way that [`encrypt`] seals one.
pub fn decrypt(
    keys: &[DecapsulationKey],
    input: impl Read,
    output: impl Write,
) -> Result<(), Error> {
    let input = Buffered::new(input);
    decrypt_polling(keys, &input, &|| input.is_ready(), output)
}

/// Like [`decrypt`], for a caller that can tell when the next read of `input` will not wait.
pub fn decrypt_polling(
    keys: &[DecapsulationKey],
    input: impl Read,
    is_ready: &dyn Fn() -> bool,
    mut output: impl Write,
) -> Result<(), Error> {
    keys.iter().try_for_each(|key| ensure_usable(key.algorithm()))?;
    let (mut input, mut start) = (Source(input), Vec::new());
    (&mut input).take(MAGIC.len() as u64).read_to_end(&mut start).map_err(Error::from_io)?;
    let is_binary = MAGIC.starts_with(&start) && !start.is_empty();
    let input = io::Cursor::new(start).chain(input);
    if is_binary {
        decrypt_binary(keys, &mut BufReader::new(input), is_ready, &mut output)
    } else {
        // One read of the decoded bytes can be many reads of the text, and any of those may wait.
        decrypt_binary(keys, &mut armor::decode(input)?, &|| false, &mut output)
    }
}

fn decrypt_binary(
    keys: &[DecapsulationKey],
    file: &mut dyn BufRead,
    is_ready: &dyn Fn() -> bool,
    output: &mut dyn Write,
) -> Result<(), Error> {
    let key = protect!(HEADER_STACK, || read_header(keys, file))?;
    payload::open(&key, Input { reader: file, is_ready }, output)
}

/// Reads all that comes before the payload's first chunk, and checks the header's MAC.
fn read_header(keys: &[DecapsulationKey], file: &mut dyn BufRead) -> Result<PayloadKey, Error> {
    let natives = keys.iter().filter(|key| !key.algorithm().is_multi_recipient());
    let natives = Vec::from_iter(natives.map(Native));
    let shared = (natives.len() < keys.len()).then_some(Shared(keys));
    let shared = shared.iter().map(|shared| shared as &dyn Identity);
    let identities = shared.chain(natives.iter().map(|native| native as _));

    let mut file = NonceTap::new(ReadAhead::new(file)?);
    let decryptor = Decryptor::new_buffered(&mut file).map_err(header_error)?;
    if decryptor.is_scrypt() {
        return Err(Error::Passphrase);
    }
    let all = AllIdentities { identities: identities.collect(), file_key: OnceCell::new() };
    decryptor.decrypt(std::iter::once(&all as _)).map_err(header_error)?;
    Ok(PayloadKey::derive(all.file_key.get().ok_or(Error::NotAddressed)?, &file.nonce))
}

fn header_error(error: DecryptError) -> Error {
    match error {
        DecryptError::NoMatchingKeys => Error::NotAddressed,
        DecryptError::Io(error) => Error::from_io(error),
        _ => Error::DamagedHeader,
    }
}

/// Presents several identities to the `age` crate as one, and keeps the file key that they find.
struct AllIdentities<'a> {
    identities: Vec<&'a dyn Identity>,
    file_key: OnceCell<FileKey>,
}

impl Identity for AllIdentities<'_> {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        self.unwrap_stanzas(std::slice::from_ref(stanza))
    }

    fn unwrap_stanzas(&self, stanzas: &[Stanza]) -> Option<Result<FileKey, DecryptError>> {
        let found = self.identities.iter().find_map(|identity| identity.unwrap_stanzas(stanzas))?;
        Some(found.map(|key| stanza::copy_of(self.file_key.get_or_init(|| key))))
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
