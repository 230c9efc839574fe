//! Members' signatures: ML-DSA-44.

use std::sync::OnceLock;

use kemkit::RandomSource;
use kemkit_mldsa::{ML_DSA_44, SigningKey};

use crate::format::Digest;
use crate::secret::{SECRET_LEN, Secret};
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
    key: OnceLock<SigningKey>,
}

impl Signer {
    pub fn new(seed: Secret) -> Self {
        Self { seed, key: OnceLock::new() }
    }

    /// The key that a commit gives its author. It follows from the commit's leaf secret, which is all
    /// that the author keeps while the commit is pending.
    pub fn derive(leaf_secret: &Secret) -> Self {
        Self::new(leaf_secret.derive("signing key", &[], SECRET_LEN))
    }

    fn key(&self) -> &SigningKey {
        self.key.get_or_init(|| ML_DSA_44.key_from_seed(self.seed.as_array()))
    }

    pub fn verifying_key(&self) -> VerifyingKey {
        self.key().verifying_key().try_into().expect("the size is ML-DSA-44's")
    }

    pub fn sign(
        &self,
        kind: Kind,
        digest: &Digest,
        rng: &mut dyn RandomSource,
    ) -> Result<Signature, Error> {
        let rnd = Secret::random(SECRET_LEN, rng)?;
        let signature = self.key().sign(digest, &context(kind), rnd.as_array());
        Ok(signature.try_into().expect("the size is ML-DSA-44's"))
    }
}

pub fn verify(
    key: &VerifyingKey,
    kind: Kind,
    digest: &Digest,
    signature: &Signature,
) -> Result<(), Error> {
    let is_valid = ML_DSA_44.verify(key, digest, &context(kind), signature);
    if is_valid { Ok(()) } else { Err(Error::BadSignature { kind }) }
}
