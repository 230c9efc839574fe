//! An ML-DSA key in PKCS#8 and X.509 (RFC 9881).

use kemkit_mldsa::{ParameterSet, Seed, SigningKey};
use p256::ecdsa::signature::Keypair;
use p256::pkcs8::{self, EncodePrivateKey, PrivateKeyInfoRef};
use x509_cert::der::asn1::{BitString, OctetStringRef};
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::{Document, SecretDocument};
use x509_cert::spki::{
    self, AlgorithmIdentifier, AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier,
    EncodePublicKey, SubjectPublicKeyInfoOwned,
};
use zeroize::Zeroizing;

use super::algorithm::ALGORITHMS;

/// The tag and the length of `seed [0] OCTET STRING (SIZE (32))`.
const SEED_HEADER: &[u8] = &[0x80, 32];

pub struct Key {
    oid: ObjectIdentifier,
    /// The seed, after its header.
    private_key: Zeroizing<Vec<u8>>,
    expanded: SigningKey,
}

impl Key {
    pub fn from_seed((set, oid): (&'static ParameterSet, ObjectIdentifier), seed: &Seed) -> Self {
        let private_key = [SEED_HEADER, seed].concat().into();
        Self { oid, private_key, expanded: set.key_from_seed(seed) }
    }

    pub fn from_pkcs8(der: &[u8]) -> Option<Self> {
        let info = PrivateKeyInfoRef::try_from(der).ok()?;
        let mut sets = ALGORITHMS.into_iter().filter_map(|algorithm| algorithm.ml_dsa());
        let set = sets.find(|&(_, oid)| info.algorithm == identifier(oid))?;
        let seed = info.private_key.as_bytes().strip_prefix(SEED_HEADER)?;
        Some(Self::from_seed(set, seed.try_into().ok()?))
    }

    /// Signs in the deterministic variant. A certificate's serial number, or a list's number, makes each
    /// message new.
    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.expanded.sign(message, b"", &[0; 32])
    }
}

fn identifier<P>(oid: ObjectIdentifier) -> AlgorithmIdentifier<P> {
    AlgorithmIdentifier { oid, parameters: None }
}

impl EncodePrivateKey for Key {
    fn to_pkcs8_der(&self) -> pkcs8::Result<SecretDocument> {
        let private_key = OctetStringRef::new(&self.private_key)?;
        PrivateKeyInfoRef::new(identifier(self.oid), private_key).try_into()
    }
}

impl DynSignatureAlgorithmIdentifier for Key {
    fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
        Ok(identifier(self.oid))
    }
}

#[derive(Clone)]
pub struct PublicKey(ObjectIdentifier, Vec<u8>);

impl Keypair for Key {
    type VerifyingKey = PublicKey;

    fn verifying_key(&self) -> PublicKey {
        PublicKey(self.oid, self.expanded.verifying_key().into())
    }
}

impl EncodePublicKey for PublicKey {
    fn to_public_key_der(&self) -> spki::Result<Document> {
        let (algorithm, subject_public_key) = (identifier(self.0), BitString::from_bytes(&self.1)?);
        SubjectPublicKeyInfoOwned { algorithm, subject_public_key }.try_into()
    }
}
