//! The key schedule (RFC 9180, section 5.1), and its single-stage form from draft-ietf-hpke-pq.

use core::fmt;

use kemkit_kernels::ct::Secret;

use super::context::Context;
use super::error::{Error, ensure_at_least, ensure_at_most};
use super::kdf::{MAX_HASH_LEN, MAX_PREFIXED_LEN, SingleStage, Stages, TwoStage, encode_len};
use super::kem::kem_id;
use super::suite::Suite;
use crate::SharedSecret;
use crate::any::Algorithm;

const MODE_BASE: u8 = 0;
const MODE_PSK: u8 = 1;

/// A pre-shared key and its identifier, for HPKE's PSK mode.
///
/// A message then opens only with both the private key and this key, which shows that the sender has it.
#[derive(Clone, Copy)]
pub struct Psk<'a> {
    key: &'a [u8],
    id: &'a [u8],
}

impl<'a> Psk<'a> {
    /// `key` must have at least 32 random bytes, so a password will not do. `id` is not secret, and
    /// must not be empty.
    pub fn new(key: &'a [u8], id: &'a [u8]) -> Result<Self, Error> {
        ensure_at_least("pre-shared key", 32, key.len())?;
        ensure_at_least("pre-shared key's identifier", 1, id.len())?;
        Ok(Self { key, id })
    }
}

impl fmt::Debug for Psk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Psk(..)")
    }
}

/// The inputs of the key schedule except the shared secret, checked so that the KEM never runs in vain.
pub struct Schedule<'a> {
    kem_id: u16,
    suite: Suite,
    mode: u8,
    /// In base mode the key and the identifier are empty.
    psk: Psk<'a>,
    info: &'a [u8],
}

impl<'a> Schedule<'a> {
    pub fn new(
        algorithm: Algorithm,
        suite: Suite,
        info: &'a [u8],
        psk: Option<Psk<'a>>,
    ) -> Result<Self, Error> {
        let kem_id = kem_id(algorithm)?;
        let (mode, psk) = psk.map_or((MODE_BASE, Psk { key: &[], id: &[] }), |psk| (MODE_PSK, psk));
        if let Stages::Single(_) = suite.kdf().stages() {
            ensure_at_most("info", MAX_PREFIXED_LEN, info.len())?;
            ensure_at_most("pre-shared key", MAX_PREFIXED_LEN, psk.key.len())?;
            ensure_at_most("pre-shared key's identifier", MAX_PREFIXED_LEN, psk.id.len())?;
        }
        Ok(Self { kem_id, suite, mode, psk, info })
    }

    /// Derives a context. The caller runs this under `protect!`, together with the KEM.
    pub fn run(&self, shared_secret: &SharedSecret) -> Context {
        let mut context = Context::zeroed(self.kem_id, self.suite);
        match self.suite.kdf().stages() {
            Stages::Two(kdf) => self.run_two_stage(&kdf, shared_secret.as_bytes(), &mut context),
            Stages::Single(kdf) => {
                self.run_single_stage(&kdf, shared_secret.as_bytes(), &mut context)
            }
        }
        context
    }

    fn run_two_stage(&self, kdf: &TwoStage, shared_secret: &[u8], context: &mut Context) {
        let (suite_id, hash_len) = (&context.suite_id(), self.suite.kdf().hash_len());
        // The RFC's key_schedule_context is mode ‖ psk_id_hash ‖ info_hash.
        let inputs = &mut [self.mode; 1 + 2 * MAX_HASH_LEN][..1 + 2 * hash_len];
        let (psk_id_hash, info_hash) = inputs[1..].split_at_mut(hash_len);
        kdf.extract(suite_id, &[], "psk_id_hash", self.psk.id, psk_id_hash);
        kdf.extract(suite_id, &[], "info_hash", self.info, info_hash);

        let mut secret = Secret::<[u8; MAX_HASH_LEN]>::ZERO;
        let secret = &mut secret[..hash_len];
        kdf.extract(suite_id, shared_secret, "secret", self.psk.key, secret);
        let (key_len, nonce_len) = self.suite.aead().key_and_nonce_len();
        let (key, rest) = context.secrets_mut().split_at_mut(key_len);
        let (base_nonce, exporter_secret) = rest.split_at_mut(nonce_len);
        kdf.expand(suite_id, secret, "key", inputs, key);
        kdf.expand(suite_id, secret, "base_nonce", inputs, base_nonce);
        kdf.expand(suite_id, secret, "exp", inputs, exporter_secret);
    }

    fn run_single_stage(&self, kdf: &SingleStage, shared_secret: &[u8], context: &mut Context) {
        let Self { mode, psk: Psk { key: psk, id }, info, .. } = *self;
        let [psk_len, shared_len, id_len, info_len] =
            [psk, shared_secret, id, info].map(|bytes| encode_len(bytes.len()));
        let secrets = [&psk_len, psk, &shared_len, shared_secret];
        let inputs = [&[mode], &id_len[..], id, &info_len, info];
        kdf.derive(&context.suite_id(), &secrets, "secret", &inputs, context.secrets_mut());
    }
}
