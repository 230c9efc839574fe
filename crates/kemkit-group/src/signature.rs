//! Members' signatures: ML-DSA-44, from the `ml-dsa` crate.

use std::sync::OnceLock;

use kemkit::RandomSource;
use ml_dsa::signature::rand_core::{TryCryptoRng, TryRng, utils};
use ml_dsa::{ExpandedSigningKey, MlDsa44};

use crate::format::Digest;
use crate::secret::Secret;
use crate::{Error, Kind};

pub const SIGNATURE_LEN: usize = 2420;
pub type Signature = [u8; SIGNATURE_LEN];
pub type VerifyingKey = [u8; 1312];

/// ML-DSA's context string, so that no signature counts for another kind of message.
fn context(kind: Kind) -> Vec<u8> {
    [b"kemkit group ", kind.name().as_bytes()].concat()
}

pub struct Signer {
    pub seed: Secret,
    /// The key is expanded when it is first needed, because most commands sign nothing.
    key: OnceLock<Box<ExpandedSigningKey<MlDsa44>>>,
}

impl Signer {
    pub fn new(seed: Secret) -> Self {
        Self { seed, key: OnceLock::new() }
    }

    fn key(&self) -> &ExpandedSigningKey<MlDsa44> {
        let seed = || self.seed.as_bytes().try_into().expect("every seed is made with 32 bytes");
        self.key.get_or_init(|| Box::new(ExpandedSigningKey::from_seed(seed())))
    }

    pub fn verifying_key(&self) -> VerifyingKey {
        self.key().verifying_key().encode().into()
    }

    pub fn sign(
        &self,
        kind: Kind,
        digest: &Digest,
        rng: &mut dyn RandomSource,
    ) -> Result<Signature, Error> {
        let signature = self.key().sign_randomized(digest, &context(kind), &mut Adapter(rng));
        Ok(signature.map_err(|_| kemkit::Error::Randomness)?.encode().into())
    }
}

pub fn verify(
    key: &VerifyingKey,
    kind: Kind,
    digest: &Digest,
    signature: &Signature,
) -> Result<(), Error> {
    let key = ml_dsa::VerifyingKey::<MlDsa44>::decode(key.into());
    match ml_dsa::Signature::decode(signature.into()) {
        Some(signature) if key.verify_with_context(digest, &context(kind), &signature) => Ok(()),
        _ => Err(Error::BadSignature { kind }),
    }
}

struct Adapter<'a>(&'a mut dyn RandomSource);

impl TryRng for Adapter<'_> {
    type Error = kemkit::Error;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.0.fill(bytes)
    }
}

impl TryCryptoRng for Adapter<'_> {}
