//! Encrypting and decrypting a stream.

use std::io::{Read, Write};

use kemkit::any::DecapsulationKey;

use crate::input::{Buffered, Input};
use crate::new_header::write_header;
use crate::sealed::Sealed;
use crate::streams::Source;
use crate::strings::ensure_usable;
use crate::{Error, Recipients, payload};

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
    let key = write_header(recipients, &mut output)?;
    payload::seal(&key, Input { reader: &mut Source(input), is_ready }, &mut output)
}

/// Decrypts `input`, binary or armored, with whichever of `keys` it is addressed to.
///
/// Only chunks that pass their tags are written, but an error may come after some: the output is
/// whole only if this succeeds. An age file does not say who made it.
///
/// Unlike age, this passes over other text around an armored file and blank space at the ends of its
/// lines, and reads UTF-16 that has a byte order mark, so many texts stand for one file.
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
    output: impl Write,
) -> Result<(), Error> {
    keys.iter().try_for_each(|key| ensure_usable(key.algorithm()))?;
    let file = Sealed::read(input)?;
    let key = file.unlock(keys, &[])?;
    file.decrypt(&key, is_ready, output)
}
