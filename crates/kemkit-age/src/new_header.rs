//! Writing a header, as the [age specification](https://c2sp.org/age) defines it.
//!
//! The `age` crate can do this too, but it draws the file key itself. It panics if that fails, and under a
//! static glibc it reads a descriptor that the program may since have closed and reused.

use std::io::Write;

use age_core::format::{FileKey, write};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::protect;

use crate::header::{HEADER_STACK, VERSION_LINE, mac};
use crate::payload::{NONCE_LEN, PayloadKey};
use crate::{Error, Recipients};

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
    let file_key = FileKey::try_init_with_mut(|key| OsRandom.fill(key))?;
    let mut nonce = [0; NONCE_LEN];
    OsRandom.fill(&mut nonce)?;

    let mut header = Vec::with_capacity(recipients.header_len() + NONCE_LEN);
    header.extend(VERSION_LINE);
    for stanza in recipients.stanzas(&file_key)? {
        // Writing to a vector cannot fail.
        let _ = write::age_stanza(&stanza.tag, &stanza.args, &stanza.body)((&mut header).into());
    }
    header.extend(b"---");
    let mac = BASE64.encode(mac(&file_key, &header));
    header.extend([b" ", mac.as_bytes(), b"\n", &nonce].concat());
    output.write_all(&header).map_err(Error::Write)?;
    Ok(PayloadKey::derive(&file_key, &nonce))
}
