//! Opening age's stanza for a passphrase, as the [age specification](https://c2sp.org/age) defines it.
//!
//! ```text
//! -> scrypt base64(salt) log₂(N)
//! ChaCha20-Poly1305(scrypt(passphrase, label ‖ salt, N, r = 8, p = 1), file key)
//! ```
//!
//! The `age` crate has this stanza too, but it times a trial scrypt for each passphrase, and aborts the
//! process if memory is short.

use zeroize::Zeroizing;

use crate::file_key::{BODY_LEN, FileKey, open_body};
use crate::format::Stanza;
use crate::limits::MAX_WORK_FACTOR;
use crate::stanza::decode_argument;
use crate::{Error, memory};

pub(crate) const TAG: &str = "scrypt";
const LABEL: &[u8] = b"age-encryption.org/v1/scrypt";
/// scrypt's `r`. Each of its `N` blocks has 128 times this many bytes.
const BLOCK_SIZE: u32 = 8;

/// A well-formed stanza, whose work is within the limit.
pub(crate) struct Scrypt<'a> {
    salt: [u8; 16],
    work_factor: u8,
    body: &'a [u8],
}

impl<'a> Scrypt<'a> {
    pub fn parse(stanza: &'a Stanza) -> Result<Self, Error> {
        let ([salt, digits], BODY_LEN) = (&stanza.args[..], stanza.body.len()) else {
            return Err(Error::DamagedHeader);
        };
        let salt = decode_argument(salt).ok_or(Error::DamagedHeader)?;
        if digits.starts_with('0') || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(Error::DamagedHeader);
        }
        let work_factor = digits.parse().ok().filter(|&factor| factor <= MAX_WORK_FACTOR);
        Ok(Self { salt, work_factor: work_factor.ok_or(Error::TooMuchWork)?, body: &stanza.body })
    }

    /// The caller wipes the stack.
    pub fn unwrap(&self, passphrase: &[u8]) -> Result<FileKey, Error> {
        let needed = ((128 * u64::from(BLOCK_SIZE)) << self.work_factor) + (1 << 20);
        let params = scrypt::Params::new(self.work_factor, BLOCK_SIZE, 1).ok();
        let params = params.filter(|_| needed.try_into().is_ok_and(memory::is_available));
        let (salt, mut key) = ([LABEL, &self.salt].concat(), Zeroizing::new([0; 32]));
        scrypt::scrypt(passphrase, &salt, &params.ok_or(Error::OutOfMemory)?, &mut *key)
            .expect("scrypt gives keys of 32 bytes");
        open_body(&key, self.body).ok_or(Error::WrongPassphrase)
    }
}
