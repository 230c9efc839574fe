//! An authority's private key.

use kemkit::RandomSource;
use kemkit_kernels::protect;
use kemkit_kernels::protect::allowance;
use p256::ecdsa;
use p256::ecdsa::signature::Keypair;
use p256::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey};
use x509_cert::builder::{self, Builder};
use x509_cert::der::asn1::BitString;
use x509_cert::der::pem::LineEnding;
use x509_cert::der::{Document, SecretDocument};
use zeroize::Zeroizing;

use super::algorithm::SignatureAlgorithm;
use super::error::Error;
use super::ml_dsa;

/// The stack that P-256 and the encoders use. ML-DSA wipes its own.
const STACK: usize = allowance(96);

pub(super) enum SigningKey {
    MlDsa(ml_dsa::Key),
    EcdsaP256(Box<ecdsa::SigningKey>),
}

impl SigningKey {
    pub fn generate(
        algorithm: SignatureAlgorithm,
        rng: &mut dyn RandomSource,
    ) -> Result<Self, Error> {
        protect!(STACK, || {
            let mut seed = [0; 32];
            rng.fill(&mut seed).map_err(|_| Error::Randomness)?;
            if let Some(set) = algorithm.ml_dsa() {
                return Ok(Self::MlDsa(ml_dsa::Key::from_seed(set, &seed)));
            }
            // One seed in 2³² is not below the group's order. Two in a row mean that the source of
            // randomness is broken.
            let key = ecdsa::SigningKey::from_slice(&seed).ok().or_else(|| {
                rng.fill(&mut seed).ok()?;
                ecdsa::SigningKey::from_slice(&seed).ok()
            });
            Ok(Self::EcdsaP256(key.ok_or(Error::Randomness)?.into()))
        })
    }

    pub fn from_pkcs8(der: &[u8]) -> Result<Self, Error> {
        let ecdsa = || Some(Self::EcdsaP256(ecdsa::SigningKey::from_pkcs8_der(der).ok()?.into()));
        protect!(STACK, || match ml_dsa::Key::from_pkcs8(der) {
            Some(key) => key.map(Self::MlDsa),
            None => ecdsa()
                .ok_or_else(|| Error::unsupported("a key that is neither ML-DSA nor ECDSA P-256")),
        })
    }

    pub fn to_pkcs8(&self) -> Result<SecretDocument, Error> {
        protect!(STACK, || match self {
            Self::MlDsa(key) => key.to_pkcs8_der(),
            Self::EcdsaP256(key) => key.to_pkcs8_der(),
        })
        .map_err(Error::malformed)
    }

    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        let der = self.to_pkcs8()?;
        protect!(STACK, || der.to_pem("PRIVATE KEY", LineEnding::LF)).map_err(Error::malformed)
    }

    pub fn spki(&self) -> Result<Vec<u8>, Error> {
        let der = match self {
            Self::MlDsa(key) => key.verifying_key().to_public_key_der(),
            Self::EcdsaP256(key) => key.verifying_key().to_public_key_der(),
        };
        der.map(Document::into_vec).map_err(Error::malformed)
    }

    pub fn sign<B: Builder>(&self, mut builder: B) -> builder::Result<B::Output> {
        match self {
            Self::MlDsa(key) => {
                let signature = key.sign(&builder.finalize(key)?);
                builder.assemble(BitString::new(0, signature)?, key)
            }
            Self::EcdsaP256(key) => {
                protect!(STACK, || builder.build::<_, ecdsa::DerSignature>(&**key))
            }
        }
    }
}
