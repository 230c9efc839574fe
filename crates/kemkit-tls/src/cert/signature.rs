//! The authorities' signatures, from the `ml-dsa` and `p256` crates.

use std::str::FromStr;

use kemkit::RandomSource;
use ml_dsa::signature::{Keypair, Signer, Verifier};
use ml_dsa::{MlDsa44, MlDsa65, MlDsa87, MlDsaParams};
use p256::ecdsa;
use p256::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey};
use rustls_pki_types::{
    AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm, alg_id,
};
use x509_cert::builder::{Builder, CertificateBuilder, profile::BuilderProfile};
use x509_cert::der::{Document, SecretDocument};
use x509_cert::spki::{DynSignatureAlgorithmIdentifier, SignatureBitStringEncoding};
use zeroize::Zeroizing;

use super::algorithm::{ALGORITHMS, SignatureAlgorithm};
use super::error::Error;

impl FromStr for SignatureAlgorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_named = |known: &Self| kemkit_wire::same_name(&known.to_string(), name);
        ALGORITHMS.into_iter().find(is_named).ok_or(Error::UnknownAlgorithm)
    }
}

pub(super) enum SigningKey {
    MlDsa44(Box<ml_dsa::SigningKey<MlDsa44>>),
    MlDsa65(Box<ml_dsa::SigningKey<MlDsa65>>),
    MlDsa87(Box<ml_dsa::SigningKey<MlDsa87>>),
    EcdsaP256(Box<ecdsa::SigningKey>),
}

macro_rules! with_key {
    ($any:expr, $key:ident => $body:expr) => {
        match $any {
            SigningKey::MlDsa44($key) => $body,
            SigningKey::MlDsa65($key) => $body,
            SigningKey::MlDsa87($key) => $body,
            SigningKey::EcdsaP256($key) => $body,
        }
    };
}

impl SigningKey {
    pub fn generate(
        algorithm: SignatureAlgorithm,
        rng: &mut dyn RandomSource,
    ) -> Result<Self, Error> {
        let mut seed = Zeroizing::new([0; 32]);
        rng.fill(&mut *seed).map_err(|_| Error::Randomness)?;
        Ok(match algorithm {
            SignatureAlgorithm::MlDsa44 => {
                Self::MlDsa44(ml_dsa::SigningKey::from_seed((&*seed).into()).into())
            }
            SignatureAlgorithm::MlDsa65 => {
                Self::MlDsa65(ml_dsa::SigningKey::from_seed((&*seed).into()).into())
            }
            SignatureAlgorithm::MlDsa87 => {
                Self::MlDsa87(ml_dsa::SigningKey::from_seed((&*seed).into()).into())
            }
            SignatureAlgorithm::EcdsaP256 => {
                // One seed in 2³² is not below the group's order. Two in a row mean that the
                // source of randomness is broken.
                let key = ecdsa::SigningKey::from_slice(&*seed).ok().or_else(|| {
                    rng.fill(&mut *seed).ok()?;
                    ecdsa::SigningKey::from_slice(&*seed).ok()
                });
                Self::EcdsaP256(key.ok_or(Error::Randomness)?.into())
            }
        })
    }

    pub fn from_pkcs8(der: &[u8]) -> Result<Self, Error> {
        fn read<K: DecodePrivateKey>(
            der: &[u8],
            wrap: fn(Box<K>) -> SigningKey,
        ) -> Option<SigningKey> {
            K::from_pkcs8_der(der).ok().map(Box::new).map(wrap)
        }
        (read(der, Self::MlDsa44)
            .or_else(|| read(der, Self::MlDsa65))
            .or_else(|| read(der, Self::MlDsa87)))
        .or_else(|| read(der, Self::EcdsaP256))
        .ok_or_else(|| Error::unsupported("a key that is neither an ML-DSA seed nor ECDSA P-256"))
    }

    pub fn to_pkcs8(&self) -> Result<SecretDocument, Error> {
        with_key!(self, key => key.to_pkcs8_der()).map_err(Error::malformed)
    }

    pub fn spki(&self) -> Result<Vec<u8>, Error> {
        with_key!(self, key => Keypair::verifying_key(&**key).to_public_key_der())
            .map(Document::into_vec)
            .map_err(Error::malformed)
    }

    pub fn sign(
        &self,
        builder: CertificateBuilder<impl BuilderProfile>,
    ) -> Result<x509_cert::Certificate, Error> {
        fn build<K, S>(
            builder: CertificateBuilder<impl BuilderProfile>,
            key: &K,
        ) -> Result<x509_cert::Certificate, Error>
        where
            K: Signer<S> + Keypair<VerifyingKey: EncodePublicKey> + DynSignatureAlgorithmIdentifier,
            S: SignatureBitStringEncoding,
        {
            builder.build(key).map_err(Error::malformed)
        }
        match self {
            Self::MlDsa44(key) => build(builder, &**key),
            Self::MlDsa65(key) => build(builder, &**key),
            Self::MlDsa87(key) => build(builder, &**key),
            Self::EcdsaP256(key) => build::<_, ecdsa::DerSignature>(builder, &**key),
        }
    }
}

type Verify = fn(key: &[u8], message: &[u8], signature: &[u8]) -> Option<()>;

/// A signature algorithm, in the form that `rustls-webpki` takes.
#[derive(Debug)]
struct Adapter {
    key: AlgorithmIdentifier,
    signature: AlgorithmIdentifier,
    verify: Verify,
}

pub(super) static VERIFIERS: [&dyn SignatureVerificationAlgorithm; 4] = [
    &Adapter {
        key: alg_id::ML_DSA_44,
        signature: alg_id::ML_DSA_44,
        verify: verify_ml_dsa::<MlDsa44>,
    },
    &Adapter {
        key: alg_id::ML_DSA_65,
        signature: alg_id::ML_DSA_65,
        verify: verify_ml_dsa::<MlDsa65>,
    },
    &Adapter {
        key: alg_id::ML_DSA_87,
        signature: alg_id::ML_DSA_87,
        verify: verify_ml_dsa::<MlDsa87>,
    },
    &Adapter { key: alg_id::ECDSA_P256, signature: alg_id::ECDSA_SHA256, verify: verify_ecdsa },
];

fn verify_ml_dsa<P: MlDsaParams>(key: &[u8], message: &[u8], signature: &[u8]) -> Option<()> {
    ml_dsa::VerifyingKey::<P>::decode(key.try_into().ok()?)
        .verify(message, &signature.try_into().ok()?)
        .ok()
}

fn verify_ecdsa(key: &[u8], message: &[u8], signature: &[u8]) -> Option<()> {
    ecdsa::VerifyingKey::from_sec1_bytes(key)
        .ok()?
        .verify(message, &ecdsa::Signature::from_der(signature).ok()?)
        .ok()
}

impl SignatureVerificationAlgorithm for Adapter {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        (self.verify)(key, message, signature).ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.key
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.signature
    }
}
