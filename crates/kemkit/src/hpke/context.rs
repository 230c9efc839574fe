//! The state that a sender and a receiver both keep, and its operations (RFC 9180, sections 5.2 and 5.3).

use alloc::vec;
use alloc::vec::Vec;

use kemkit_kernels::protect;
use zeroize::Zeroizing;

use super::aead::{NONCE_LEN, Nonce, TAG_LEN};
use super::error::{Error, ensure_at_most};
use super::kdf::{KDF_STACK, Stages};
use super::suite::Suite;

/// The allowance, in bytes, for the stack that an AEAD uses.
const AEAD_STACK: usize = 16 << 10;

pub struct Context {
    kem_id: u16,
    pub suite: Suite,
    /// `key ‖ base_nonce ‖ exporter_secret`. They are on the heap, so that a move leaves no copy.
    secrets: Zeroizing<Vec<u8>>,
    /// The number of messages so far.
    sequence: u64,
}

impl Context {
    /// A context whose secrets the key schedule has yet to fill in.
    pub fn zeroed(kem_id: u16, suite: Suite) -> Self {
        let (key_len, nonce_len) = suite.aead().key_and_nonce_len();
        let secrets = vec![0; key_len + nonce_len + suite.kdf().hash_len()].into();
        Self { kem_id, suite, secrets, sequence: 0 }
    }

    pub fn secrets_mut(&mut self) -> &mut [u8] {
        &mut self.secrets
    }

    pub fn suite_id(&self) -> [u8; 10] {
        let (kdf_id, aead_id) = self.suite.ids();
        let mut id = *b"HPKE\0\0\0\0\0\0";
        id[4..]
            .copy_from_slice([self.kem_id, kdf_id, aead_id].map(u16::to_be_bytes).as_flattened());
        id
    }

    /// The key, and the nonce of the next message. The suite must have an AEAD.
    fn key_and_nonce(&self) -> (&[u8], Nonce) {
        let (key, base_nonce) = self.secrets.split_at(self.suite.aead().key_and_nonce_len().0);
        let mut nonce = Nonce::default();
        nonce[NONCE_LEN - 8..].copy_from_slice(&self.sequence.to_be_bytes());
        nonce.iter_mut().zip(base_nonce).for_each(|(byte, base)| *byte ^= base);
        (key, nonce)
    }

    /// The count must never wrap, because that would repeat a nonce.
    fn next_sequence(&self) -> Result<u64, Error> {
        self.sequence.checked_add(1).ok_or(Error::MessageLimit)
    }

    /// Returns `prefix ‖ ct`, in one allocation.
    pub fn seal(&mut self, prefix: &[u8], aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        let (aead, next) = (self.suite.aead(), self.next_sequence()?);
        aead.ensure_takes(plaintext.len())?;
        let mut sealed = allocate(prefix.len() + plaintext.len() + TAG_LEN)?;
        sealed.extend_from_slice(prefix);
        let tag = protect!(AEAD_STACK, || {
            let (key, nonce) = self.key_and_nonce();
            sealed.extend_from_slice(plaintext);
            aead.seal(key, &nonce, aad, &mut sealed[prefix.len()..])
        })?;
        sealed.extend_from_slice(&tag);
        self.sequence = next;
        Ok(sealed)
    }

    pub fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        let (aead, next) = (self.suite.aead(), self.next_sequence()?);
        aead.ensure_takes(ciphertext.len().saturating_sub(TAG_LEN))?;
        let truncated = Error::Truncated { minimum: TAG_LEN, actual: ciphertext.len() };
        let (body, tag) = ciphertext.split_last_chunk().ok_or(truncated)?;
        let mut text = allocate(body.len())?;
        text.extend_from_slice(body);
        protect!(AEAD_STACK, || {
            let (key, nonce) = self.key_and_nonce();
            aead.open(key, &nonce, aad, &mut text, tag)
        })?;
        self.sequence = next;
        Ok(text)
    }

    pub fn export(&self, exporter_context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        let (kdf, suite_id) = (self.suite.kdf(), &self.suite_id());
        ensure_at_most("export", kdf.max_output_len(), out.len())?;
        let secret = &self.secrets[self.secrets.len() - kdf.hash_len()..];
        protect!(KDF_STACK, || match kdf.stages() {
            Stages::Two(kdf) => kdf.expand(suite_id, secret, "sec", exporter_context, out),
            Stages::Single(kdf) => kdf.derive(suite_id, &[secret], "sec", &[exporter_context], out),
        });
        Ok(())
    }
}

/// An empty buffer with room for a message. Messages can be as large as memory, so this must not abort.
fn allocate(bytes: usize) -> Result<Vec<u8>, Error> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
    Ok(buffer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_number_never_wraps() {
        let at = |sequence| Context { sequence, ..Context::zeroed(0x41, Suite::Sha256Aes128Gcm) };
        let (mut sender, mut receiver) = (at(u64::MAX - 1), at(u64::MAX - 1));
        let last = sender.seal(&[], b"", b"last").unwrap();
        // Every byte of the number enters the nonce.
        for byte in 0..8 {
            let mut other = at((u64::MAX - 1) ^ (2 << (8 * byte)));
            assert_eq!(other.open(b"", &last), Err(Error::Rejected));
        }
        assert_eq!(receiver.open(b"", &last).unwrap(), b"last");
        for _ in 0..2 {
            assert_eq!(sender.seal(&[], b"", b""), Err(Error::MessageLimit));
            assert_eq!(receiver.open(b"", &last), Err(Error::MessageLimit));
        }
        sender.export(b"", &mut [0; 32]).unwrap();
    }

    #[test]
    fn a_failed_allocation_is_an_error() {
        let bytes = usize::MAX;
        assert_eq!(allocate(bytes), Err(Error::OutOfMemory { bytes }));
    }

    #[cfg(target_pointer_width = "64")]
    #[test]
    fn each_aead_has_its_longest_message() {
        for (suite, maximum) in [
            (Suite::Sha256Aes128Gcm, (1 << 36) - 32),
            (Suite::Sha256Aes256Gcm, (1 << 36) - 32),
            (Suite::Sha256ChaCha20Poly1305, (1 << 38) - 65),
        ] {
            let verdicts = [maximum, maximum + 1].map(|len| suite.aead().ensure_takes(len));
            assert_eq!(verdicts, [Ok(()), Err(Error::TooLong)]);
        }
    }
}
