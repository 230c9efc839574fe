//! Writing a header, as the [age specification](https://c2sp.org/age) defines it.
//!
//! The `age` crate can do this too, but it draws the file key itself. It panics if that fails, and under a
//! static glibc it reads a descriptor that the program may since have closed and reused.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::protect;
use secrecy::ExposeSecretMut;

use crate::file_key::FileKey;
use crate::format::write_stanza;
use crate::header::{HEADER_STACK, VERSION_LINE, mac};
use crate::payload::{NONCE_LEN, PayloadKey};
use crate::{Error, Recipients, memory};

/// Draws a file key, and writes all that comes before the payload's first chunk.
pub(crate) fn write_header(
    recipients: &Recipients,
    output: &mut dyn Write,
) -> Result<PayloadKey, Error> {
    protect!(HEADER_STACK, || write_with_new_key(recipients, output))
}

fn write_with_new_key(
    recipients: &Recipients,
    output: &mut dyn Write,
) -> Result<PayloadKey, Error> {
    let (mut file_key, mut nonce) = (FileKey::default(), [0; NONCE_LEN]);
    OsRandom.fill(file_key.expose_secret_mut())?;
    OsRandom.fill(&mut nonce)?;

    // The ciphertexts, their Base64 and the header are made by code that aborts if it cannot allocate.
    // The rest is for the stack of a thread, and for the buffers of the contents.
    if recipients.len() > 32 && !memory::is_available(4 * recipients.header_len() + (4 << 20)) {
        return Err(Error::OutOfMemory);
    }
    let mut header = String::with_capacity(recipients.header_len() + NONCE_LEN);
    header.push_str(VERSION_LINE);
    for stanza in recipients.stanzas(&file_key)? {
        write_stanza(&stanza.tag, &stanza.args, &stanza.body, &mut header);
    }
    let mut header = header.into_bytes();
    header.extend(b"---");
    let mac = BASE64.encode(mac(&file_key, &header));
    header.extend([b" ", mac.as_bytes(), b"\n", &nonce].concat());
    output.write_all(&header).map_err(Error::Write)?;
    Ok(PayloadKey::derive(&file_key, &nonce))
}
